"""Who leads a board, and how surely."""

import math
from typing import Literal, NamedTuple

from needleboard.public.model import MIN_CASES, Board, Rate, Standing

Sureness = Literal["unranked", "alone", "nobody", "too-few", "clear", "close"]


class Lead(NamedTuple):
    """The top of a set of ranks."""

    sureness: Sureness
    # The entries with the highest figure, and all that could be first.
    top: list[str]
    contenders: list[str]
    # Entries without a rank and with a higher figure still, highest first.
    outscored_by: tuple[str, ...] = ()


class Gap(NamedTuple):
    """One entry's ranked figure minus another's, with its 95% interval."""

    first: str
    second: str
    difference: float
    low: float
    high: float
    # Whether the first is ahead even when all pairs of the board are compared at once.
    ahead: bool


def lead(rates: dict[str, Rate], rank_ranges: dict[str, tuple[int, int]], cases: int) -> Lead:
    """Among the entries that have both a rate and a rank."""
    ranked = sorted((name for name in rank_ranges if name in rates), key=lambda name: -rates[name].value)
    if not ranked:
        return Lead("too-few" if rates and cases < MIN_CASES else "unranked", [], [])
    best = rates[ranked[0]].value
    top = [name for name in ranked if rates[name].value == best]
    contenders = [name for name in ranked if rank_ranges[name][0] == 1]
    higher = sorted((name for name in rates if rates[name].value > best), key=lambda name: -rates[name].value)
    sureness: Sureness
    if len(ranked) == 1:
        sureness = "alone"
    elif best == 0:
        sureness = "nobody"
    elif cases < MIN_CASES:
        sureness = "too-few"
    else:
        sureness = "clear" if len(contenders) == 1 else "close"
    return Lead(sureness, top, contenders, tuple(higher))


def ranked_rates(board: Board, standing: Standing) -> dict[str, Rate]:
    """In the standing's order."""
    metric = board.track.metric
    return {name: rate for name in standing.order if (rate := standing.figures[name].rates.get(metric))}


def board_lead(board: Board) -> Lead:
    standing = board.headline
    if not standing.rank_ranges:
        return Lead("unranked", [], [])
    return lead(ranked_rates(board, standing), standing.rank_ranges, min(standing.cases, standing.targets))


def neighbour_gaps(standing: Standing) -> list[Gap]:
    """Each ranked entry against the next."""
    compared, gaps = standing.comparison, []
    for row in range(len(standing.rank_ranges) - 1):
        pair = row, row + 1
        if not math.isnan(compared.difference[pair]):
            first, second = standing.order[row : row + 2]
            difference, low, high = compared.difference[pair], compared.low[pair], compared.high[pair]
            gaps.append(Gap(first, second, difference, low, high, bool(compared.ahead[pair])))
    return gaps
