"""The files of a new benchmark repository."""

import json
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.limits import YAML_BYTES
from needleboard.formats.problems import refusal
from needleboard.store.parsing.files import read_text, shipped
from needleboard.store.writing.saving import yaml_text
from needleboard.store.writing.transaction import Transaction

from .wheel import own_wheel

_NEW_BENCHMARK = Path(__file__).parent / "new_benchmark"
# A new benchmark gets the very files that this project runs on.
SHARED = (
    "mkdocs.yml",
    ".gitattributes",
    "constraints.txt",
    ".github/actions/needleboard/action.yml",
    ".github/workflows/submission.yml",
    ".github/workflows/publish.yml",
    ".github/workflows/mine.yml",
    ".github/ISSUE_TEMPLATE/dispute.yml",
    ".github/pull_request_template.md",
)
# The files that `init` writes once, and that are the maintainers' own from then on.
OWN = (
    "benchmark/benchmark.yaml",
    "README.md",
    "requirements.txt",
    ".gitignore",
    "pages/.gitkeep",
    "submissions/.gitkeep",
)
# A copy of each shared file as it was written, from which `upgrade` tells the maintainers' edits.
WRITTEN = ".github/written-by-init.json"
CONSTRAINT = "--constraint constraints.txt"
_IGNORED = "/site/\n/.venv/\n/.needleboard/\n"


def write_scaffold(change: Transaction, root: Path, benchmark: Benchmark) -> None:
    """Write the settings, workflows and README of a benchmark, leaving any file that exists."""
    files = {name: text for name, text in shared_files().items() if not (root / name).exists()}
    if files:
        note_written(change, root, as_written(root) | files)
    files |= dict.fromkeys(OWN, "") | {
        "benchmark/benchmark.yaml": yaml_text(benchmark),
        "README.md": (_NEW_BENCHMARK / "README.md").read_text("utf-8").format(name=benchmark.name),
        ".gitignore": _IGNORED,
    }
    if not (root / "requirements.txt").exists():
        wheel, content = pinned_release()
        change.write(root / wheel, content)
        # The job that reads held truth installs these, so no new release of a dependency runs there unseen.
        files["requirements.txt"] = f"{CONSTRAINT}\n{wheel}\n"
    for name, text in files.items():
        if not (root / name).exists():
            change.write(root / name, text)


def pinned_release() -> tuple[str, bytes]:
    """The benchmark's copy of this Needleboard: its path as requirements.txt gives it, and its content."""
    name, content = own_wheel(SHARED)
    return f"./.github/{name}", content


def shared_files() -> dict[str, str]:
    return {name: shipped(name).read_text("utf-8") for name in SHARED}


def as_written(root: Path) -> dict[str, str]:
    """By path, the shared files as `init` or `upgrade` last wrote them."""
    if not (path := root / WRITTEN).exists():
        return {}
    try:
        return TypeAdapter(dict[str, str]).validate_json(read_text(path, YAML_BYTES))
    except ValidationError:
        raise refusal(
            path, "it is not as Needleboard wrote it", "restore it from git, or delete it"
        ) from None


def note_written(change: Transaction, root: Path, files: dict[str, str]) -> None:
    change.write(root / WRITTEN, json.dumps(files, indent=1) + "\n")


def write_first_case(change: Transaction, root: Path) -> None:
    """Write an example case, for the maintainer to copy and then delete."""
    for path, content in _first_case(root).items():
        change.write(path, content)


def untouched_first_case(root: Path) -> list[Path]:
    """The example's files, if they are all as `init` wrote them."""
    files = _first_case(root)
    return list(files) if all(path.is_file() and path.read_bytes() == files[path] for path in files) else []


def _first_case(root: Path) -> dict[Path, bytes]:
    return {
        root / path.relative_to(_NEW_BENCHMARK).as_posix().removesuffix(".txt"): path.read_bytes()
        for path in sorted((_NEW_BENCHMARK / "benchmark").rglob("*.*"))
    }


def write_held_folder(change: Transaction, folder: Path) -> None:
    is_new = not (folder / "truth").exists()
    change.include(folder)
    files = {".gitattributes": shipped(".gitattributes").read_text("utf-8"), ".gitignore": _IGNORED}
    for name, text in (files | {"truth/.gitkeep": "", "verdicts/.gitkeep": ""}).items():
        if is_new and not (folder / name).exists():
            change.write(folder / name, text)
