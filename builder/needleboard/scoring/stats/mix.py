"""Recall under a reader's own weights: compact figures, which `assets/combine.js` weights in the browser.

A weight applies to each bug of a stratum. The exact variance would need a figure per entry and pair of
strata. Here a stratum's bugs meet their neighbours (the case's bugs in other strata) at those neighbours'
mean weight, which needs five figures per entry and stratum, however many cases there are.
"""

from collections import Counter
from itertools import combinations, groupby
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from needleboard.matching.arrays import Floats, Ints

from .intervals import size_skew
from .sums import as_tables, group_sums


class MixFigures(TypedDict):
    """Sums over cases. In one case, a stratum has n bugs and h hits; its neighbours have N and H."""

    strata: list[list[float]]
    """Per stratum: n, n*n, n*N."""
    pairs: list[list[int]]
    """Per two strata that share a case: the first, the second, and the product of their n."""
    entries: list[list[list[float]]]
    """Per entry and stratum: h, h*h, 2*h*n, h*H, h*N + n*H."""
    skew: float
    """`size_skew` of the cases, unweighted."""


def mix_figures(hits: ArrayLike, case_of: ArrayLike, stratum_of: ArrayLike, strata: int = 0) -> MixFigures:
    """JSON-ready figures from `hits[E,U]`, each from 0 to 1, and each bug's case and stratum.

    Strata are numbered from 0; `strata` gives their number if the last ones may be empty.
    """
    found, _ = as_tables(hits, np.ones(np.shape(hits)))
    case, stratum = np.asarray(case_of), np.asarray(stratum_of, np.int64)
    if not case.shape == stratum.shape == found.shape[1:] or np.any(stratum < 0):
        raise ValueError(f"expected a case and a stratum, numbered from 0, for each of {found.shape[1]} bugs")
    strata = max(strata, int(stratum.max(initial=-1)) + 1)
    cases, case = np.unique(case, return_inverse=True)
    cells, cell_of, sizes = np.unique(case * strata + stratum, return_inverse=True, return_counts=True)
    cell_case, cell_stratum = np.divmod(cells, strata)

    bugs = sizes[None].astype(np.float64)
    hit = group_sums(found, cell_of, len(cells))
    case_sizes = np.bincount(case).astype(np.float64)
    other_bugs = case_sizes[cell_case] - bugs
    other_hits = group_sums(found, case, len(cases))[:, cell_case] - hit

    def by_stratum(*terms: Floats) -> list[list[list[float]]]:
        sums = np.stack([group_sums(term, cell_stratum, strata) for term in terms], axis=-1)
        return [[[_short(value) for value in row] for row in entry] for entry in sums.tolist()]

    return {
        "strata": by_stratum(bugs, bugs * bugs, bugs * other_bugs)[0],
        "pairs": _pairs(cell_case, cell_stratum, sizes),
        "entries": by_stratum(
            hit, hit * hit, 2 * hit * bugs, hit * other_hits, hit * other_bugs + bugs * other_hits
        ),
        "skew": _short(size_skew(case_sizes[None]).item()) if len(cases) else 1,
    }


def _pairs(cell_case: Ints, cell_stratum: Ints, sizes: Ints) -> list[list[int]]:
    products: Counter[tuple[int, int]] = Counter()
    cells = zip(cell_case.tolist(), cell_stratum.tolist(), sizes.tolist(), strict=True)
    for _, of_case in groupby(cells, key=lambda cell: cell[0]):
        for (_, first, first_size), (_, second, second_size) in combinations(of_case, 2):
            products[first, second] += first_size * second_size
    return [[*pair, product] for pair, product in sorted(products.items())]


def _short(value: float) -> float:
    rounded = round(value, 3)
    return int(rounded) if rounded.is_integer() else rounded
