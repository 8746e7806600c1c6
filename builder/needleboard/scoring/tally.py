"""A board's outcomes as arrays, by entry and case. Every figure is a function of these."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from needleboard.formats.benchmark import Track
from needleboard.formats.bundle import Bundle
from needleboard.formats.revision import Bar
from needleboard.formats.verdict import finding_name
from needleboard.matching.arrays import Flags, Floats, Ints
from needleboard.matching.sample import Unmatched, reviewed
from needleboard.store.entries.arrivals import is_late
from needleboard.store.project import Project

from .boards import BoardKey, boards_of
from .case_counts import RULED, RUNS, SUCCESSES, UNMATCHED, CaseCounts
from .counting import Counts
from .run_counts import OF_RULED_RUNS, STATUSES, RunCounts
from .tables import Table, stacked
from .targets import Labeller, Target

# These cover held cases that do not count as well: a vendor knows its own results,
# so a sum over the others would show it which those are.
_OF_EVERY_CASE = {"ran", "cost", "cost_unknown", "reports", *STATUSES}
_OF_EVERY_CASE |= {"seconds", "seconds_squared", "timed"}
_MAY_BE_ZERO = {*RunCounts._fields, *STATUSES, *OF_RULED_RUNS, "real", "readable", "sampled"}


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
    cases: list[CaseCounts]
    is_held: Flags
    # [C]: held or, once all of an edition's are retired, held when its entries ran.
    was_held: Flags
    # [C]: False for a held case that was handed out but counts for nobody.
    is_counted: Flags
    targets: list[Target]
    # [U]: each target's case.
    case_of: Ints
    # Name to [E,C]. Those that are zero throughout are left out.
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
        if column in self.columns or column not in _MAY_BE_ZERO:
            return self.columns[column]
        return np.zeros((len(self.entries), len(self.cases)))

    @cached_property
    def open(self) -> "Tally":
        return self.subset(~self.is_held)

    @cached_property
    def held(self) -> "Tally":
        """Where it has cases, they alone decide the rank."""
        return self.subset(self.was_held)

    @cached_property
    def may_rank(self) -> Flags:
        """[E]: neither withdrawn nor barred."""
        out = [
            entry.submission.withdrawn or bar for entry, bar in zip(self.entries, self.barred, strict=True)
        ]
        return ~np.array(list(map(bool, out)), np.bool_)

    @cached_property
    def ranked(self) -> Flags:
        return self.settled & self.may_rank

    @property
    def sizes(self) -> Floats:
        """[E,C]: the targets in each case."""
        sizes = np.bincount(self.case_of, minlength=len(self.cases))
        return np.tile(sizes.astype(float), (len(self.entries), 1))

    def stacked(self, table_of: Callable[[CaseCounts], Table], of: np.dtype[Any]) -> tuple[Ints, Ints, Table]:
        """One of each case's tables as one: each row's entry, its case, and the rows."""
        return _stacked(self.entries, self.cases, table_of, of)

    def unmatched(self) -> Iterator[tuple[Ints, Table]]:
        """For each entry, its first attempts' findings that match no bug: their cases, and the rows."""
        entries, cases, rows = self.stacked(attrgetter("unmatched"), UNMATCHED)
        order = entries.argsort(kind="stable")
        for start, end in pairwise(entries[order].searchsorted(np.arange(len(self.entries) + 1))):
            yield cases[order[start:end]], rows[order[start:end]]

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
        if cases.all():
            return self
        targets = cases[self.case_of]
        return replace(
            self,
            cases=list(compress(self.cases, cases)),
            is_held=self.is_held[cases],
            was_held=self.was_held[cases],
            is_counted=self.is_counted[cases],
            targets=list(compress(self.targets, targets)),
            case_of=(np.cumsum(cases) - 1)[self.case_of[targets]],
            columns={name: column[:, cases] for name, column in self.columns.items()},
            confirmed=self.confirmed[:, targets],
            hits=self.hits[:, targets],
            possible=self.possible[:, targets],
            first_success=[layers[:, targets] for layers in self.first_success],
        )


