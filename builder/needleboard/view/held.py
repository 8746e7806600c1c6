"""What totals over held cases may be shown."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from needleboard.score.boards import BoardTally
from needleboard.score.breakdowns import Cell, cases_with, cell
from needleboard.score.tally import Flags, Tally

MIN_HELD = 5
MERGED = "all others"


def why_withheld(board: BoardTally, boards: list[BoardTally]) -> str | None:
    """Why a board's held totals would tell of single cases, if they would."""
    if not board.held.cases:
        return None
    if cases_with(board.held, np.ones(len(board.held.targets), np.bool_)) < MIN_HELD:
        return (
            f"Fewer than {MIN_HELD} held cases with bugs count here, so their totals could give answers away."
        )
    # Two boards' numbers of bugs can be subtracted. The older or earlier board keeps its figures.
    own = _case_ids(board)
    published = sorted((other for other in boards if other.held.entries), key=lambda other: other.edition)
    for other in published:
        if other is board:
            break
        if 0 < len(own ^ _case_ids(other)) < MIN_HELD and not why_withheld(other, []):
            return (
                f"Its held cases differ from another board's by fewer than {MIN_HELD}, "
                "so the two totals could give answers away."
            )
    return None


def share_held_cases(boards: list[BoardTally]) -> bool:
    """Whether all boards hold the same cases. If not, cells of a public label could be subtracted."""
    sets = [_case_ids(board) for board in boards if board.held.cases and board.held.entries]
    return all(first == second for first, second in combinations(sets, 2))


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
