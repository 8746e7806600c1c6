"""What the matcher takes and gives, and its constants, which `perf/matcher.py` fits and prints."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from needleboard.matching.arrays import Flags, Floats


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

    # Near in the code or alike in words, so worth a verdict.
    listed: Flags
    # The matcher's answer: listed, with a chance of at least one half.
    accepted: Flags
    chance: Floats
    # The finding names a file that the bug is in.
    same_file: Flags


class Constants(NamedTuple):
    """Everything that was fitted to verdicts."""

    shortlist: float
    """The least likeness at which a pair is listed for its words."""
    words: tuple[float, float]
    """Log-odds of a match: a constant, and the weight of the root of the likeness."""


FITTED = Constants(shortlist=0.132, words=(-11.1, 21.9))


def logistic(log_odds: Floats) -> Floats:
    """Log-odds as a chance."""
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