def tally_boards(project: Project, counts: Counts, preview: bool = False) -> list[Tally]:
    labeller = Labeller(project)
    return [
        _tally(project, counts, labeller, board, entries, preview) for board, entries in boards_of(project)
    ]


def held_editions(project: Project, counts: Counts) -> list[Tally]:
    """The held cases of every track and edition, without entries. Oldest first, then in the tracks' order."""
    if not (held := {name: counts[name] for name in project.held_cases() if name in counts}):
        return []
    labeller = Labeller(project)
    keys = [
        BoardKey("", track, edition, {})
        for track in project.benchmark.tracks
        for edition in project.editions(track)
    ]
    keys.sort(key=attrgetter("edition"))
    return [_tally(project, held, labeller, key, [], False) for key in keys]


def _tally(
    project: Project,
    counts: Counts,
    labeller: Labeller,
    board: BoardKey,
    entries: list[Bundle],
    preview: bool,
) -> Tally:
    track = project.track(board.track, board.edition)
    cases = [
        case
        for name, on_tracks in counts.items()
        for case in on_tracks
        if case.track == board.track and project.cases[name].edition <= board.edition
        if project.cases[name].held or not case.set_aside
    ]
    trials = np.array([bundle.packed.trials for bundle in entries], np.int64)
    is_counted = np.array([not case.set_aside for case in cases], np.bool_)
    by_case = [
        []
        if case.set_aside
        else labeller.targets(
            board.track, case.id, sorted(project.truth[case.id].bugs, key=lambda bug: bug.id)
        )
        for case in cases
    ]
    case_of = np.repeat(np.arange(len(cases)), np.array([len(targets) for targets in by_case], int))
    columns = {name: sums / trials[:, None] for name, sums in _sums(entries, cases)}
    columns["bugs"] = np.outer(
        np.ones(len(entries)), [len(track.task.scored(project.truth[case.id].bugs)) for case in cases]
    )
    # On a fix board the clean cases are set aside too, and false findings rank nothing.
    unmasked = _OF_EVERY_CASE | ({"false"} if track.task.takes_patches else set())
    for name in columns.keys() - unmasked:
        columns[name] *= is_counted
    deciding = _deciding_cases(project, board)
    successes = _successes(entries, cases, case_of, trials)
    tally = Tally(
        board=board,
        track=track,
        entries=entries,
        trials=trials,
        attempts=np.array([entry.packed.attempts for entry in entries], int),
        outcomes_only=np.array([project.record(entry.id).outcomes_only for entry in entries], np.bool_),
        settled=columns.get("open_questions", np.zeros((len(entries), 1))).sum(axis=1) == 0,
        barred=[_bar(project, entry, bool(deciding)) for entry in entries],
        cases=cases,
        is_held=np.array([project.cases[case.id].held for case in cases], np.bool_),
        was_held=np.array([case.id in deciding for case in cases], np.bool_),
        is_counted=is_counted,
        targets=[target for targets in by_case for target in targets],
        case_of=case_of,
        columns=columns,
        confirmed=successes.confirmed / trials[:, None],
        preview=preview,
        hits=(successes.estimated if preview else successes.confirmed) / trials[:, None],
        possible=successes.possible / trials[:, None],
        first_success=successes.first_attempt,
    )
    columns |= _reviewed_findings(tally)
    return tally


def _stacked(
    entries: list[Bundle], cases: list[CaseCounts], table_of: Callable[[CaseCounts], Table], of: np.dtype[Any]
) -> tuple[Ints, Ints, Table]:
    return stacked([(case.entries, table_of(case)) for case in cases], of, [bundle.id for bundle in entries])


