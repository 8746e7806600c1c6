"""A board's outcomes as arrays, by entry and case. Every figure is a function of these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from needleboard.formats.benchmark import Track
from needleboard.formats.bundle import Bundle
from needleboard.formats.revision import Bar
from needleboard.formats.tasks import Task
from needleboard.matching.arrays import Flags, Floats, Ints
from needleboard.matching.cases import Judgements, trials_of
from needleboard.matching.model import JudgedCase
from needleboard.matching.sample import reviewed, unmatched_by_entry
from needleboard.store.project import Project

from .boards import BoardKey, boards_of
from .counts import STATUSES, count_runs
from .targets import Labeller, Target

# These cover held cases that do not count as well: a vendor knows its own results,
# so a sum over the others would show it which those are.
_OF_EVERY_CASE = {"ran", "cost", "cost_unknown", "reports", *STATUSES}
_OF_EVERY_CASE |= {"seconds", "seconds_squared", "timed"}


@dataclass(frozen=True, kw_only=True)
class Tally:
    """E entries, C cases and U targets. Counts are of the first attempt, averaged over trials."""

    board: BoardKey
    track: Track
    entries: list[Bundle]
    trials: Ints
    attempts: Ints
    outcomes_only: Flags
    # [E]: nothing is pending that could change the entry's ranked figure, open or held.
    settled: Flags
    # [E]: why it takes no rank whatever its figures.
    barred: list[Bar | None]
    cases: list[JudgedCase]
    is_held: Flags
    # [C]: held or, once all of an edition's are retired, held when its entries ran.
    was_held: Flags
    # [C]: False for a held case that was handed out but counts for nobody.
    counts: Flags
    targets: list[Target]
    # [U]: each target's case.
    case_of: Ints
    # Name to [E,C].
    columns: dict[str, Floats]
    # Whether this is for a vendor's preview, where `hits` includes what the matcher expects.
    preview: bool
    # [E,U]: the share of trials that surely succeeded, that are scored so, and that still may.
    confirmed: Floats
    hits: Floats
    possible: Floats
    # Per entry, [trials,U]: the first attempt on which each trial succeeded, or 0.
    first_success: list[Ints]

    def __getitem__(self, column: str) -> Floats:
        return self.columns[column]

    @cached_property
    def open(self) -> "Tally":
        return self.subset(~self.is_held)

    @cached_property
    def held(self) -> "Tally":
        """Where it has cases, they alone decide the rank."""
        return self.subset(self.was_held)

    @cached_property
    def ranked(self) -> Flags:
        out = [
            entry.submission.withdrawn or bar for entry, bar in zip(self.entries, self.barred, strict=True)
        ]
        return self.settled & ~np.array(list(map(bool, out)), np.bool_)

    @property
    def sizes(self) -> Floats:
        """[E,C]: the targets in each case."""
        sizes = np.bincount(self.case_of, minlength=len(self.cases))
        return np.tile(sizes.astype(float), (len(self.entries), 1))

    def by_case(self, per_target: Floats, chosen: Flags | None = None) -> Floats:
        """Sum [N,U] to [N,C], over all targets or the chosen ones."""
        keep = slice(None) if chosen is None else chosen
        width = len(self.cases)
        cells = np.arange(len(per_target))[:, None] * width + self.case_of[keep]
        sums = np.bincount(cells.ravel(), per_target[:, keep].ravel(), len(per_target) * width)
        return sums.reshape(len(per_target), width).astype(float)

    def subset(self, keep: Sequence[bool] | Flags) -> "Tally":
        """The same entries on some of the cases."""
        cases = np.asarray(keep, np.bool_)
        targets = cases[self.case_of]
        return replace(
            self,
            cases=list(compress(self.cases, cases)),
            is_held=self.is_held[cases],
            was_held=self.was_held[cases],
            counts=self.counts[cases],
            targets=list(compress(self.targets, targets)),
            case_of=(np.cumsum(cases) - 1)[self.case_of[targets]],
            columns={name: column[:, cases] for name, column in self.columns.items()},
            confirmed=self.confirmed[:, targets],
            hits=self.hits[:, targets],
            possible=self.possible[:, targets],
            first_success=[layers[:, targets] for layers in self.first_success],
        )


def tally_boards(project: Project, judgements: Judgements, preview: bool = False) -> list[Tally]:
    return [_tally(project, judgements, board, entries, preview) for board, entries in boards_of(project)]


def _tally(
    project: Project, judgements: Judgements, board: BoardKey, entries: list[Bundle], preview: bool
) -> Tally:
    targets_of = Labeller(project).targets
    track = project.track(board.track, board.edition)
    cases = [
        case
        for name, case in judgements[board.track].items()
        if project.cases[name].edition <= board.edition and (project.cases[name].held or not case.set_aside)
    ]
    rows = {bundle.id: row for row, bundle in enumerate(entries)}
    trials = np.array([trials_of(bundle) for bundle in entries], np.int64)
    counts = np.array([not case.set_aside for case in cases], np.bool_)
    by_case = [
        [] if case.set_aside else targets_of(board.track, case.id, case.bugs.values()) for case in cases
    ]
    columns = {name: sums / trials[:, None] for name, sums in count_runs(track.task, cases, rows).items()}
    columns |= _reviewed_findings(cases, rows, columns)
    columns["bugs"] = np.outer(
        np.ones(len(entries)), [len(project.truth[case.id].counting_bugs) for case in cases]
    )
    # On a fix board the clean cases are set aside too, and false findings rank nothing.
    unmasked = _OF_EVERY_CASE | ({"false"} if track.task.takes_patches else set())
    columns = {name: sums if name in unmasked else sums * counts for name, sums in columns.items()}
    deciding = _deciding_cases(project, board)
    successes = _successes(track.task, cases, by_case, rows, trials)
    return Tally(
        board=board,
        track=track,
        entries=entries,
        trials=trials,
        attempts=np.array([max((row.attempt for row in entry.rows), default=1) for entry in entries], int),
        outcomes_only=np.array([project.record(entry.id).outcomes_only for entry in entries], np.bool_),
        settled=columns["open_questions"].sum(axis=1) == 0,
        barred=[_bar(project, entry, bool(deciding)) for entry in entries],
        cases=cases,
        is_held=np.array([project.cases[case.id].held for case in cases], np.bool_),
        was_held=np.array([case.id in deciding for case in cases], np.bool_),
        counts=counts,
        targets=[target for targets in by_case for target in targets],
        case_of=np.repeat(np.arange(len(cases)), np.array([len(targets) for targets in by_case], int)),
        columns=columns,
        confirmed=successes.confirmed / trials[:, None],
        preview=preview,
        hits=(successes.estimated if preview else successes.confirmed) / trials[:, None],
        possible=successes.possible / trials[:, None],
        first_success=successes.first_attempt,
    )


def _deciding_cases(project: Project, board: BoardKey) -> set[str]:
    """Open truth could always be copied, so retiring every held case does not hand it the ranking."""
    held = {name for name, case in project.cases_of(board.track, board.edition).items() if case.held}
    closed = project.closing(board.track, board.edition)
    return held or set(closed.cases if closed else ())


def _bar(project: Project, entry: Bundle, ranks_by_held: bool) -> Bar | None:
    if project.is_late(entry):
        return "entered late"
    return "saw the truth" if ranks_by_held and entry.submission.truth_access else None


class _Successes(NamedTuple):
    # [E,U]: numbers of trials.
    confirmed: Floats
    estimated: Floats
    possible: Floats
    first_attempt: list[Ints]


def _successes(
    task: Task, cases: list[JudgedCase], by_case: list[list[Target]], rows: dict[str, int], trials: Ints
) -> _Successes:
    width, start = sum(map(len, by_case)), 0
    confirmed, estimated, possible = np.zeros((3, len(rows), width))
    first_attempt = [np.zeros((count, width), np.int64) for count in trials]
    for case, targets in zip(cases, by_case, strict=True):
        columns = {target.bugs[0].id: column for column, target in enumerate(targets, start)}
        start += len(targets)
        # Backwards, so that the earliest attempt is written last.
        for run in reversed(case.runs):
            if (row := rows.get(run.bundle.id)) is None:
                continue
            sure, expected, may_succeed = task.progress(run)
            for bug in columns.keys() & may_succeed:
                if bug in sure:
                    first_attempt[row][run.trial - 1, columns[bug]] = run.attempt
                if run.attempt == 1:
                    confirmed[row, columns[bug]] += bug in sure
                    estimated[row, columns[bug]] += bug in expected
                    possible[row, columns[bug]] += 1
    return _Successes(confirmed, estimated, possible, first_attempt)


def _reviewed_findings(
    cases: list[JudgedCase], rows: dict[str, int], columns: dict[str, Floats]
) -> dict[str, Floats]:
    """Real and readable findings per case, with each sampled one standing for its share of the unread."""
    real, readable, sampled = np.zeros((3, len(rows), len(cases)))
    if any(finding.triage for case in cases for finding in case.findings.values()):
        positions = {case.id: number for number, case in enumerate(cases)}
        for name, unmatched in unmatched_by_entry(cases).items():
            if (row := rows.get(name)) is None or not (sample := reviewed(unmatched)):
                continue
            false = columns["false"][row]
            # One real finding per found bug, so that repeating it gains nothing.
            real[row] = readable[row] = np.minimum(columns["found"][row], columns["reports"][row] - false)
            weight = false @ [not case.set_aside for case in cases] / len(sample)
            for case, finding in sample:
                cell = row, positions[case]
                real[cell] += weight * (finding.triage_label == "new-bug")
                readable[cell] += weight * (finding.triage_label != "repeat")
                sampled[cell] += 1
    return {"real": real, "readable": readable, "sampled": sampled}
