"""Figures from repeated trials."""

import math

import numpy as np
from numpy.typing import ArrayLike

from needleboard.matching.arrays import Floats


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
