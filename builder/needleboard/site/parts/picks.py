"""The few entries that a board's summary offers a reader, each with its reasons."""

from collections.abc import Iterator
from itertools import islice

from needleboard.public.model import METRICS, Board

from .lead import Lead, cell_lead
from .measures import main_measures

_LOWEST = {"noise": "Least noise", "cost": "Lowest cost", "time": "Fastest"}
_MOST_PICKS = 4


def picks(board: Board, lead: Lead) -> dict[str, list[str]]:
    """The reasons by entry. The one with the top score comes first."""
    if lead.sureness not in ("clear", "close", "too-few", "alone"):
        return {}
    top = "Top score" + (" of the ranked" if lead.outscored_by else "") + (" (tied)" if lead.top[1:] else "")
    is_clear = lead.sureness == "clear"
    chosen = {lead.top[0]: [top]}
    for name, reason in (*_lowest(board, lead), *(() if is_clear else _by_language(board))):
        chosen.setdefault(name, []).append(reason)
    if len(chosen) == 1 and lead.rival:
        behind = "Next highest score" if is_clear else "Could also be best"
        chosen[lead.rival] = [top if lead.rival in lead.top else behind]
    return dict(islice(chosen.items(), _MOST_PICKS))


def _lowest(board: Board, lead: Lead) -> Iterator[tuple[str, str]]:
    """Who has the least noise, and the lowest cost or time, of those that could be first.

    Beside a clear leader, any ranked entry can be the cheapest, since cost is counted per success.
    Noise and time are not, so there they would favour whichever tool does least.
    """
    standing, is_clear = board.headline, lead.sureness == "clear"
    rivals = list(standing.rank_ranges) if is_clear else lead.contenders
    for measure in main_measures(board):
        if measure.key not in (("cost",) if is_clear else _LOWEST):
            continue
        shown = {name: measure.read(standing.figures[name]) for name in rivals}
        values = {name: own.value for name, own in shown.items() if own and standing.figures[name].successes}
        least = min(values.values(), default=0)
        lowest = [name for name, value in values.items() if value == least]
        if len(lowest) < len(values):
            # The table may well show a lower figure, of an entry that is not among these.
            among = "" if len(values) == len(standing.order) else f" of {len(values)} compared"
            if not is_clear and len(values) == len(rivals) < len(standing.order):
                among = " of the two" if len(rivals) == 2 else f" of the {len(rivals)}"
            yield lowest[0], _LOWEST[measure.key] + among + (" (tied)" if lowest[1:] else "")


def _by_language(board: Board) -> Iterator[tuple[str, str]]:
    cells = board.headline.breakdowns.get("language", [])
    # A language's winner found the most bugs, which is not enough on a board that also weighs noise.
    if len(cells) < 2 or METRICS[board.track.metric].counts_false_findings:
        return
    for cell in cells:
        if not cell.merged and (lead := cell_lead(board, cell)).sureness == "clear":
            yield lead.top[0], f"Clearly best if you use only {cell.label}"
