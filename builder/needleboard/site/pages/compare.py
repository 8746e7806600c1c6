"""The page that compares any two entries, and the files that it loads: one per entry."""

from collections import Counter

import numpy as np

from needleboard.matching.arrays import Floats
from needleboard.public.model import Board, Cell
from needleboard.scoring.stats.comparison import compare
from needleboard.scoring.stats.sums import group_sums
from needleboard.site import addresses, outcomes
from needleboard.site.lead import neighbour_gaps, ranked_rates
from needleboard.site.writer import Site, chunks, paged

_CATEGORIES = 24
_GAPS_PER_PAGE = 100


def write(site: Site) -> None:
    for board in site.view.boards:
        address = addresses.board(board.id, "compare/")
        for pager, gaps in paged(address, chunks(neighbour_gaps(board.headline), _GAPS_PER_PAGE)):
            about = "Is one tool really ahead of another? The difference, and what only one of them found."
            site.page(pager, "compare.html", f"Compare: {board.title}", search=about, board=board, gaps=gaps)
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
            "targets": [[one.name, one.address[1:], one.text] for one in outcomes.targets(site.view, board)],
        },
    )
    rates, low = ranked_rates(board, standing), _in_thousandths(standing.comparison.low)
    by_category = [_in_thousandths(_category_lows(board, cell)) for cell in cells]
    for row, name in enumerate(standing.order):
        # The high end of an interval is minus the low end in the other entry's file.
        figures = {
            "rate": rates.get(name),
            "ranked": name in standing.rank_ranges,
            "low": low[row],
            "ahead": standing.comparison.ahead[row].nonzero()[0].tolist(),
            "categories": [
                [cell.rates[name], lows[row]] for cell, lows in zip(cells, by_category, strict=True)
            ],
            "hits": grid.hits[row].nonzero()[0].tolist(),
            "pending": ((grid.possible[row] > 0) & (grid.hits[row] == 0)).nonzero()[0].tolist(),
        }
        site.json(f"{address}entries/{name}.json", figures)


def _category_lows(board: Board, cell: Cell) -> Floats:
    """The low end of each paired difference on the open cases of one category."""
    targets = board.grid.targets
    columns = [column for column, target in enumerate(targets) if target.labels["category"] == cell.label]
    cases, case_of = np.unique([targets[column].case for column in columns], return_inverse=True)
    hits = board.grid.hits[:, columns]
    sizes = np.broadcast_to(np.bincount(case_of), (len(hits), len(cases)))
    return compare(group_sums(hits, case_of, len(cases)), sizes).low


def _in_thousandths(table: Floats) -> list[list[int]]:
    """An entry with no rate has no differences, and the page reads none for it."""
    return np.rint(np.nan_to_num(table) * 1000).astype(int).tolist()  # type: ignore[no-any-return]
