"""What a vendor can learn from: an entry's misses, false findings and lone successes on open cases."""

from typing import Any, NamedTuple

from needleboard.formats.bundle import Finding
from needleboard.public.model import Board, Entry, FalseFindings
from needleboard.public.wording import success_verb
from needleboard.site import addresses
from needleboard.site.outcomes import TargetLink
from needleboard.site.writer import Site, chunks, paged

_ROWS_PER_PAGE = 100
# The case pages have every finding in full. These bound what an entry's list repeats of them.
QUOTED = 300
_QUOTED_PER_CASE = 10


class FalseRow(NamedTuple):
    """A case, how many false findings an entry has on it, and those of them that the list quotes."""

    case: str
    address: str
    total: int
    quoted: list[tuple[Finding, str | None]]


class EntryLists(NamedTuple):
    """The fields are also the last parts of the lists' addresses."""

    missed: list[TargetLink]
    false: list[FalseRow]
    alone: list[TargetLink]


def false_rows(by_case: list[FalseFindings]) -> list[FalseRow]:
    """The cases with the most first."""
    rows, room = [], QUOTED
    for case, findings in sorted(by_case, key=lambda on_case: -len(on_case.findings)):
        quoted = findings[: min(room, _QUOTED_PER_CASE)]
        room -= len(quoted)
        rows.append(FalseRow(case, addresses.case(case), len(findings), quoted))
    return rows


def write(site: Site, board: Board, entry: Entry, lists: EntryLists) -> None:
    """Pages for each list that is not empty."""
    titles = {
        "missed": f"What {entry.name} missed",
        "false": f"False findings of {entry.name}",
        "alone": f"What {entry.name} alone {success_verb(board)}",
    }
    context: dict[str, Any] = {"board": board, "entry": entry, "lists": lists}
    for kind, listed in lists._asdict().items():
        if listed:
            for pager, rows in paged(f"{addresses.entry(entry.id)}{kind}/", chunks(listed, _ROWS_PER_PAGE)):
                site.page(pager, "entry_list.html", titles[kind], kind=kind, rows=rows, **context)
