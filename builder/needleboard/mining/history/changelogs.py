"""What a commit adds to its project's changelog, and under which heading."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .changes import FileChange

_CHANGELOG = re.compile(r"(^|/)(change|history|news|release)[^/]*(/|$)", re.IGNORECASE)
_HEADING = re.compile(r"#+ .*|[A-Z][\w ]{2,40}:|\*\*[\w :]+\*\*:?|[-=~^]{3,}")


class Entry(NamedTuple):
    line: str
    heading: str


def changelog_entries(changes: list[FileChange]) -> Iterator[Entry]:
    for change in changes:
        if change.kind == "docs" and change.size and change.size[0] and _CHANGELOG.search(change.path):
            lines = change.after.lines
            for number in (number for block in change.blocks for number in block.added):
                if lines[number - 1].strip() and not _HEADING.fullmatch(lines[number - 1].rstrip()):
                    yield Entry(lines[number - 1], _heading_above(lines, number - 1))


def _heading_above(lines: list[str], index: int) -> str:
    for above in range(index - 1, -1, -1):
        if _HEADING.fullmatch(line := lines[above].rstrip()):
            is_underline = line[0] in "-=~^"
            return lines[above - 1] if is_underline and above else line
    return ""
