"""The order of a board's entries, and their ranges of rank."""

from itertools import compress

import numpy as np

from needleboard.matching.arrays import Floats
from needleboard.scoring.metrics import METRICS, Fraction
from needleboard.scoring.stats.comparison import rank_ranges
from needleboard.scoring.stats.sums import ratio
from needleboard.scoring.tally import Tally


def ranked_fraction(tally: Tally) -> Fraction:
    return METRICS[tally.track.metric].fraction(tally)


def values(fraction: Fraction) -> Floats:
    """[E]: NaN where there is no rate."""
    return np.round(ratio(fraction[0].sum(axis=1), fraction[1].sum(axis=1)), 12)


def order(tally: Tally) -> list[str]:
    """Ranked entries, then provisional, then withdrawn; each best first, with unknown scores last."""
    scores = np.nan_to_num(values(ranked_fraction(tally)), nan=-1)
    keys = [
        (bool(bundle.submission.withdrawn), not tally.ranked[entry], -scores[entry], bundle.id)
        for entry, bundle in enumerate(tally.entries)
    ]
    return [key[-1] for key in sorted(keys)]


def ranks(tally: Tally, fraction: Fraction) -> dict[str, tuple[int, int]]:
    """The best and worst rank of each ranked entry, holding jointly."""
    ranked = tally.ranked
    names = [bundle.id for bundle in compress(tally.entries, ranked)]
    if not names or not tally.cases:
        return {}
    ranges = rank_ranges(fraction[0][ranked], fraction[1][ranked]).tolist()
    return {name: (best, worst) for name, (best, worst) in zip(names, ranges, strict=True)}
