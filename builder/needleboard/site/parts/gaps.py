"""What may be said of the gap between two entries. Pages and scripts all take their words from here."""

import math
from collections.abc import Container
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from needleboard.public.model import Comparison, Standing

# `{a}` and `{b}` stand for the two names.
CALLS = (
    "{a} is clearly ahead",
    "{b} is clearly ahead",
    "Too few cases to call",
    "No call: they are not both ranked",
    "Too close to call",
)


class Gap(NamedTuple):
    """One entry's ranked figure minus another's, with its 95% interval and one of `CALLS`."""

    first: str
    second: str
    difference: float
    low: float
    high: float
    call: str


def calls(compared: Comparison, order: list[str], ranked: Container[str]) -> NDArray[np.int64]:
    """For each pair of entries, an index into `CALLS`: the first that is true."""
    has_rank = np.array([name in ranked for name in order], np.bool_)
    always = np.ones_like(compared.ahead)
    is_true = [
        compared.ahead,
        compared.ahead.T,
        always & compared.too_few,
        ~np.outer(has_rank, has_rank),
        always,
    ]
    return np.asarray(np.argmax(is_true, axis=0))


def neighbour_gaps(standing: Standing) -> list[Gap]:
    """Each ranked entry against the next, if both have a rate."""
    compared, order = standing.comparison, standing.order
    called = calls(compared, order, standing.rank_ranges)
    pairs = ((row, row + 1) for row in range(len(standing.rank_ranges) - 1))
    return [
        Gap(order[a], order[b], gap, compared.low[a, b], compared.high[a, b], CALLS[called[a, b]])
        for a, b in pairs
        if not math.isnan(gap := compared.difference[a, b])
    ]
