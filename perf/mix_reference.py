"""The arithmetic of `assets/combine.js` in Python, for the simulations and to test that script against."""

from collections.abc import Sequence

import numpy as np

from needleboard.matching.arrays import Floats
from needleboard.scoring.stats.intervals import interval
from needleboard.scoring.stats.mix import MixFigures


def combine(figures: MixFigures, weights: Sequence[float]) -> Floats:
    """`[E,3]`: each entry's weighted rate, low and high; NaN if no bug has any weight."""
    if len(weights) != len(figures["strata"]) or not all(0 <= weight < np.inf for weight in weights):
        raise ValueError(f"expected a finite weight of 0 or more for each of {len(figures['strata'])} strata")
    total = sum(weight * bugs for weight, (bugs, _, _) in zip(weights, figures["strata"], strict=True))
    if total == 0:
        return np.full((len(figures["entries"]), 3), np.nan)
    share = np.array(weights) / total
    _, nn, neighbours = np.array(figures["strata"]).T
    nearby = np.zeros(len(share))
    for first, second, count in figures["pairs"]:
        nearby[first] += share[second] * count
        nearby[second] += share[first] * count
    alone, together = share * share, share * nearby / np.maximum(neighbours, 1)
    squares = alone @ nn + together @ neighbours

    h, hh, hn, cross_hh, cross_hn = np.array(figures["entries"]).reshape(-1, len(share), 5).transpose(2, 0, 1)
    rate = np.minimum(h @ np.array(weights) / total, 1)
    variance = hh @ alone + cross_hh @ together - rate * (hn @ alone + cross_hn @ together)
    variance = np.maximum(variance + rate * rate * squares, 0)
    return np.column_stack([rate, interval(rate, variance, np.maximum(1 / (squares * figures["skew"]), 1))])
