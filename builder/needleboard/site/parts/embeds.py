"""What `{{ board scan }}` and its like stand for in a Markdown page."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from markupsafe import Markup

from needleboard.formats.problems import quoted, suggest
from needleboard.public.model import Board
from needleboard.public.wording import UNKNOWN, count, rank
from needleboard.site import addresses
from needleboard.site.pages import board_charts, boards
from needleboard.site.writer import Pager, Site

from .lead import board_lead
from .measures import measures


class EmbedError(Exception):
    """A cause and its remedy."""


class _SetAsideError(Exception):
    """The entry or board is missing because of a bad bundle. One vendor must not be able to stop the site."""


class _Kind(NamedTuple):
    usage: str
    show: Callable[..., str]
    is_block: bool = False


def embed(site: Site, typed: str, *, alone: bool) -> tuple[str, bool]:
    """The HTML, and whether it takes the place of its paragraph."""
    words = typed.strip("{}").split()
    if not (words and typed.endswith("}}")):
        remedy = "write one like `{{ leader scan }}`, or put the braces in backticks to show them"
        raise EmbedError(f"{quoted(typed)} is not a whole embed", remedy)
    name, *arguments = words
    kind = _KINDS[_one_of(name, _KINDS, "something to embed")]
    most = len(kind.usage.split())
    if not most - kind.usage.count("[") <= len(arguments) <= most:
        raise EmbedError(
            f"{quoted(' '.join(words))} has the wrong number of words", f"write `{name} {kind.usage}`"
        )
    if kind.is_block and not alone:
        raise EmbedError(f"a {name} cannot stand within a line", "give it a paragraph of its own")
    try:
        return Markup.escape(kind.show(site, *arguments)), kind.is_block
    except _SetAsideError:
        return "not scored", False


def _one_of(name: str, known: Collection[str], what: str) -> str:
    if name not in known:
        raise EmbedError(f"{quoted(name)} is not {what}", suggest(name, known) if known else "remove it")
    return name


def _named_board(site: Site, name: str) -> Board:
    # A board such as `scan-hint-yes` exists only while it has an entry that is scored.
    of_conditions = name.startswith(tuple(f"{track}-" for track in site.view.benchmark.tracks))
    if name not in site.boards and of_conditions and site.view.not_scored:
        raise _SetAsideError
    return site.boards[_one_of(name, site.boards, "a board")]


def _part(site: Site, board: Board, **context: Any) -> Markup:
    # Not through `site.render`, which would start the page's ids again.
    template = site.templates.get_template("parts/embed.html")
    return Markup(template.render(boards.context(site, board) | context))


def _board(site: Site, name: str, rows: str = str(boards.ENTRIES_PER_PAGE)) -> str:
    board = _named_board(site, name)
    if not (rows.isdecimal() and len(rows) < 5 and int(rows)):
        raise EmbedError(f"{quoted(rows)} is not a number of rows", "give one from 1 to 9999")
    names = board.headline.order[: int(rows)]
    return _part(site, board, names=names, pager=Pager(addresses.board(name), 1, 1))


def _chart(site: Site, name: str, which: str) -> str:
    board = _named_board(site, name)
    return _part(
        site,
        board,
        chart=board_charts.chart(site, board, _one_of(which, board_charts.CHART_NAMES, "a chart")),
    )


def _leader(site: Site, name: str) -> str:
    lead = board_lead(_named_board(site, name))
    macros: Any = site.templates.get_template("parts/ui.html").module
    if lead.sureness == "waiting":
        return "not known yet"
    return Markup(macros.entries(lead.top)) if lead.top and lead.sureness != "nobody" else "nobody"


def _figure(site: Site, name: str, which: str | None = None) -> str:
    if name in site.view.not_scored:
        raise _SetAsideError
    entry = site.view.entries[_one_of(name, site.view.entries, "an entry")]
    board = site.boards[entry.board]
    offered = {measure.key: measure for measure in measures(board) if measure.key.islower()}
    which = _one_of(which or board.track.metric, [*offered, "rank"], "a figure of this entry")
    if not entry.settled:
        return "provisional"
    if which == "rank":
        return rank(board.headline.rank_ranges.get(name))
    standing = offered[which].source(board)
    shown = offered[which].read(standing.figures[name])
    if shown is None:
        return UNKNOWN
    notes = [
        shown.note,
        "" if standing is board.headline else "open cases",
        "withdrawn" if entry.submission.withdrawn else "",
    ]
    return f"{shown.text} ({', '.join(filter(None, notes))})" if any(notes) else shown.text


def _count(site: Site, what: str, name: str | None = None) -> str:
    if name is None:
        counts = {"cases": len(site.view.cases), "entries": len(site.view.entries)}
    else:
        board = _named_board(site, name)
        cases = sum(case.case.is_in(board.track_id, board.edition) for case in site.view.cases.values())
        counts = {"cases": cases, "entries": len(board.headline.order)}
    return count(counts[_one_of(what, counts, "something to count")])


_KINDS = {
    "board": _Kind("BOARD [ROWS]", _board, is_block=True),
    "chart": _Kind("BOARD CHART", _chart, is_block=True),
    "figure": _Kind("ENTRY [FIGURE]", _figure),
    "leader": _Kind("BOARD", _leader),
    "count": _Kind("cases|entries [BOARD]", _count),
}
