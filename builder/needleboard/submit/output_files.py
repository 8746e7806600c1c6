"""Find a tool's output files, and tell from their names what they are about."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from needleboard.formats.case import Case
from needleboard.formats.problems import Problem, quoted, suggest
from needleboard.store.parsing.files import visible

from .readers.output import Place

PATCHES = (".diff", ".patch")
LOG = ".log"
_DATA = (".sarif", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", *PATCHES)
# A folder may hold notes too, so these are read only where a name tells their case.
_TEXTS = (".txt", ".md", ".out", ".xml", ".checkstyle", ".rdjson", ".rdjsonl", ".gitlab", ".github", LOG)
_NUMBERED = re.compile(r"(?<![a-z0-9])(trial|attempt)[ _-]?(\d{1,3})(?![a-z0-9])", re.IGNORECASE)
_SUFFIX = re.compile(r"\.|--|$")


@dataclass(frozen=True, slots=True)
class OutputFile:
    path: Path
    # The file or folder that the user named.
    top: Path

    @property
    def names(self) -> list[str]:
        """The file's name, then those of its folders up to the one that was named."""
        names = [*reversed(self.path.relative_to(self.top).parts), self.top.resolve().name]
        return [*names, self.top.resolve().parent.name] if self.path == self.top else names

    @property
    def may_be_a_note(self) -> bool:
        return self.path != self.top and self.path.suffix.lower() in _TEXTS

    def data_beside(self, others: Iterable[Path]) -> Path | None:
        """A data file of the same run in the same folder. If there is one, this text is only a note."""
        numbers = _NUMBERED.findall(self.path.name)
        beside = (file for file in others if file.parent == self.path.parent and file.suffix.lower() in _DATA)
        return next((file for file in beside if _NUMBERED.findall(file.name) == numbers), None)


def find_files(inputs: list[Path], problems: list[Problem]) -> list[OutputFile]:
    """Each output file once, with text files last. A file of an unknown kind is skipped with a warning."""
    files = {path.resolve(): OutputFile(path, top) for top in inputs for path in _files(top, problems)}
    return sorted(files.values(), key=lambda file: file.path.suffix.lower() in _TEXTS)


def _files(top: Path, problems: list[Problem]) -> Iterator[Path]:
    if not top.is_dir():
        yield top
    for path in visible(top):
        if path.is_dir() and not path.is_symlink():
            yield from _files(path, problems)
        elif path.suffix.lower() in (*_DATA, *_TEXTS):
            yield path
        else:
            cause = f"its name does not end in {', '.join(_DATA + _TEXTS)}"
            problems.append(Place(path).problem(cause, "skipped", "warning"))


def numbers_in(names: list[str], case: str) -> dict[str, int]:
    """The `trial` and `attempt` that a file's path names."""
    path = "/".join(names).casefold()
    # A case's own id, such as `free-trial-2`, numbers nothing.
    found = _NUMBERED.findall(path.replace(case.casefold(), "") if _NUMBERED.search(case) else path)
    return {word: int(number) for word, number in reversed(found)}


class CaseNames:
    """Which case an id, an address or a path means. `chosen` is the one that --case gives."""

    def __init__(self, on_track: dict[str, Case], every_id: Iterable[str], chosen: str | None) -> None:
        self._on_track, self._chosen = on_track, chosen
        urls = {name: case.url.casefold().rstrip("/") for name, case in on_track.items() if case.url}
        shared = Counter(urls.values())
        self._known = {url: name for name, url in urls.items() if shared[url] == 1}
        self._known |= {name.casefold(): name for name in every_id}

    def named(self, name: str) -> str | None:
        return self._known.get(name.strip().casefold())

    def of_file(self, names: list[str]) -> str | None:
        return self.named(self._chosen or "") or self._in_path(names)

    def of_run(self, stated: str | None, at: Place, names: list[str]) -> str:
        chosen = self._chosen
        if given := stated or chosen:
            if (case := self.named(given)) is None:
                remedy = suggest(given, self._on_track, "use the name of a file in benchmark/cases")
                raise at.refuse(f"unknown case {quoted(given)}", remedy)
            if chosen and self.named(chosen) != case:
                raise at.refuse(f"it is about case {quoted(case)}, not {quoted(chosen)}", "leave out --case")
            return case
        if case := self._in_path(names):
            return case
        remedy = "add a `case` field, name the file or its folder after the case, or use --case"
        raise at.refuse("cannot tell which case it is about", remedy)

    def _in_path(self, names: list[str]) -> str | None:
        for name in names:
            for end in reversed([found.start() for found in _SUFFIX.finditer(name)]):
                if case := self.named(name[:end]):
                    return case
        return None
