"""The page on which readers weight kinds of bugs, and the counts that their browser weights."""

from collections import Counter
from itertools import compress

from needleboard.public.model import Board
from needleboard.site import addresses
from needleboard.site.parts.lead import cell_lead
from needleboard.site.parts.tabs import MIX_DIMENSIONS, tabs
from needleboard.site.writer import Site

_MOST_LABELS = 30
_REST = "all others"


def write(site: Site) -> None:
    for board in site.view.boards:
        address = addresses.board(board.id, "mix/")
        labels = {dimension: _labels(board, dimension) for dimension in MIX_DIMENSIONS}
        offered = {dimension: sizes for dimension, sizes in labels.items() if len(sizes) > 1}
        usable = bool(board.grid.targets and board.grid.settled.any())
        summary = "Weight categories and severities, or pick a language, and see the board reorder."
        site.page(
            address,
            "mix.html",
            f"Your bug mix: {board.title}",
            search=summary if "mix/" in tabs(board) else None,
            board=board,
            usable=usable,
            labels=offered,
            names=list(compress(board.headline.order, board.grid.settled)),
            # The browser tests nothing. It shows these verdicts, which are those of each label's own page.
            tested=[
                (dimension, cell.label, cell_lead(board, cell))
                for dimension, sizes in offered.items()
                for cell in board.open.breakdowns[dimension]
                if cell.label in sizes
            ],
        )
        if usable:
            site.json(f"{address}figures.json", _groups(board, labels))


def _labels(board: Board, dimension: str) -> dict[str, int]:
    """How many targets have each label, in the declared order. The rarest of very many are merged."""
    sizes = Counter({cell.label: cell.targets for cell in board.open.breakdowns.get(dimension, ())})
    kept = dict(sizes.most_common(_MOST_LABELS))
    labels: Counter[str] = Counter()
    for label, size in sizes.items():
        labels[label if label in kept else _REST] += size
    return labels


def _groups(board: Board, labels: dict[str, dict[str, int]]) -> list[dict[str, object]]:
    """The targets that share all their labels, and how many of them each settled entry succeeded on."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for column, target in enumerate(board.grid.targets):
        key = (label if (label := target.labels[name]) in labels[name] else _REST for name in MIX_DIMENSIONS)
        groups.setdefault(tuple(key), []).append(column)
    hits = board.grid.hits[board.grid.settled]
    return [
        {
            "labels": dict(zip(MIX_DIMENSIONS, key, strict=True)),
            "size": len(columns),
            "hits": hits[:, columns].sum(axis=1).round(6).tolist(),
        }
        for key, columns in groups.items()
    ]
