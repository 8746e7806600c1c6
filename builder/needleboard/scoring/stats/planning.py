"""What gap a set of cases can detect, before any tool has run on them."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from .intervals import Z

DISAGREEMENT = 1 / 3
"""The share of cases on which one of two equally good tools is taken to succeed, and the other not."""

POWER = 0.8
_ERRORS_NEEDED = Z + NormalDist().inv_cdf(POWER)
# `compare` adds a case won by either side.
_IMAGINARY_CASES = 2


def detectable_gap(targets: Sequence[int]) -> float:
    """The gap that two tools' interval detects 80% of the time, given each case's number of targets."""
    cases = _effective_cases(targets)
    return _ERRORS_NEEDED * math.sqrt(DISAGREEMENT * cases + _IMAGINARY_CASES) / cases


def cases_needed(targets: Sequence[int], gap: float) -> int:
    """How many cases like these, in all, would detect the gap. It solves `detectable_gap` for them."""
    squared = (gap / _ERRORS_NEEDED) ** 2
    cases = (DISAGREEMENT + math.sqrt(DISAGREEMENT**2 + 4 * squared * _IMAGINARY_CASES)) / (2 * squared)
    return math.ceil(cases * len(targets) / _effective_cases(targets))


def _effective_cases(targets: Sequence[int]) -> float:
    """Kish's count. A case's bugs are taken to be found together, so uneven cases count as fewer."""
    return sum(targets) ** 2 / sum(number**2 for number in targets)
