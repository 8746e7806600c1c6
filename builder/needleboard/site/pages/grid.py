"""Who found what: the grid of open cases by entries, what nobody found, and what only one entry did."""

import numpy as np

from needleboard.public.model import Board
from needleboard.public.wording import success_verb
from needleboard.site import addresses
from needleboard.site.parts import outcomes
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

_ENTRIES_PER_PAGE = 50
_ROWS_PER_PAGE = 100


def write(site: Site) -> None:
    for board in site.view.boards:
        names, verb = board.headline.order, success_verb(board)
        targets = outcomes.targets(site.view, board) if names else []
        unsolved = [target for target in targets if not target.possible]
        alone = [(name, row) for name in names for row in outcomes.alone(board, targets, name)]
        shared = {
            "board": board,
            "sizes": {"grid": len(targets), "unsolved": len(unsolved), "alone": len(alone)},
        }
        _write_grid(site, board, targets, shared)
        for pager, some in paged(addresses.board(board.id, "unsolved/"), chunks(unsolved, _ROWS_PER_PAGE)):
            title = f"Bugs that nobody {verb}: {board.title}"
            site.page(pager, "unsolved.html", title, search="" if some else None, targets=some, **shared)
        for pager, pairs in paged(addresses.board(board.id, "alone/"), chunks(alone, _ROWS_PER_PAGE)):
            by_entry: dict[str, list[outcomes.TargetRow]] = {}
            for name, row in pairs:
                by_entry.setdefault(name, []).append(row)
            title = f"What each tool alone {verb}: {board.title}"
            site.page(pager, "alone.html", title, search="" if pairs else None, by_entry=by_entry, **shared)


def _write_grid(
    site: Site, board: Board, targets: list[outcomes.TargetLink], shared: dict[str, object]
) -> None:
    grid, names = board.grid, board.headline.order
    # The indexes of the marks in grid.html.
    states = np.select([grid.hits >= 1, grid.hits > 0, grid.possible > 0], [3, 2, 1], 0).T
    used = np.unique(states).tolist()
    # A row on which all entries agree tells none apart.
    ordered = sorted(outcomes.easiest_first(targets), key=lambda at: targets[at].succeeded in (0, len(names)))
    parts = [
        (start, columns)
        for start in range(0, len(names) or 1, _ENTRIES_PER_PAGE)
        for columns in chunks(ordered, _ROWS_PER_PAGE)
    ]
    for pager, (start, columns) in paged(addresses.board(board.id, "grid/"), parts):
        shown = slice(start, start + _ENTRIES_PER_PAGE)
        rows = [
            (targets[column], zip(names[shown], states[column, shown].tolist(), strict=True))
            for column in columns
        ]
        title = f"Who {success_verb(board)} what: {board.title}"
        summary = "Every open case by every entry." if rows else None
        site.page(
            pager, "grid.html", title, search=summary, names=names[shown], used=used, rows=rows, **shared
        )
