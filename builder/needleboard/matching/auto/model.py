"""What the matcher takes and gives."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from needleboard.matching.arrays import Flags, Floats


class Report(Protocol):
    """A finding, as far as the matcher reads it."""

    @property
    def description(self) -> str: ...
    @property
    def file(self) -> str | None: ...
    @property
    def line(self) -> int | None: ...
    @property
    def end_line(self) -> int | None: ...


class Span(NamedTuple):
    """One place where a bug is. Without a line it is the whole file."""

    file: str
    line: int | None = None
    end_line: int | None = None


class KnownBug(NamedTuple):
    """A known bug. Either part may be empty."""

    description: str
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Assessment:
    """The matcher's view of one case. Every array has a row per finding and a column per bug."""

    listed: Flags
    """Near in the code or alike in words, so worth a verdict."""
    accepted: Flags
    """The matcher's own answer: listed, with a chance of at least one half."""
    chance: Floats
    """How likely the pair is a match, from 0 to 1."""
    same_file: Flags
    """The finding names a file that the bug is in."""
