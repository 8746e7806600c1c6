"""Which of a board's gaps hold all at once: Tukey's test, stepping down by Shaffer's rule."""

import math
from functools import cache

import numpy as np

from needleboard.matching.arrays import Flags, Floats, Ints

# In standard errors of a gap. The threshold for any board of up to 20,000 entries lies between two of these.
_STEP = 0.05
_THRESHOLDS = np.arange(38, 129) * _STEP


def step_down(scores: Floats) -> Flags:
    """`[E,E]`: the claims that hold together 95% of the time, from each gap in standard errors.

    Ties are what put a claim at risk. Each round rules some out, which lowers the next round's threshold.
    """
    ahead = np.zeros(scores.shape, np.bool_)
    possible = scores > 0
    while (possible & ~ahead).any():
        passed = scores > joint_threshold(1 + ahead.sum(axis=0), len(scores) - ahead.sum(axis=1))
        if not (passed & ~ahead).any():
            break
        ahead = _chained(ahead | passed, possible)
    return ahead


def joint_threshold(best: Ints, worst: Ints) -> float:
    """Standard errors that no gap between tied entries passes, 95% of the time.

    It is set for the riskiest ties that these rank ranges allow. If all can be tied, it is Tukey's.
    """
    count = len(best)
    # Rounded up, so that boards of similar size share a table.
    tie_risks = _tie_risks(1 << count.bit_length())
    # Row n has the greatest risk of any way to split the first n places into ties.
    risks = np.zeros((count + 1, len(_THRESHOLDS)))
    for place, longest in enumerate(_longest_ties(best, worst).tolist(), 1):
        if longest == place:
            risks[place] = tie_risks[place]
        else:
            risks[place] = (risks[place - longest : place] + tie_risks[longest:0:-1]).max(axis=0)
    falling = -np.log(np.maximum(risks[count], 1e-12))
    return float(np.interp(-math.log(-math.log(0.95)), falling, _THRESHOLDS))


def _longest_ties(best: Ints, worst: Ints) -> Ints:
    """For each place, the longest tie that can end there: it needs as many entries whose ranges span it."""
    places = np.arange(1, len(best) + 1, dtype=np.int32)
    order = best.argsort()
    reaches = worst[order] >= places[:, None]
    counted = reaches.cumsum(axis=1, dtype=np.int32)
    # A tie is limited by how many entries join it, and by the best rank of the last to join.
    return np.asarray(np.minimum(counted, places[:, None] - best[order].astype(np.int32) + 1).max(axis=1))


def _chained(ahead: Flags, possible: Flags) -> Flags:
    """Whoever is ahead of an entry is ahead of those behind it too, or the rank ranges would disagree."""
    while True:
        steps = ahead.astype(np.float32)
        implied = (steps @ steps > 0) & possible & ~ahead
        if not implied.any():
            return ahead
        ahead = ahead | implied


@cache
def _tie_risks(sizes: int) -> Floats:
    """`[sizes,T]`: minus the log of the chance that no gap within a tie of each size passes each threshold.

    Separate ties are independent, so these add up. The chance is an integral over the tie's lowest score.
    """
    points = np.arange(-130, 260) * _STEP
    below = np.array([math.erfc(-point) / 2 for point in points.tolist()])
    lowest = np.arange(0, 260, 2)
    between = below[lowest + np.rint(_THRESHOLDS / _STEP).astype(np.int64)[:, None]] - below[lowest]
    density = 2 * _STEP * np.exp(-(points[lowest] ** 2)) / math.sqrt(math.pi)
    risks = np.zeros((sizes, len(_THRESHOLDS)))
    for size in range(2, sizes):
        density = density * between
        risks[size] = -np.log(size * density.sum(axis=1))
    return risks
