"""What totals over held cases may be shown."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from needleboard.matching.arrays import Flags
from needleboard.scoring.breakdowns import Cell, cases_with, cell
from needleboard.scoring.tally import BoardTally, Tally, Target

MIN_HELD = 5
MERGED = "all others"


def why_withheld(board: BoardTally, boards: list[BoardTally]) -> str | None:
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


def cells_subtract(board: BoardTally, boards: list[BoardTally], label: Callable[[Target], str]) -> bool:
    """Whether a cell of this board, less the same cell of an earlier one, would be of a few cases."""
    for other, differing in _earlier(board, boards):
        labelled = {
            (label(one), one.case) for one in (*board.held.targets, *other.targets) if one.case in differing
        }
        if any(cases < MIN_HELD for cases in Counter(name for name, _ in labelled).values()):
            return True
    return False


def _earlier(board: BoardTally, boards: list[BoardTally]) -> Iterator[tuple[Tally, set[str]]]:
    """The boards that keep their figures and overlap this one, each with the held cases that differ."""
    own = _case_ids(board)
    for other in sorted(boards, key=lambda one: one.edition):
        if other is board:
            return
        theirs = _case_ids(other)
        if other.held.entries and len(_counted(other.held)) >= MIN_HELD and own & theirs and own != theirs:
            yield other.held, own ^ theirs


def _counted(tally: Tally) -> set[str]:
    return {target.case for target in tally.targets}


def held_cells(tally: Tally, groups: dict[str, Flags], ranked: Flags) -> list[Cell]:
    """Cells of at least five cases that add up to the total, so that subtraction gives nothing new."""
    kept = {label: chosen for label, chosen in groups.items() if cases_with(tally, chosen) >= MIN_HELD}
    rest = np.ones(len(tally.targets), np.bool_)
    for chosen in kept.values():
        rest &= ~chosen
    if kept and 0 < cases_with(tally, rest) < MIN_HELD:
        rest |= kept.pop(min(kept, key=lambda label: (kept[label].sum(), label)))
    cells = [cell(tally, label, chosen, ranked) for label, chosen in kept.items()]
    if cells and rest.any():
        cells.append(replace(cell(tally, MERGED, rest, ranked), merged=True))
    # One cell would say that every held case has this label, and that none is clean if the counts agree.
    return cells if len(cells) > 1 else []


def _case_ids(board: BoardTally) -> set[str]:
    return {case.id for case in board.held.cases}