def _sums(entries: list[Bundle], cases: list[CaseCounts]) -> Iterator[tuple[str, Floats]]:
    """Each count that is not zero throughout, summed over the runs of an entry on a case."""
    shape = len(entries), len(cases)
    for name, kind in (("runs", RUNS), ("ruled", RULED)):
        row_entries, row_cases, rows = _stacked(entries, cases, attrgetter(name), kind)
        counts = {column: rows[column] for column in kind.names or () if column not in ("entry", "status")}
        if kind is RUNS:
            counts |= {word: rows["status"] == number for number, word in enumerate(STATUSES, 1)}
        cells = row_entries * len(cases) + row_cases
        for column, values in counts.items():
            if values.any():
                sums = np.bincount(cells, values, len(entries) * len(cases))
                yield column, np.asarray(sums, float).reshape(shape)


def _deciding_cases(project: Project, board: BoardKey) -> set[str]:
    """Open truth could always be copied, so retiring every held case does not hand it the ranking."""
    held = {name for name, case in project.cases_of(board.track, board.edition).items() if case.held}
    closed = project.closing(board.track, board.edition)
    return held or set(closed.cases if closed else ())


def _bar(project: Project, entry: Bundle, ranks_by_held: bool) -> Bar | None:
    if is_late(project, entry):
        return "entered late"
    return "saw the truth" if ranks_by_held and entry.submission.truth_access else None


class _Successes(NamedTuple):
    # [E,U]: numbers of trials.
    confirmed: Floats
    estimated: Floats
    possible: Floats
    first_attempt: list[Ints]


def _successes(entries: list[Bundle], cases: list[CaseCounts], case_of: Ints, trials: Ints) -> _Successes:
    row_entries, row_cases, rows = _stacked(entries, cases, attrgetter("successes"), SUCCESSES)
    # A row numbers its target within its case, and the board's targets are in the order of cases.
    row_targets = case_of.searchsorted(row_cases) + rows["target"]
    first, sure = rows["attempt"] == 1, rows["sure"]
    confirmed, estimated, possible = np.zeros((3, len(entries), len(case_of)))
    for sums, counted in (
        (confirmed, first & sure),
        (estimated, first & rows["expected"]),
        (possible, first),
    ):
        np.add.at(sums, (row_entries[counted], row_targets[counted]), 1)
    # A row per entry and trial, with the earliest attempt that succeeded.
    starts, never = np.concatenate(([0], trials.cumsum())), np.iinfo(np.int64).max
    earliest = np.full((starts[-1], len(case_of)), never)
    np.minimum.at(
        earliest, ((starts[row_entries] + rows["trial"] - 1)[sure], row_targets[sure]), rows["attempt"][sure]
    )
    earliest[earliest == never] = 0
    return _Successes(
        confirmed, estimated, possible, [earliest[start:end] for start, end in pairwise(starts)]
    )


def _reviewed_findings(tally: Tally) -> dict[str, Floats]:
    """Real and readable findings per case, with each sampled one standing for its share of the unread."""
    if not any(case.triaged for case in tally.cases):
        return {}
    real, readable, sampled = np.zeros((3, len(tally.entries), len(tally.cases)))
    positions = {case.id: number for number, case in enumerate(tally.cases)}
    for row, (numbers, table) in enumerate(tally.unmatched()):
        sent = zip(
            map(tally.cases.__getitem__, numbers.tolist()), table["key"].astype(str).tolist(), strict=True
        )
        entry = tally.entries[row].id
        unmatched = [
            Unmatched(case.id, key, case.triaged.get(finding_name(key, entry)) or case.triaged.get(key))
            for case, key in sent
        ]
        if not (sample := reviewed(unmatched)) and unmatched:
            continue
        false = tally["false"][row]
        # One real finding per found bug, so that repeating it gains nothing.
        real[row] = readable[row] = np.minimum(tally["found"][row], tally["reports"][row] - false)
        weight = false @ tally.is_counted / (len(sample) or 1)
        for item in sample:
            cell = row, positions[item.case]
            real[cell] += weight * (item.label == "new-bug")
            readable[cell] += weight * (item.label != "repeat")
            sampled[cell] += 1
    return {"real": real * tally.is_counted, "readable": readable * tally.is_counted, "sampled": sampled}
