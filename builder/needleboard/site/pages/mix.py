"""The page on which readers weight kinds of bugs, and the figures that their browser combines."""

from collections import Counter
from itertools import compress

import numpy as np

from needleboard.public.model import MIN_CASES, Board
from needleboard.site import addresses
from needleboard.site.parts.tabs import MIX_DIMENSIONS, tabs
from needleboard.site.writer import Site

_MOST_LABELS = 30
_REST = "all others"


def write(site: Site) -> None:
    for board in site.view.boards:
        address = addresses.board(board.id, "mix/")
        labels = {dimension: _labels(board, dimension) for dimension in MIX_DIMENSIONS}
        usable = bool(board.grid.targets and board.grid.settled.any())
        title = f"Your bug mix: {board.title}"
        summary = "Weight categories and severities, or pick a language, and see the board reorder."
        offered = {dimension: sizes for dimension, sizes in labels.items() if len(sizes) > 1}
        search = summary if "mix/" in tabs(board) else None
        site.page(address, "mix.html", title, search=search, board=board, usable=usable, labels=offered)
        if usable:
            site.json(f"{address}figures.json", _figures(site, board, labels))


def _labels(board: Board, dimension: str) -> dict[str, int]:
    """How many targets have each label, in the declared order. The rarest of very many are merged."""
    sizes = Counter({cell.label: cell.targets for cell in board.open.breakdowns.get(dimension, ())})
    kept = dict(sizes.most_common(_MOST_LABELS))
    labels: Counter[str] = Counter()
    for label, size in sizes.items():
        labels[label if label in kept else _REST] += size
    return labels


def _figures(site: Site, board: Board, labels: dict[str, dict[str, int]]) -> dict[str, object]:
    strata: dict[tuple[str, ...], set[int]] = {}
    numbers: dict[str, int] = {}
    keys = []
    for target in board.grid.targets:
        key = tuple(
            label if (label := target.labels[name]) in labels[name] else _REST for name in MIX_DIMENSIONS
        )
        strata.setdefault(key, set()).add(numbers.setdefault(target.case, len(numbers)))
        keys.append(key)
    place = {key: number for number, key in enumerate(strata)}
    stratum_of = [place[key] for key in keys]
    entries = [site.view.entries[name] for name in compress(board.headline.order, board.grid.settled)]
    return {
        "figures": board.grid.mix(stratum_of),
        # A few of each stratum's cases are enough to tell whether a mix has too few.
        "strata": [
            {"labels": dict(zip(MIX_DIMENSIONS, key, strict=True)), "cases": sorted(cases)[:MIN_CASES]}
            for key, cases in strata.items()
        ],
        # The most that each could still find, by stratum.
        "waiting": [
            {"name": site.view.entries[name].name, "possible": np.bincount(stratum_of, possible).tolist()}
            for name, possible in zip(board.headline.order, board.grid.possible, strict=True)
            if name in board.waiting
        ],
        "minCases": MIN_CASES,
        "entries": [
            {
                "name": entry.name,
                "address": addresses.entry(entry.id)[1:],
                "mark": entry.unranked or "",
            }
            for entry in entries
        ],
    }
