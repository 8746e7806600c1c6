"""Rates whose successes come in cases: their 95% intervals, and pass@k over repeated trials."""

import math

import numpy as np
from numpy.typing import ArrayLike

from needleboard.matching.arrays import Floats

from .sums import Rates, as_tables, ratio, row_sums

Z = 1.959963984540054


def rate_intervals(numerators: ArrayLike, denominators: ArrayLike) -> Floats:
    """`[E,2]`: the interval of each entry's `sum(numerators) / sum(denominators)`; NaN if that is 0 / 0."""
    top, bottom = as_tables(numerators, denominators)
    rates = Rates.of(top, bottom)
    return interval(rates.estimate, row_sums(rates.influence**2), rates.cases / size_skew(bottom))


def size_skew(sizes: Floats) -> Floats:
    """How far the largest cases of each row outweigh the rest: 1 if all are alike, otherwise more.

    A rare success that the sample lacks may well be a large case, so such a sample counts for less.
    """
    squares = sizes * sizes
    return ratio(row_sums(sizes) * row_sums(squares * sizes), row_sums(squares) ** 2)


def interval(rate: Floats, variance: Floats, cases: Floats) -> Floats:
    """The Agresti–Coull interval, on the number of independent trials that would give this variance.

    Near 0 and 1 the variance says little, and that number falls back to `cases`, each all or nothing.
    """
    trials = cases * (cases * rate * (1 - rate) + 1) / (cases * cases * variance + 1)
    padded = trials + Z * Z
    centre = (rate * trials + Z * Z / 2) / padded
    reach = Z * np.sqrt(centre * (1 - centre) / padded)
    return np.stack([np.clip(centre - reach, 0, rate), np.clip(centre + reach, rate, 1)], axis=-1)


def pass_at_k(successes: ArrayLike, trials: int, k: int) -> Floats:
    """For each count of successes in `trials`, the unbiased chance that `k` trials hold at least one."""
    if not 1 <= k <= trials:
        raise ValueError(f"k must lie between 1 and the {trials} trials, got {k}")
    counts = np.asarray(successes)
    if not np.all((counts >= 0) & (counts <= trials) & (counts == np.rint(counts))):
        raise ValueError(f"successes must be whole numbers between 0 and the {trials} trials")
    ways = math.comb(trials, k)
    chances = np.array([(ways - math.comb(trials - count, k)) / ways for count in range(trials + 1)])
    return np.asarray(chances[counts.astype(np.int64)])
