"""The page that compares any two entries, and the files that it loads: one per entry."""

from collections import Counter
from dataclasses import astuple

import numpy as np
from numpy.typing import NDArray

from needleboard.public.model import Board
from needleboard.public.wording import progress, rounded
from needleboard.site import addresses
from needleboard.site.parts import outcomes
from needleboard.site.parts.lead import neighbour_gaps, ranked_rates
from needleboard.site.parts.tabs import tabs
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

_CATEGORIES = 24
_GAPS_PER_PAGE = 100


def write(site: Site) -> None:
    for board in site.view.boards:
        address = addresses.board(board.id, "compare/")
        for pager, gaps in paged(address, chunks(neighbour_gaps(board.headline), _GAPS_PER_PAGE)):
            summary = "Is one tool really ahead of another? The difference, and what only one of them found."
            search = summary if "compare/" in tabs(board) else None
            site.page(pager, "compare.html", f"Compare: {board.title}", search=search, board=board, gaps=gaps)
        if len(board.headline.order) > 1:
            _write_figures(site, board, address)


def _write_figures(site: Site, board: Board, address: str) -> None:
    standing, grid = board.headline, board.grid
    all_cells = board.open.breakdowns.get("category", [])
    largest = dict(Counter({cell.label: cell.targets for cell in all_cells}).most_common(_CATEGORIES))
    cells = [cell for cell in all_cells if cell.label in largest]
    site.json(
        f"{address}board.json",
        {
            "categories": [[cell.label, cell.targets, cell.too_few] for cell in cells],
            "targets": [
                [link.name, link.address[1:], link.text] for link in outcomes.targets(site.view, board)
            ],
        },
    )
    rates, low = ranked_rates(board, standing), _in_thousandths(standing.comparison.low)
    by_category = [_in_thousandths(grid.compare("category", cell.label).low) for cell in cells]
    for row, name in enumerate(standing.order):
        # The high end of an interval is minus the low end in the other entry's file.
        figures = {
            "rate": astuple(rates[name]) if name in rates else None,
            "progress": None if grid.settled[row] else progress(standing.figures[name]),
            "ranked": name in standing.rank_ranges,
            "low": low[row],
            "ahead": standing.comparison.ahead[row].nonzero()[0].tolist(),
            "categories": [
                [astuple(cell.rates[name]), lows[row]]
                for cell, lows in zip(cells, by_category, strict=True)
                if name in cell.rates
            ],
            "hits": grid.hits[row].nonzero()[0].tolist(),
            "pending": ((grid.possible[row] > 0) & (grid.hits[row] == 0)).nonzero()[0].tolist(),
        }
        site.json(f"{address}entries/{name}.json", figures)


def _in_thousandths(table: NDArray[np.float64]) -> list[list[int]]:
    """An entry with no rate has no differences, and the page reads none for it."""
    return [[rounded(share, 3) for share in row] for row in np.nan_to_num(table).tolist()]
