"""A board's table of outcomes on its open cases, with names in place of numbers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from needleboard.scoring.outcomes import OF_BUG, STATUSES, WHOLE_RUN
from needleboard.scoring.table import OutcomeTable

# As Python objects, all the rows of a large board would take hundreds of megabytes.
_ROWS_AT_A_TIME = 10_000


def run_outcomes(on_open: OutcomeTable, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """Rows with these columns. A cell is None where its value is unknown or belongs in another row."""
    values, shown = _values(on_open), _shown(on_open)
    for start in range(0, len(on_open.columns["entry"]), _ROWS_AT_A_TIME):
        some = slice(start, start + _ROWS_AT_A_TIME)
        empty = [None] * len(values["case"][some])
        cells = [_cells(values[name][some], shown[name][some]) if name in values else empty for name in names]
        yield from zip(*cells, strict=True)


def _cells(values: NDArray[Any], shown: NDArray[np.bool_]) -> list[Any]:
    cells = (values.astype(int) if values.dtype == bool else values).astype(object)
    cells[~shown] = None
    return list(cells)


def _values(table: OutcomeTable) -> dict[str, NDArray[Any]]:
    columns = table.columns
    bugs = [bug.id for target in table.targets for bug in target.bugs]
    case_of_bug = table.case_of.repeat([len(target.bugs) for target in table.targets])
    place = case_of_bug.searchsorted(columns["case"]) + columns["bug"]
    return columns | {
        "board": np.full(len(place), table.board.id, object),
        "submission": np.array([entry.id for entry in table.entries], object)[columns["entry"]],
        "case": np.array([case.id for case in table.cases], object)[columns["case"]],
        "bug": np.array([*bugs, None], object)[np.where(columns["bugs"], place, len(bugs))],
        "status": np.array(STATUSES, object)[columns["status"]],
        # Without what a preview only expects.
        table.track.task.success_verb: table.confirmed,
    }


def _shown(table: OutcomeTable) -> dict[str, NDArray[np.bool_]]:
    """By column, the rows in which it has a value."""
    columns = table.columns
    of_run = columns["bug"] == WHOLE_RUN
    shown = {name: ~of_run if name in OF_BUG else of_run for name in columns}
    shown |= {name: ~np.isnan(column) for name, column in columns.items() if column.dtype.kind == "f"}
    shown |= dict.fromkeys(("board", "submission", "case", "trial", "attempt", "bug"), np.ones_like(of_run))
    reported = of_run & ~table.outcomes_only[columns["entry"]]
    shown |= dict.fromkeys(("answered", "findings"), reported)
    # Until an entry is settled, only the matcher's guess says which of its findings are false.
    return shown | dict.fromkeys(("false", "alarm"), reported & table.settled[columns["entry"]])
