"""A page and a badge per entry."""

from collections.abc import Sequence
from typing import NamedTuple

from needleboard.formats.revision import Erratum, FrozenBoard, FrozenEntry
from needleboard.formats.verdict import STAGES
from needleboard.public.model import Board
from needleboard.site import addresses
from needleboard.site.parts import badges
from needleboard.site.parts.citations import citation_of
from needleboard.site.parts.measures import known, measures
from needleboard.site.writer import Site

from . import entry_lists

# The most rows that an entry's page shows of each of its lists, and of its history.
LISTED = 10
_HISTORY = 30


class Past(NamedTuple):
    """An entry in one revision."""

    revision: Erratum
    board: FrozenBoard
    entry: FrozenEntry


def write(site: Site, board: Board, names: Sequence[str]) -> None:
    view = site.view
    citation = citation_of(view)
    history = _history(view.revisions)
    all_measures, standings = measures(board), board.standings
    label_pages = {
        name: site.label_pages(board, name) for standing in standings for name in standing.breakdowns
    }
    for name, lists in zip(names, entry_lists.of_board(site, board, names), strict=True):
        entry = view.entries[name]
        submission, figures = entry.submission, [standing.figures[name] for standing in standings]
        entry_lists.write(site, board, entry, lists)
        site.page(
            addresses.entry(name),
            "entry.html",
            f"{entry.name} on {board.title}",
            search=" · ".join(filter(None, [f"Entry {name}", submission.version, submission.model])),
            entry=entry,
            board=board,
            standings=standings,
            measures=known(all_measures, figures),
            funnel=[stage for stage in STAGES if stage in figures[0].rates],
            label_pages=label_pages,
            lists=lists,
            badge=badges.snippets(site, entry),
            LISTED=LISTED,
            history=history.get(name, [])[:_HISTORY],
            citation=citation,
        )
        site.file(addresses.badge(name), badges.badge(site, board, entry))
        for path, log in entry.logs.items():
            site.text(addresses.log(name, path), log)


def _history(revisions: list[Erratum]) -> dict[str, list[Past]]:
    """Newest first, without the updates that left an entry as it was."""
    history: dict[str, list[Past]] = {}
    for revision in revisions:
        for board in revision.boards:
            for entry in board.entries:
                past = history.setdefault(entry.submission, [])
                if not (revision.kind == "update" and past and past[0].entry == entry):
                    past.insert(0, Past(revision, board, entry))
    return history
