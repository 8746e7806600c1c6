"""What a vendor can learn from: an entry's misses, false findings and lone successes on open cases."""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from markupsafe import Markup

from needleboard.formats.bundle import Finding
from needleboard.public.model import Board, Entry, FalseFindings
from needleboard.public.wording import success_verb
from needleboard.site import addresses
from needleboard.site.parts import outcomes
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

# Most cases with false findings take only a link and a count.
_ROWS_PER_PAGE = {"missed": 250, "false": 1000, "alone": 250}
# The case pages have every finding in full. These bound what an entry's list repeats of them.
_QUOTED = 200
_QUOTED_PER_CASE = 10


class Quoted(NamedTuple):
    """A case, how many false findings an entry has on it, and those of them that its list quotes."""

    case: str
    total: int
    findings: list[tuple[Finding, str | None]]


class EntryList(NamedTuple):
    """One of an entry's lists, or a page of it."""

    entry: str
    # Bugs or findings, in the whole list.
    size: int
    # As HTML whose link has an empty fragment. Entries share rows, so each is rendered once.
    rows: Sequence[str]
    # Of false findings: the cases that come before the rows, and how many cases the whole list has.
    quoted: Sequence[Quoted] = ()
    cases: int = 0

    def html(self, most: int | None = None) -> Markup:
        # Submitted text never matches: its quotes are escaped.
        return Markup("".join(self.rows[:most]).replace('/#"', f'/#{self.entry}"'))


def of_board(site: Site, board: Board, names: Sequence[str]) -> Iterator[dict[str, EntryList]]:
    """For each of these entries, its lists by the last part of their addresses."""
    macros: Any = site.templates.get_template("parts/entry_lists.html").module
    target_row, case_row = macros.target_row, cache(macros.case_row)
    targets = outcomes.targets(site.view, board)
    rows = {target.name: target_row(target, board) for target in targets}
    easiest = outcomes.easiest_first(targets)
    assert board.false_findings
    for name in names:
        number = board.headline.order.index(name)
        possible = board.grid.possible[number].tolist()
        missed = [rows[targets[column].name] for column in easiest if not possible[column]]
        alone = [rows[target.name] for target in outcomes.alone(board, targets, number)]
        of_entry = board.false_findings(name)
        false = sorted(of_entry.totals.items(), key=itemgetter(1), reverse=True)
        quoted = list(_quoted(of_entry, false))
        counted = [case_row(case, total) for case, total in false[len(quoted) :]]
        yield {
            "missed": EntryList(name, len(missed), missed),
            "false": EntryList(name, sum(of_entry.totals.values()), counted, quoted, len(false)),
            "alone": EntryList(name, len(alone), alone),
        }


def _quoted(of_entry: FalseFindings, totals: list[tuple[str, int]]) -> Iterator[Quoted]:
    room = _QUOTED
    for case, total in totals:
        if (room := room - min(total, _QUOTED_PER_CASE)) < 0:
            return
        yield Quoted(case, total, of_entry.as_written(case)[:_QUOTED_PER_CASE])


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
            shown = listed._replace(rows=rows, quoted=listed.quoted if pager.number == 1 else ())
            site.page(pager, "entry_list.html", titles[kind], kind=kind, listed=shown, **context)
