"""The lines of a case's code around a bug or a finding."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from needleboard.formats import limits
from needleboard.formats.paths import clean_path
from needleboard.formats.truth import Bug
from needleboard.matching.auto.paths import Resolver
from needleboard.store.code.sources import read_sources, source_files
from needleboard.store.parsing.files import read_verbatim
from needleboard.store.project import Project
from needleboard.system.patches import parse_diff

CONTEXT = 5
LONGEST_SPAN = 40
LONGEST_LINE = 300


class Spot(NamedTuple):
    """Lines to show, and the letter that marks them."""

    mark: str
    file: str
    line: int | None
    end_line: int | None


class Snippet(NamedTuple):
    """Some of a file's lines, each with its marks and number."""

    file: str
    lines: tuple[tuple[str, int, str], ...]

    def __str__(self) -> str:
        return "\n".join([self.file, *(f"{marks:2}{number:>5} {text}" for marks, number, text in self.lines)])


class CaseCode:
    """What is known of a case's code: its source, or else the change under review and the bugs' excerpts."""

    def __init__(self, project: Project, name: str) -> None:
        self._source = project.source(name)
        self._diff = project.diff(name)
        self._bugs: list[Bug] = project.truth[name].bugs
        self._read: dict[str, dict[int, str]] = {}

    def resolve(self, reported: str) -> str | None:
        """The file of the case that a reported path names. A tool's path is never opened directly."""
        return self._resolver.resolve(reported)

    def snippets(self, spots: Iterable[Spot]) -> list[Snippet]:
        marks: dict[str, dict[int, set[str]]] = {}
        for spot in spots:
            if spot.line and (file := self.resolve(spot.file)):
                last = min(max(spot.end_line or 0, spot.line), spot.line + LONGEST_SPAN)
                for number in range(spot.line - CONTEXT, last + CONTEXT + 1):
                    line_marks = marks.setdefault(file, {}).setdefault(number, set())
                    line_marks.update(spot.mark if spot.line <= number <= last else "")
        snippets = []
        for file, by_number in marks.items():
            text = self._lines(file)
            filled = [n for n in by_number.keys() & text.keys() if text[n].strip() or by_number[n]]
            inner = range(min(filled, default=1), max(filled, default=0) + 1)
            numbers = sorted(n for n in by_number if n in text and n in inner)
            lines = tuple(("".join(sorted(by_number[n])), n, text[n][:LONGEST_LINE]) for n in numbers)
            snippets += [Snippet(file, lines)] if lines else []
        return snippets

    @cached_property
    def _source_files(self) -> set[str]:
        if not (self._source and self._source.exists()):
            return set()
        return set(source_files(self._source))

    @cached_property
    def _resolver(self) -> Resolver:
        located = {clean_path(at.file) for bug in self._bugs for at in bug.locations}
        return Resolver(self._source_files | self._fragments.keys() | located, list)

    def _lines(self, file: str) -> dict[int, str]:
        if self._source is None or file not in self._source_files:
            return self._fragments.get(file, {})
        if file not in self._read:
            files = dict(read_sources(self._source, [file]))
            self._read[file] = _numbered(files.get(file, b"").decode(errors="replace"), 1)
        return self._read[file]

    @cached_property
    def _fragments(self) -> dict[str, dict[int, str]]:
        files = _changed_lines(read_verbatim(self._diff, limits.DATA_FILE_BYTES)) if self._diff else {}
        for excerpt in (bug.excerpt for bug in self._bugs if bug.excerpt):
            files.setdefault(clean_path(excerpt.file), {}).update(_numbered(excerpt.code, excerpt.line))
        return files


def _numbered(text: str, first: int) -> dict[int, str]:
    return dict(enumerate(text.replace("\r\n", "\n").removesuffix("\n").split("\n"), first))


def _changed_lines(diff: bytes) -> dict[str, dict[int, str]]:
    files: dict[str, dict[int, str]] = {}
    for file in parse_diff(diff.decode(errors="replace")):
        lines = (line for hunk in file for line in hunk)
        files[clean_path(file.path)] = {
            line.target_line_no: line.value.rstrip("\n") for line in lines if line.target_line_no
        }
    return files
