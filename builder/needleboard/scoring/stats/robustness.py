"""Whether a result rests on one group of cases, such as one repository."""

import numpy as np
from numpy.typing import ArrayLike

from needleboard.matching.arrays import Floats
from needleboard.scoring.stats.sums import as_tables, group_sums, ratio, row_sums


def leave_one_out(numerators: ArrayLike, denominators: ArrayLike, groups: ArrayLike) -> Floats:
    """`[G,E]`: row g has each entry's rate without the cases of group g; NaN where nothing is left.

    `groups[C]` numbers the groups from 0.
    """
    top, bottom = as_tables(numerators, denominators)
    labels = np.asarray(groups, np.int64)
    if labels.shape != top.shape[1:] or np.any(labels < 0):
        raise ValueError(f"expected a group, numbered from 0, for each of the {top.shape[1]} cases")
    count = int(labels.max(initial=-1)) + 1

    def without_each(values: Floats) -> Floats:
        sums = group_sums(values, labels, count)
        return row_sums(sums) - sums.T

    return np.minimum(ratio(without_each(top), without_each(bottom)), 1)
