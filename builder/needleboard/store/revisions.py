"""Read the numbered revisions."""

import datetime
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import DataError, Problem, as_private, raise_errors, refusal
from needleboard.formats.revision import FrozenEntry, HeldRevision, Revision, Rules

from .parsing.document import Document
from .parsing.files import files_by_id, read_text
from .parsing.json_file import parse_json
from .parsing.parse import parse, too_new
from .project import Project

T = TypeVar("T")


class _Entry(BaseModel):
    submission: str
    organization: str
    settled: bool
    successes: float | None
    possible: float | None = None


class _Board(BaseModel):
    entries: list[_Entry]


class Outline(BaseModel):
    """A revision's rules and who was in it, which are read without its cases and figures."""

    number: int
    date: datetime.date
    rules: Rules
    editions: dict[str, int] = {}
    boards: list[_Board]
    not_scored: list[str] = []

    @cached_property
    def organizations(self) -> dict[str, str]:
        """Each entry's organization, by the entry's id."""
        return {entry.submission: entry.organization for board in self.boards for entry in board.entries}

    @cached_property
    def has_estimates(self) -> bool:
        return any(is_estimate(entry) for board in self.boards for entry in board.entries)


def is_estimate(entry: _Entry | FrozenEntry) -> bool:
    """Whether a provisional entry was frozen with the matcher's guess, and not with its confirmed finds."""
    return not entry.settled and entry.possible is None and entry.successes is not None


def revision_file(home: Path, number: int) -> Path:
    return home / "revisions" / f"{number:04}.json"


def load_revisions(project: Project) -> list[Revision]:
    """Every revision, oldest first. Raises DataError if any cannot be read."""
    problems: list[Problem] = []
    revisions = read_revisions(project, problems)
    raise_errors(problems)
    return revisions


def read_revisions(project: Project, problems: list[Problem]) -> list[Revision]:
    """The revisions that can be read, oldest first."""
    revisions: dict[int, Revision] = {}
    for number in _numbers(project, problems):
        try:
            revision = revisions[number] = _revision(project, number)
        except DataError as error:
            problems += error.problems
            continue
        if revision.updates in revisions:
            revision.cases = revisions[revision.updates].cases
    return list(revisions.values())


def last_readable_revision(project: Project) -> Revision | None:
    """For a command that a damaged revision should not stop. If it is an update, its `cases` are empty."""
    for number in reversed(_numbers(project, [])):
        with suppress(DataError):
            return _revision(project, number)
    return None


def outlines(project: Project) -> Iterator[Outline]:
    """The outlines of the revisions that can be read, newest first."""
    for number in reversed(_numbers(project, [])):
        with suppress(OSError, DataError, ValidationError):
            stored = (path := revision_file(project.folder, number)).stat()
            yield _outline(path.resolve(), (stored.st_mtime_ns, stored.st_size))


@cache
def _outline(path: Path, _version: tuple[int, int]) -> Outline:
    return Outline.model_validate_json(read_text(path, DATA_FILE_BYTES))


def _numbers(project: Project, problems: list[Problem]) -> range:
    return range(1, len(files_by_id(project.folder / "revisions", (".json",), problems)) + 1)


def _revision(project: Project, number: int) -> Revision:
    revision = _read(Revision, path := revision_file(project.folder, number))
    if revision.number != number:
        raise refusal(path, "its number is not that of its name", "restore it from git", field="number")
    return revision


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
    text = read_text(path, DATA_FILE_BYTES)
    if (marker := text.find("<<<<<<< ")) == 0 or (marker := text.find("\n<<<<<<< ")) > 0:
        remedy = "keep the published revision whole, then record yours again with `needleboard settle`"
        line = text.count("\n", 0, marker + 1) + 1
        raise refusal(path, "a git conflict marker: two revisions have this number", remedy, line)
    document = Document(path, parse_json(text, path))
    problems = too_new(document)
    if problems or (parsed := parse(model, document, problems)) is None:
        raise DataError(*problems)
    return parsed
