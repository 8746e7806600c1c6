"""What counts for and against an entry on open cases: its misses, false findings and lone successes."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from needleboard.public.model import Board, Entry, EntryResults, PublicFinding
from needleboard.public.wording import success_verb
from needleboard.site import addresses
from needleboard.site.parts import outcomes
from needleboard.site.parts.outcomes import TargetRow
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

from .case_runs import finding_weight

# Of a long list of false findings, most rows are only a link and a count.
_ROWS_PER_PAGE = {"missed": 250, "false": 1000, "alone": 250}
# How many characters of false findings a board's lists repeat from the case pages, and the least for one
# entry. Most of a site is such findings, so to repeat them all would make a large one half as big again.
_BOARD_WEIGHT, _LEAST_SHARE = 3_000_000, 100_000


class FalseRow(NamedTuple):
    """An entry's false findings on one case."""

    case: str
    address: str
    total: int
    # By trial, those that the list quotes.
    quoted: dict[int, list[PublicFinding]]


class EntryList(NamedTuple):
    """One of an entry's lists."""

    rows: Sequence[TargetRow | FalseRow]
    # How many bugs or findings are in the rows.
    size: int
    # How many trials the entry ran.
    trials: int


def of_board(site: Site, board: Board, names: Sequence[str]) -> Iterator[dict[str, EntryList]]:
    """For each of these entries, its lists by the last part of their addresses."""
    targets = outcomes.targets(site.view, board)
    easiest = outcomes.easiest_first(targets)
    share = max(_BOARD_WEIGHT // (len(board.headline.order) or 1), _LEAST_SHARE)
    assert board.entry_results
    for name in names:
        results = board.entry_results(name)
        missed = [TargetRow(targets[at], results.missed[at]) for at in easiest if at in results.missed]
        alone = outcomes.alone(board, targets, name)
        false = list(_false_rows(results, share))
        yield {
            "missed": EntryList(missed, len(missed), results.trials),
            "false": EntryList(false, sum(results.false_totals.values()), results.trials),
            "alone": EntryList(alone, len(alone), results.trials),
        }


def _false_rows(results: EntryResults, room: int) -> Iterator[FalseRow]:
    """The cases with the most first. Their findings are quoted until `room` characters are used up."""
    for case, total in sorted(results.false_totals.items(), key=itemgetter(1), reverse=True):
        quoted: dict[int, list[PublicFinding]] = {}
        for trial, sent in sorted(results.false_findings(case).items()) if room > 0 else ():
            if fitting := [one for one in sent if (room := room - finding_weight(one)) >= 0]:
                quoted[trial] = fitting
        yield FalseRow(case, addresses.case(case), total, quoted)


def write(site: Site, board: Board, entry: Entry, lists: dict[str, EntryList]) -> None:
    """Pages for each list that is not empty."""
    titles = {
        "missed": f"What {entry.name} missed",
        "false": f"False findings of {entry.name}",
        "alone": f"What {entry.name} alone {success_verb(board)}",
    }
    context: dict[str, Any] = {"board": board, "entry": entry, "lists": lists}
    for kind, listed in lists.items():
        parts = chunks(listed.rows, _ROWS_PER_PAGE[kind]) if listed.size else []
        for pager, rows in paged(f"{addresses.entry(entry.id)}{kind}/", parts):
            site.page(pager, "entry_list.html", titles[kind], kind=kind, rows=rows, **context)
