"""95% intervals for a rate whose successes come in cases."""

import numpy as np
from numpy.typing import ArrayLike

from needleboard.stats.sums import Floats, Rates, as_tables, row_sums

Z = 1.959963984540054

# How much evidence it takes to believe that a case is not all or nothing, in units of cases * p * (1 - p).
CAUTION = 2.0


def rate_intervals(numerators: ArrayLike, denominators: ArrayLike) -> Floats:
    """`[E,2]`: the interval of each entry's `sum(numerators) / sum(denominators)`; NaN if that is 0 / 0."""
    rates = Rates.of(*as_tables(numerators, denominators))
    return interval(rates.estimate, row_sums(rates.influence**2), rates.cases)


def interval(rate: Floats, variance: Floats, cases: Floats) -> Floats:
    """Wilson's interval, on the number of independent trials that would give this variance.

    Near 0 and 1 the variance says little, and the number falls back to `cases`.
    """
    trials = cases * (cases * rate * (1 - rate) + CAUTION) / (cases * cases * variance + CAUTION)
    return np.stack([_lower(rate, trials), 1 - _lower(1 - rate, trials)], axis=-1)


def _lower(rate: Floats, trials: Floats) -> Floats:
    successes = rate * trials
    # Wilson's bound is too high after a handful of successes: take off half of one, fading to none at six.
    successes = np.maximum(0, successes - np.maximum(0, 6 - successes) / 10)
    spread = Z * np.sqrt(successes * (1 - successes / trials) + Z * Z / 4)
    # The usual formula, rearranged so that no successes give exactly 0.
    return np.asarray(successes * successes / trials / (successes + Z * Z / 2 + spread))
