"""Ids and labels, checked and looked up without regard to letter case."""

from collections.abc import Iterable
from pathlib import Path

from needleboard.formats.fields import ID_REMEDY, fold, is_id
from needleboard.load.files import visible
from needleboard.problems import Problem, quoted


def spelled_as(given: object, known: Iterable[str]) -> str | None:
    """The known name that `given` is, in any letter case."""
    return next((name for name in known if fold(name) == fold(str(given))), None)


def by_id(named: Iterable[tuple[str, Path]], problems: list[Problem]) -> dict[str, Path]:
    """The paths whose ids are safe, and distinct on any file system."""
    kept: dict[str, tuple[str, Path]] = {}
    for name, path in named:
        if not is_id(name):
            problems.append(Problem(path, f"the id {quoted(name)} is not safe as a file name", ID_REMEDY))
        elif (first := kept.setdefault(name.casefold(), (name, path))[1]) is not path:
            cause = f"its id is the same as that of {quoted(first.name)}, letter case aside"
            problems.append(Problem(path, cause, "rename or remove one of them"))
    return dict(sorted(kept.values()))


def files_by_id(folder: Path, suffixes: tuple[str, ...], problems: list[Problem]) -> dict[str, Path]:
    """A folder's data files by id. Any other file is reported, since it might have been meant to count."""
    named = []
    for path in visible(folder):
        if path.suffix in suffixes:
            named.append((path.stem, path))
        elif path.suffix != ".md":
            problems.append(
                Problem(path, "this file would not be read", f"end its name in {suffixes[0]}, or move it")
            )
    return by_id(named, problems)
