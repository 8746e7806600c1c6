"""Find the held folder, and refuse one that would be published."""

import os
from pathlib import Path

from needleboard.load.project import Project
from needleboard.problems import DataError, Problem


def named_held_folder(project: Project, option: Path | None) -> Path | None:
    """The folder named by `--held`, `NEEDLEBOARD_HELD` or benchmark.yaml, in that order."""
    if named := option or os.environ.get("NEEDLEBOARD_HELD"):
        return Path(named)
    return project.root / Path(project.benchmark.held).expanduser() if project.benchmark.held else None


def require_held_folder(project: Project, option: Path | None) -> Path:
    settings = project.folder / "benchmark.yaml"
    folder = named_held_folder(project, option)
    if folder is None or not folder.is_dir():
        state = f"the held folder {folder} is not there" if folder else "no held folder is named"
        remedy = "name it with --held or NEEDLEBOARD_HELD, or pass --open-only to use the open cases alone"
        raise DataError(Problem(settings, f"held cases decide the ranks, and {state}", remedy, field="held"))
    refuse_public_held_folder(project, folder)
    return folder


def refuse_public_held_folder(project: Project, folder: Path) -> None:
    if folder.resolve().is_relative_to(project.root.resolve()) and not project.benchmark.demonstration:
        cause = "the held folder is inside the public repository"
        remedy = "move it outside, or set `demonstration: true` if its truth is meant to be seen"
        raise DataError(Problem(project.folder / "benchmark.yaml", cause, remedy, field="held"))
