"""How old a board's bugs are, and the scores on those that a model cannot have seen fixed."""

from dataclasses import replace
from datetime import date

import numpy as np

from needleboard.formats.bundle import Bundle

from .breakdowns import Cell, cell
from .table import OutcomeTable
from .targets import DATE_FIXED, UNLABELLED, quarter


def mostly_fixed_by(table: OutcomeTable) -> date | None:
    """The first day of the month by whose end more than half of the targets had a public fix, if known."""
    days = sorted(day for target in table.targets if (day := target.fixed_on))
    half = len(table.targets) // 2
    return days[half].replace(day=1) if len(days) > half else None


def unseen_cells(table: OutcomeTable, by_quarter: list[Cell]) -> list[Cell]:
    """For each knowledge cutoff, a cell of the bugs that were fixed later, with the entries it is fair to.

    Each cell joins some of `by_quarter`, so on held cases it gives no total that those do not.
    """
    quarters = [one.label for one in by_quarter if not one.merged and one.label != UNLABELLED]
    cells: list[Cell] = []
    for place, first in enumerate(quarters):
        fair = {entry.id for entry in table.entries if _learnt_nothing_from(entry, first)}
        # With no further entry, the cell would only have fewer bugs than the one before it.
        if len(fair) > (len(cells[-1].successes) if cells else 0):
            chosen = np.array([target.labels[DATE_FIXED] in quarters[place:] for target in table.targets])
            cells.append(cell(table, f"From {first}", chosen, among=fair))
    return [replace(joined, merged=True) for joined in cells]


def _learnt_nothing_from(entry: Bundle, period: str) -> bool:
    cutoff = entry.submission.knowledge_cutoff
    return cutoff is not None and quarter(cutoff) < period
