"""Paired differences between entries, and ranks that hold for the whole board at once."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from needleboard.matching.arrays import Floats, Ints

from .intervals import Z
from .sums import Rates, as_tables, row_products

MIN_CASES = 10
"""With fewer cases that count (some entry has a denominator there), nobody is ahead of anybody."""

_Z_POWER = 0.8416212335729143  # the normal distribution's 80th percentile


@dataclass(frozen=True)
class Comparison:
    """Every entry against every other. Figures that involve an entry with no rate are NaN."""

    difference: Floats
    """`[E,E]`: the row's rate minus the column's."""
    low: Floats
    high: Floats
    """`[E,E]`: the 95% interval of each difference, taken alone."""
    ahead: NDArray[np.bool_]
    """`[E,E]`: the row beats the column. All of these claims hold together, 95% of the time."""
    rank_ranges: Ints
    """`[E,2]`: best and worst rank, from `ahead`. Entries with no rate share the last places."""
    detectable_gap: float | None
    """The gap that a typical pair's interval detects 80% of the time; None if no gap would do."""


def compare(numerators: ArrayLike, denominators: ArrayLike) -> Comparison:
    """Compare the rates of entries that ran the same cases."""
    top, bottom = as_tables(numerators, denominators)
    rates = Rates.of(top, bottom)
    rated = ~np.isnan(rates.estimate)
    difference = np.subtract.outer(rates.estimate, rates.estimate)
    centre, error = _adjusted_differences(rates)
    low = np.maximum(np.minimum(centre, difference) - Z * error, -1)
    np.fill_diagonal(low, difference.diagonal())
    high = 0.0 - low.T

    count = len(top)
    if rated.sum() < 2 or bottom.any(axis=0).sum() < MIN_CASES:
        nobody = np.zeros((count, count), np.bool_)
        return Comparison(difference, low, high, nobody, np.tile([1, count], (count, 1)), None)

    cases = np.minimum.outer(rates.cases, rates.cases)
    # Judged by the error that a tie would have, which keeps the far tails honest on few cases.
    tied_error = np.sqrt(error**2 + centre**2 / (cases + 2))
    ahead = (low > 0) & (centre > joint_threshold(int(rated.sum())) * tied_error)
    best = np.where(rated, 1 + ahead.sum(axis=0), rated.sum() + 1)
    worst = np.where(rated, rated.sum() - ahead.sum(axis=1), count)
    pairs = np.triu(np.outer(rated, rated), 1)
    gap = _detectable_gap(error[pairs], cases[pairs])
    return Comparison(difference, low, high, ahead, np.stack([best, worst], axis=1), gap)


@cache
def joint_threshold(entries: int) -> float:
    """Standard errors that the widest gap among this many tied entries stays within, 95% of the time.

    Tukey's studentized range over the square root of 2, found by bisection on its integral.
    """
    step = 0.1
    lowest = np.arange(-80, 81, dtype=np.float64) * step
    density = np.exp(-(lowest**2) / 2) / math.sqrt(2 * math.pi)
    below = _normal_cdf(lowest)
    low, high = 0.0, 16.0
    for _ in range(26):
        width = (low + high) / 2
        within = entries * step * np.sum(density * (_normal_cdf(lowest + width) - below) ** (entries - 1))
        low, high = (width, high) if within < 0.95 else (low, width)
    return high / math.sqrt(2)


def _detectable_gap(errors: Floats, cases: Floats) -> float | None:
    needed = Z + _Z_POWER
    # Entries that now agree on nearly every case could not differ without disagreeing: hence the floor.
    gap = float(np.median(np.maximum(needed * errors * (cases + 2), needed**2) / cases))
    return gap if gap <= 1 else None


def _normal_cdf(points: Floats) -> Floats:
    return np.array([math.erfc(point) / 2 for point in (-points / math.sqrt(2)).tolist()])


def _adjusted_differences(rates: Rates) -> tuple[Floats, Floats]:
    """Each difference and its standard error, after adding one imaginary case won by either side.

    Without those two cases, entries that agree everywhere would seem to be known exactly.
    """
    added = 1 / (rates.cases + 2)
    kept = rates.cases * added
    adjusted = rates.estimate * kept + added
    centre = np.subtract.outer(adjusted, adjusted)
    squares, fourths = _disagreement(rates.influence * kept[:, None])
    # The imaginary cases are all or nothing, unless many small disagreements show that real ones are not.
    whole = np.add.outer(added**2, added**2) / 2
    imaginary = (fourths + whole**2) / (squares + whole)
    return centre, np.sqrt(squares + 2 * imaginary)


def _disagreement(rows: Floats) -> tuple[Floats, Floats]:
    """For every two rows, the sums of (a - b)**2 and (a - b)**4, expanded to need no `[E,E,C]` array."""
    squared = rows * rows
    ab, aabb, aaab = (
        row_products(rows, rows),
        row_products(squared, squared),
        row_products(squared * rows, rows),
    )
    squares = np.add.outer(ab.diagonal(), ab.diagonal()) - 2 * ab
    fourths = np.add.outer(aabb.diagonal(), aabb.diagonal()) - 4 * (aaab + aaab.T) + 6 * aabb
    return np.maximum(squares, 0), np.maximum(fourths, 0)
