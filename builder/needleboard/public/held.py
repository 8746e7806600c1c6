"""What totals over held cases may be shown."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from needleboard.formats.benchmark import Benchmark
from needleboard.scoring.breakdowns import Cell, cases_with, cell, groups
from needleboard.scoring.tally import Tally

MIN_HELD = 5
MERGED = "all others"


def why_withheld(board: Tally, boards: list[Tally]) -> str | None:
    """Why a board's held totals would tell of single cases, if they would."""
    if not board.held.cases:
        return None
    if len(_counted(board.held)) < MIN_HELD:
        return (
            f"Fewer than {MIN_HELD} held cases with bugs count here, so their totals could give answers away."
        )
    for other, differing in _earlier(board, boards):
        if len(differing & (_counted(board.held) | _counted(other))) < MIN_HELD:
            return (
                f"Its held cases differ from another board's by fewer than {MIN_HELD} with bugs, "
                "so the two totals could give answers away."
            )
    return None


def _cells_subtract(board: Tally, boards: list[Tally], dimension: str) -> bool:
    """Whether a cell of this board, less the same cell of an earlier one, would be of a few cases."""
    for other, differing in _earlier(board, boards):
        targets = (target for target in (*board.held.targets, *other.targets) if target.case in differing)
        labelled = {(target.labels[dimension], target.case) for target in targets}
        if any(cases < MIN_HELD for cases in Counter(label for label, _ in labelled).values()):
            return True
    return False


def _earlier(board: Tally, boards: list[Tally]) -> Iterator[tuple[Tally, set[str]]]:
    """The boards that keep their figures and overlap this one, each with the held cases that differ."""
    ours = _case_ids(board)
    for other in sorted(boards, key=lambda tally: tally.board.edition):
        if other is board:
            return
        theirs = _case_ids(other)
        if other.held.entries and len(_counted(other.held)) >= MIN_HELD and ours & theirs and ours != theirs:
            yield other.held, ours ^ theirs


def _counted(tally: Tally) -> set[str]:
    return {target.case for target in tally.targets}


def held_cells(board: Tally, boards: list[Tally], dimension: str, benchmark: Benchmark) -> list[Cell]:
    """Cells of at least five cases that add up to the total, so that subtraction gives nothing new."""
    if _cells_subtract(board, boards, dimension):
        return []
    tally = board.held
    labelled = groups(tally, dimension, benchmark)
    kept = {label: chosen for label, chosen in labelled.items() if cases_with(tally, chosen) >= MIN_HELD}
    rest = np.ones(len(tally.targets), np.bool_)
    for chosen in kept.values():
        rest &= ~chosen
    if kept and 0 < cases_with(tally, rest) < MIN_HELD:
        rest |= kept.pop(min(kept, key=lambda label: (kept[label].sum(), label)))
    cells = [cell(tally, label, chosen) for label, chosen in kept.items()]
    if cells and rest.any():
        cells.append(replace(cell(tally, MERGED, rest), merged=True))
    # One cell would say that every held case has this label, and that none is clean if the counts agree.
    return cells if len(cells) > 1 else []


def _case_ids(board: Tally) -> set[str]:
    return {case.id for case in board.held.cases}
