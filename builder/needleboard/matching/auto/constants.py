"""The matcher's fitted constants. `benchmarks/matcher.py` fits and prints them."""

from typing import NamedTuple

import numpy as np

from needleboard.matching.arrays import Floats


class Constants(NamedTuple):
    """Everything that was fitted to verdicts."""

    shortlist: float
    """The least likeness at which a pair is listed for its words."""
    words: tuple[float, float]
    """Log-odds of a match: a constant, and the weight of the root of the likeness."""
    verdicts: tuple[float, ...]
    """The weights of the columns of `estimating.evidence`."""


FITTED = Constants(shortlist=0.132, words=(-11.1, 21.9), verdicts=(3.8, -1.6, -2.0))


def logistic(log_odds: Floats) -> Floats:
    """Log-odds as a chance."""
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
