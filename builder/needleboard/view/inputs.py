"""What a preview server has to know before the first build."""

from pathlib import Path

from needleboard.formats.benchmark import Benchmark
from needleboard.load.cases import load_cases
from needleboard.load.held import named_held_folder


def site_inputs(root: Path, held: Path | None = None) -> tuple[Benchmark, list[Path]]:
    """The settings, and the folders that a site is made from. Some may not exist yet."""
    project = load_cases(root, [])
    folders = [project.folder, root / "submissions", root / "templates"]
    if held_folder := named_held_folder(project, held):
        folders += [held_folder / name for name in ("truth", "verdicts", "revisions")]
    return project.benchmark.model_copy(update={"held": None}), folders
