"""The page that compares any two entries, and the files that it loads: one per entry."""

from collections import Counter
from dataclasses import astuple, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from needleboard.public.model import Board, Cell
from needleboard.public.wording import progress, rounded
from needleboard.site import addresses
from needleboard.site.parts import outcomes
from needleboard.site.parts.gaps import CALLS, calls, neighbour_gaps
from needleboard.site.parts.lead import ranked_rates
from needleboard.site.parts.measures import main_measures
from needleboard.site.parts.tabs import tabs
from needleboard.site.writer import Site, paged

_CATEGORIES = 24
_ROWS_PER_PAGE = 100


class Partner(NamedTuple):
    """The second tool that adds most to an entry, and how many open targets they succeed on."""

    entry: str
    second: str
    alone: float
    together: float


def write(site: Site) -> None:
    for board in site.view.boards:
        address, together = addresses.board(board.id, "compare/"), _together(board)
        gaps, partners = neighbour_gaps(board.headline), _partners(site, board, together)
        summary = "Is one tool really ahead of another? What do the two find together, and which adds most?"
        for pager, start in paged(address, range(0, max(len(gaps), len(partners), 1), _ROWS_PER_PAGE)):
            rows = slice(start, start + _ROWS_PER_PAGE)
            site.page(
                pager,
                "compare.html",
                f"Compare: {board.title}",
                search=summary if "compare/" in tabs(board) else None,
                board=board,
                gaps=gaps[rows],
                partners=partners[rows],
            )
        if len(board.headline.order) > 1:
            _write_figures(site, board, address, together, partners)


def _together(board: Board) -> NDArray[np.float64]:
    """For each pair of entries, how many open targets at least one succeeds on, given one run each."""
    missed = 1 - board.grid.hits
    return np.asarray(len(board.grid.targets) - missed @ missed.T).round(6)


def _partners(site: Site, board: Board, together: NDArray[np.float64]) -> list[Partner]:
    """Among the ranked entries, which come first in the order. The best pair is first."""
    names = list(board.headline.rank_ranges)
    tools = np.array([site.tool_pages[name] for name in names])
    # Of second tools that add as much, the cheapest is named, or else the quietest.
    figures = [board.headline.figures[name] for name in names]
    preference = [(own.cost_usd is None, own.cost_usd or 0, own.false or 0) for own in figures]
    partners = []
    for row, name in enumerate(names):
        with_others = together[row, : len(names)] * (tools != tools[row])
        alone = round(float(board.grid.hits[row].sum()), 6)
        if (most := float(with_others.max())) > alone:
            second = min(np.flatnonzero(with_others == most).tolist(), key=preference.__getitem__)
            partners.append(Partner(name, names[second], alone, most))
    return sorted(partners, key=lambda partner: -partner.together)


def _write_figures(
    site: Site, board: Board, address: str, together: NDArray[np.float64], partners: list[Partner]
) -> None:
    standing, grid, main = board.headline, board.grid, main_measures(board)
    all_cells = board.open.breakdowns.get("category", [])
    largest = dict(Counter({cell.label: cell.targets for cell in all_cells}).most_common(_CATEGORIES))
    cells = [cell for cell in all_cells if cell.label in largest]
    site.json(
        f"{address}board.json",
        {
            "calls": CALLS,
            "measures": [[measure.title, measure.gist or ""] for measure in main],
            "categories": [[cell.label, cell.targets] for cell in cells],
            "targets": [
                [link.name, link.address[1:], link.text] for link in outcomes.targets(site.view, board)
            ],
        },
    )
    rates = ranked_rates(board, standing)
    # NaN stands for an entry with no rate, whose differences the page never reads.
    low = np.nan_to_num(standing.comparison.low)
    on_board = calls(standing.comparison, standing.order, standing.rank_ranges)
    by_category = [_calls_in(board, cell) for cell in cells]
    seconds = {partner.entry: standing.order.index(partner.second) for partner in partners}
    for row, name in enumerate(standing.order):
        figures = {
            "rate": astuple(rates[name]) if name in rates else None,
            "progress": None if grid.settled[row] else progress(standing.figures[name]),
            "measures": [measure.read(standing.figures[name]) for measure in main],
            # In thousandths. The high end of an interval is minus the low end in the other entry's file.
            "low": [rounded(share, 3) for share in low[row].tolist()],
            "calls": on_board[row].tolist(),
            "categories": [
                [astuple(cell.rates[name]), called[row].tolist()]
                for cell, called in zip(cells, by_category, strict=True)
                if name in cell.rates
            ],
            "alone": round(float(grid.hits[row].sum()), 1),
            "together": together[row].round(1).tolist(),
            "second": seconds.get(name),
            "hits": grid.hits[row].nonzero()[0].tolist(),
            "pending": ((grid.possible[row] > 0) & (grid.hits[row] == 0)).nonzero()[0].tolist(),
        }
        site.json(f"{address}entries/{name}.json", figures)


def _calls_in(board: Board, cell: Cell) -> NDArray[np.int64]:
    """Tested among the same entries as on the category's own page, so that the two pages agree."""
    order = board.headline.order
    ranked = np.array([name in cell.rank_ranges for name in order])
    compared = replace(board.grid, settled=ranked).compare("category", cell.label)
    return calls(replace(compared, too_few=cell.too_few), order, cell.rank_ranges)
