"""The leaderboards. The first is also the home page."""

from collections import Counter
from typing import Any

from needleboard.public.model import METRICS, Board, Cell, Standing
from needleboard.site import addresses
from needleboard.site.parts.lead import Lead, board_lead, cell_lead, ranked_rates
from needleboard.site.parts.measures import Measure, known, main_measures, measures
from needleboard.site.parts.narrowing import RUN_BY, filters
from needleboard.site.parts.picks import picks
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

from .board_charts import CHART_NAMES, chart

ENTRIES_PER_PAGE = 100
_CATEGORIES = 12
_SOURCE_RATES = 3


def write(site: Site) -> None:
    if site.home is None:
        site.page("/", "no_board.html", "Leaderboard", search="")
    for board in site.view.boards:
        drawn = {name: chart(site, board, name) for name in CHART_NAMES}
        shared = context(site, board) | _cards(board)
        shared["filters"] = filters(shared["entered"])
        shared |= {"history": drawn.pop("history"), "charts": list(filter(None, drawn.values()))}
        pages = list(paged(addresses.board(board.id), chunks(board.headline.order, ENTRIES_PER_PAGE)))
        summary = f"Leaderboard. {board.track.description or ''}"
        for pager, names in pages:
            site.page(pager, "board.html", board.title, search=summary, names=names, **shared)
            if board is site.home and pager.number == 1:
                site.page("/", "board.html", "Leaderboard", search="", names=names, pager=pager, **shared)


def context(site: Site, board: Board) -> dict[str, Any]:
    """What `parts/lead.html`, `parts/ranking.html` and `parts/chart.html` need to know of a board."""
    standing = board.headline
    rates, lead, main = ranked_rates(board, standing), board_lead(board), main_measures(board)
    entered = [site.view.entries[name] for name in standing.order]
    return {
        "board": board,
        "standing": standing,
        "metric": METRICS[board.track.metric],
        "by_held": standing.basis == "held",
        "entered": entered,
        "provisional": [entry for entry in entered if not (entry.settled or entry.submission.withdrawn)],
        "lead": lead,
        "picks": picks(board, lead),
        "run_by": {entry.id: RUN_BY[entry.record.run_by] for entry in entered},
        "rates": rates,
        "any_estimate": not board.track.task.takes_patches
        and any(figures.false_is_estimated for figures in standing.figures.values()),
        "ranked_measure": measures(board)[0],
        "main_columns": main,
        "columns": _columns(board, {measure.key for measure in main}),
        "source_rates": _source_rates(site, board),
    }


def _cards(board: Board) -> dict[str, Any]:
    """The largest categories, from the held cases if those show any."""
    standing = board.headline
    categories = [cell for cell in standing.breakdowns.get("category", ()) if not cell.merged]
    if not categories:
        standing, categories = board.open, board.open.breakdowns.get("category", [])
    largest = sorted(categories, key=lambda cell: (cell.label == "unlabelled", -cell.targets))[:_CATEGORIES]
    return {"category_basis": standing.basis, "categories": [_card(board, cell) for cell in largest]}


def _card(board: Board, cell: Cell) -> tuple[Cell, Lead, float | None]:
    """A category, who leads it, and the top score of a ranked entry."""
    ranked = (rate.value for name, rate in cell.rates.items() if name in board.headline.rank_ranges)
    return cell, cell_lead(board, cell), max(ranked, default=None)


def _columns(board: Board, main: set[str]) -> list[tuple[Measure, Standing]]:
    """Those that a reader gets by asking for all figures."""
    others = (measure for measure in measures(board)[1:] if measure.on_board and measure.key not in main)
    with_source = ((measure, measure.source(board)) for measure in others)
    return [(measure, source) for measure, source in with_source if known([measure], source.figures.values())]


def _source_rates(site: Site, board: Board) -> list[str]:
    """The commonest rates that an imported source published only as totals."""
    names = (rate for name in board.headline.order for rate in site.view.entries[name].record.source_rates)
    return [name for name, _ in Counter(names).most_common(_SOURCE_RATES)]
