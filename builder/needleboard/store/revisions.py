"""Read the numbered revisions."""

from pathlib import Path
from typing import TypeVar

from needleboard.formats.problems import DataError, Problem, as_private, raise_errors, refusal
from needleboard.formats.revision import HeldRevision, Revision

from .document import Document
from .files import files_by_id
from .json_file import read_json
from .parse import parse, too_new
from .project import Project

T = TypeVar("T")


def revision_file(home: Path, number: int) -> Path:
    return home / "revisions" / f"{number:04}.json"


def load_revisions(project: Project) -> list[Revision]:
    """Oldest first."""
    problems: list[Problem] = []
    count = len(files_by_id(project.folder / "revisions", (".json",), problems))
    raise_errors(problems)
    revisions = [_read(Revision, revision_file(project.folder, number)) for number in range(1, count + 1)]
    for number, revision in enumerate(revisions, 1):
        if revision.number != number:
            path = revision_file(project.folder, number)
            raise refusal(path, "its number is not that of its name", "restore it from git", field="number")
    return revisions


def load_held_revision(project: Project, number: int) -> HeldRevision:
    if project.held_folder is None:
        cause = f"revision {number} had held cases, and there is no held folder"
        raise refusal(revision_file(project.folder, number), cause, "name it with --held")
    try:
        return _read(HeldRevision, revision_file(project.held_folder, number))
    except DataError as error:
        raise DataError(*as_private(error.problems)) from None


def _read(model: type[T], path: Path) -> T:
    if not path.exists():
        raise refusal(path, "this revision is missing", "restore it from git, or pull")
    document = Document(path, read_json(path))
    problems = too_new(document)
    if problems or (parsed := parse(model, document, problems)) is None:
        raise DataError(*problems)
    return parsed
