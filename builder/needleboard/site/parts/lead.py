"""Who leads a board, and how surely."""

from typing import Literal, NamedTuple

from needleboard.public.model import METRICS, MIN_CASES, Board, Cell, Figures, Rate, Standing

Sureness = Literal["unranked", "alone", "nobody", "too-few", "clear", "close", "waiting"]
# A rate is rounded to 12 decimals, so a waiting entry that could tie can seem to fall just short.
_ROUNDING = 1e-9


class Lead(NamedTuple):
    """Who is at the top of a board, or of one of its categories."""

    sureness: Sureness
    # The entries with the highest figure, and all that could be first.
    top: list[str]
    contenders: list[str]
    # Entries without a rank and with a higher figure still, highest first.
    outscored_by: tuple[str, ...] = ()
    # On a whole board: the best other entry that could be first, or else the runner-up.
    rival: str | None = None
    # The entries that take a rank once they are judged. With "waiting", only those that could come first.
    waiting: tuple[str, ...] = ()


def cell_lead(board: Board, cell: Cell) -> Lead:
    reach = {name: cell.possible[name] / cell.targets for name in board.waiting if name in cell.possible}
    return _lead(cell.rates, cell.rank_ranges, reach, too_few=cell.cases < MIN_CASES)


def _lead(
    rates: dict[str, Rate], rank_ranges: dict[str, tuple[int, int]], reach: dict[str, float], *, too_few: bool
) -> Lead:
    """A leader needs a rate and a rank. `reach` is the best rate that a waiting one can get."""
    ranked = sorted((name for name in rank_ranges if name in rates), key=lambda name: -rates[name].value)
    if not ranked:
        return Lead("too-few" if rates and too_few else "unranked", [], [])
    best = rates[ranked[0]].value
    top = [name for name in ranked if rates[name].value == best]
    contenders = [name for name in ranked if rank_ranges[name][0] == 1]
    higher = sorted((name for name in rates if rates[name].value > best), key=lambda name: -rates[name].value)
    sureness: Sureness
    if rivals := [name for name, most in reach.items() if most and most > best - _ROUNDING]:
        return Lead("waiting", top, contenders, tuple(higher), waiting=tuple(rivals))
    if len(ranked) == 1:
        sureness = "alone"
    elif best == 0:
        sureness = "nobody"
    elif too_few:
        sureness = "too-few"
    else:
        sureness = "clear" if len(contenders) == 1 else "close"
    return Lead(sureness, top, contenders, tuple(higher), waiting=tuple(reach))


def ranked_rates(board: Board, standing: Standing) -> dict[str, Rate]:
    """Each entry's rate on the ranked metric, in the standing's order."""
    metric = board.track.metric
    return {name: rate for name in standing.order if (rate := standing.figures[name].rates.get(metric))}


def board_lead(board: Board) -> Lead:
    standing = board.headline
    if not standing.rank_ranges:
        return Lead("unranked", [], [])
    reach = {name: _reach(board, standing.figures[name]) for name in board.waiting}
    found = _lead(
        ranked_rates(board, standing), standing.rank_ranges, reach, too_few=standing.comparison.too_few
    )
    if not found.top:
        # With bugs to find, only an entry that reported nothing lacks a rate.
        return Lead("nobody" if standing.targets else "unranked", [], [])
    # The runner-up can be clearly behind while a less steady entry below it could still be first.
    rivals = found.contenders[1:] or list(standing.rank_ranges)[1:]
    return found._replace(rival=rivals[0]) if rivals and found.sureness != "waiting" else found


def _reach(board: Board, figures: Figures) -> float:
    """The ranked figure, were every pending verdict to go the entry's way and none of its findings false."""
    if not figures.possible:
        return 0
    track = board.track
    return METRICS[track.metric].at_best(track.task, figures.possible, figures.targets, track.beta)
