"""What totals over held cases may be shown."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from needleboard.formats.limits import MIN_HELD
from needleboard.formats.revision import CaseState
from needleboard.scoring.breakdowns import Cell, cases_with, cell, groups
from needleboard.scoring.table import OutcomeTable
from needleboard.scoring.targets import DATE_FIXED, Labeller, Target
from needleboard.store.held.overlaps import too_close
from needleboard.store.project import Project

from .rounding import rounded_rates

MERGED = "all others"


@dataclass(frozen=True)
class Secrecy:
    """Decides which breakdowns of a project's held cases may be shown."""

    project: Project
    editions: list[OutcomeTable]
    # The held cases at each revision, oldest first.
    history: list[dict[str, CaseState]]
    # The held cases that public files give away.
    exposed: set[str]
    # False before the first revision. Nothing then records a correction, so no held breakdown is shown.
    corrections_are_recorded: bool
    # False until a revision has the bugs' dates, which those of earlier releases lack.
    dates_are_recorded: bool

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self.project)

    def cells(self, board: OutcomeTable, dimension: str) -> list[Cell]:
        """A breakdown of the held cases, or none if it could tell of a few of them.

        Each cell has at least five cases. Smaller ones are merged and not left out, since a reader could
        subtract the others from the total. An earlier board's cells can be subtracted too.
        """
        if dimension == DATE_FIXED and not self.dates_are_recorded:
            return []
        for other in _earlier(board, self.editions):
            differing = _case_ids(board.held) ^ _case_ids(other)
            targets = (target for target in (*board.held.targets, *other.targets) if target.case in differing)
            if _has_small_cell(targets, dimension):
                return []
        table = board.held
        labelled = groups(table, dimension, self.project.benchmark)
        kept = {label: chosen for label, chosen in labelled.items() if cases_with(table, chosen) >= MIN_HELD}
        rest = np.ones(len(table.targets), np.bool_)
        for chosen in kept.values():
            rest &= ~chosen
        if kept and 0 < cases_with(table, rest) < MIN_HELD:
            rest |= kept.pop(min(kept, key=lambda label: (kept[label].sum(), label)))
        cells = [cell(table, label, chosen) for label, chosen in kept.items()]
        if cells and rest.any():
            cells.append(replace(cell(table, MERGED, rest), merged=True))
        cells = [as_held(one) for one in cells]
        # A single cell would give away the label of every held bug.
        return cells if len(cells) > 1 else []

    def shows_a_correction(self, board: OutcomeTable, dimension: str) -> bool:
        """Whether this breakdown would point at the few held cases whose truth was corrected.

        If one `security` bug was corrected, a reader who kept the old page sees only that cell move, and
        so learns the bug's category and who found it. Every version that was ever shown is checked.
        """
        held = _case_ids(board) & board.held_ids
        shown: list[dict[str, CaseState]] = []
        tells = not self.corrections_are_recorded
        for now in self.history:
            corrected = (self._corrected(board, held, then, now) for then in shown)
            if not (tells := any(_has_small_cell(targets, dimension) for targets in corrected)):
                shown.append(now)
        return tells

    def _corrected(
        self, board: OutcomeTable, held: set[str], then: dict[str, CaseState], now: dict[str, CaseState]
    ) -> Iterator[Target]:
        for name in held & then.keys() & now.keys():
            versions = [
                (state.truth.bugs, bool(state.truth.excluded), state.basis)
                for state in (then[name], now[name])
            ]
            for bugs, _, _ in versions if versions[0] != versions[1] else ():
                yield from self._labeller.targets(board.board.track, name, bugs)


def as_held(exact: Cell) -> Cell:
    """A provisional entry is shown as able to reach every target.

    Its true bound would tell its vendor how many bugs are in the cases on which it reported something.
    """
    return replace(
        exact, rates=rounded_rates(exact.rates), possible=dict.fromkeys(exact.possible, exact.targets)
    )


def _has_small_cell(targets: Iterable[Target], dimension: str) -> bool:
    labelled = {(target.labels[dimension], target.case) for target in targets}
    return any(cases < MIN_HELD for cases in Counter(label for label, _ in labelled).values())


def why_withheld(board: OutcomeTable, editions: list[OutcomeTable]) -> str | None:
    """Why a board's held totals would tell of single cases, if they would.

    It depends on the cases alone, so that no vendor can get a board withheld by what it submits.
    """
    if not _case_ids(board) & board.held_ids:
        return None
    if len(_counted(board.held)) < MIN_HELD:
        return (
            f"Fewer than {MIN_HELD} held cases with bugs count here, so their totals could give answers away."
        )
    for other in _earlier(board, editions):
        if too_close(_case_ids(board.held), _case_ids(other), _counted(board.held) | _counted(other)):
            return (
                f"Its held cases differ from another board's by fewer than {MIN_HELD} with bugs, "
                "so the two totals could give answers away."
            )
    return None


def _earlier(board: OutcomeTable, editions: list[OutcomeTable]) -> Iterator[OutcomeTable]:
    """The earlier editions that share held cases with this board. The later of two is withheld."""
    for other in editions:
        if (other.board.track, other.board.edition) == (board.board.track, board.board.edition):
            return
        if len(_counted(other)) >= MIN_HELD and _case_ids(board.held) & _case_ids(other):
            yield other


def _counted(table: OutcomeTable) -> set[str]:
    return {target.case for target in table.targets}


def _case_ids(table: OutcomeTable) -> set[str]:
    return {case.id for case in table.cases}
