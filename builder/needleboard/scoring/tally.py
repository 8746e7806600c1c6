"""A board's outcomes as arrays, by entry and case. Every figure is a function of these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from needleboard.formats.benchmark import Track
from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import to_id
from needleboard.formats.truth import Bug
from needleboard.matching.arrays import Flags, Floats, Ints
from needleboard.matching.cases import Judgements, trials_of
from needleboard.matching.model import JudgedCase, members
from needleboard.matching.sample import reviewed, unmatched_by_entry
from needleboard.scoring.counts import STATUSES, run_table
from needleboard.store.project import Project

# These cover held cases that do not count as well: beside the public bundles,
# a sum over the others would show which those are.
_OF_EVERY_CASE = (
    "false",
    "ran",
    "cost",
    "cost_unknown",
    "seconds",
    "seconds_squared",
    "timed",
    "reports",
    *STATUSES,
)


class Target(NamedTuple):
    """What an entry can succeed on: a bug to find, or all of a case's bugs to fix."""

    case: str
    bugs: tuple[Bug, ...]


@dataclass(frozen=True)
class Tally:
    """E entries, C cases and U targets. Counts are of the first attempt, averaged over trials."""

    track: Track
    entries: list[Bundle]
    trials: Ints
    attempts: Ints
    outcomes_only: Flags
    cases: list[JudgedCase]
    # [C]: False for a held case that was handed out but counts for nobody.
    counts: Flags
    targets: list[Target]
    # [U]: each target's case.
    case_of: Ints
    # Name to [E,C].
    columns: dict[str, Floats]
    # [E,U]: the share of trials that succeeded, and that still may.
    hits: Floats
    possible: Floats
    # Per entry, [trials,U]: the first attempt on which each trial succeeded, or 0.
    first_success: list[Ints]

    def __getitem__(self, column: str) -> Floats:
        return self.columns[column]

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
            cases=[case for case, kept in zip(self.cases, cases, strict=True) if kept],
            counts=self.counts[cases],
            targets=[target for target, kept in zip(self.targets, targets, strict=True) if kept],
            case_of=(np.cumsum(cases) - 1)[self.case_of[targets]],
            columns={name: column[:, cases] for name, column in self.columns.items()},
            hits=self.hits[:, targets],
            possible=self.possible[:, targets],
            first_success=[layers[:, targets] for layers in self.first_success],
        )


def tally(track: Track, entries: list[Bundle], outcomes_only: list[bool], cases: list[JudgedCase]) -> Tally:
    fixing = track.task == "fix"
    positions = {bundle.id: number for number, bundle in enumerate(entries)}
    trials = np.array([trials_of(bundle) for bundle in entries], np.int64)
    counts = np.array([not case.set_aside for case in cases], np.bool_)
    groups = [
        [] if case.set_aside else [tuple(case.bugs)] if fixing else [(b,) for b in case.bugs]
        for case in cases
    ]
    targets = [Target(case.id, bugs) for case, group in zip(cases, groups, strict=True) for bugs in group]
    sizes = np.array([len(group) for group in groups], np.int64)

    columns = _by_entry_and_case(run_table(cases, positions, fixing=fixing), trials, len(cases))
    columns |= _reviewed_findings(cases, positions, columns)
    columns = {
        name: column if name in _OF_EVERY_CASE else column * counts for name, column in columns.items()
    }
    columns["bugs"] = np.outer(np.ones(len(entries)), [len(case.bugs) for case in cases]) * counts
    first_success, may_succeed = _successes(
        cases, positions, trials, np.cumsum(sizes) - sizes, len(targets), fixing
    )
    shape = (len(entries), len(targets))
    return Tally(
        track,
        entries,
        trials,
        np.array([max((row.attempt for row in bundle.rows), default=1) for bundle in entries], np.int64),
        np.array(outcomes_only, np.bool_),
        cases,
        counts,
        targets,
        np.repeat(np.arange(len(cases)), sizes),
        columns,
        np.array([(layers == 1).mean(axis=0) for layers in first_success]).reshape(shape),
        may_succeed / trials[:, None],
        first_success,
    )


def _by_entry_and_case(runs: pd.DataFrame, trials: Ints, cases: int) -> dict[str, Floats]:
    first = runs["attempt"] == 1
    per_run = runs.drop(columns=["entry", "case", "trial", "attempt", "status"]).mul(first, axis=0)
    per_run = per_run.assign(
        **{status: first & (runs["status"] == number) for number, status in enumerate(STATUSES)},
        alarm=first & (runs["reports"] > 0),
        # Cost covers every attempt, failed ones too.
        cost=runs["cost"],
        cost_unknown=runs["cost"].isna(),
        unjudged=runs["unjudged"],
        timed=first & runs["seconds"].notna(),
        seconds_squared=per_run["seconds"] ** 2,
    )
    sums = per_run.astype(float).groupby(runs["entry"] * cases + runs["case"]).sum()
    cells = sums.reindex(range(len(trials) * cases), fill_value=0.0)
    return {
        name: cells[name].to_numpy(float).reshape(len(trials), cases) / trials[:, None]
        for name in cells.columns
    }


def _successes(
    cases: list[JudgedCase], entries: dict[str, int], trials: Ints, starts: Ints, targets: int, fixing: bool
) -> tuple[list[Ints], Floats]:
    first_success = [np.zeros((count, targets), np.int64) for count in trials]
    may_succeed = np.zeros((len(entries), targets))
    for case, start in zip(cases, starts.tolist(), strict=True):
        for run in reversed(case.runs) if not case.set_aside else ():
            done, possible = (
                (run.fixed is True, run.fixed is not False) if fixing else (run.found, run.possible)
            )
            if not possible or (entry := entries.get(run.bundle.id)) is None:
                continue
            for target in members(possible):
                may_succeed[entry, start + target] += run.attempt == 1
                if done >> target & 1:
                    first_success[entry][run.trial - 1, start + target] = run.attempt
    return first_success, may_succeed


def _reviewed_findings(
    cases: list[JudgedCase], entries: dict[str, int], columns: dict[str, Floats]
) -> dict[str, Floats]:
    """Real and readable findings per case, with each sampled one standing for its share of the unread."""
    real, readable, sampled = (np.zeros((len(entries), len(cases))) for _ in range(3))
    if any(case.pairs.triage for case in cases):
        positions = {case.id: number for number, case in enumerate(cases)}
        for name, unmatched in unmatched_by_entry(cases).items():
            if (entry := entries.get(name)) is None or not (sample := reviewed(unmatched)):
                continue
            false = columns["false"][entry]
            # One real finding per found bug, so that repeating it gains nothing.
            real[entry] = readable[entry] = np.minimum(
                columns["found"][entry], columns["reports"][entry] - false
            )
            weight = false @ [not case.set_aside for case in cases] / len(sample)
            for one in sample:
                cell = entry, positions[one.case.id]
                real[cell] += weight * (one.label == "new-bug")
                readable[cell] += weight * (one.label != "repeat")
                sampled[cell] += 1
    return {"real": real, "readable": readable, "sampled": sampled}


@dataclass(frozen=True)
class BoardTally:
    """A board's outcomes. Where `held` has cases, they alone decide the rank."""

    id: str
    track: str
    edition: int
    conditions: dict[str, str]
    open: Tally
    held: Tally
    # [E]: nothing is pending that could change the entry's ranked figure, open or held.
    settled: Flags

    @property
    def headline(self) -> Tally:
        return self.held if self.held.cases else self.open

    @property
    def ranked(self) -> Flags:
        return self.settled & np.array(
            [not entry.submission.withdrawn for entry in self.open.entries], np.bool_
        )


def tally_boards(project: Project, judgements: Judgements) -> list[BoardTally]:
    """In the order of the tracks, newest edition first. A track without entries has one empty board."""
    boards: list[BoardTally] = []
    for name, track in project.benchmark.tracks.items():
        groups: dict[tuple[int, tuple[str, ...]], list[Bundle]] = {}
        for bundle in project.bundles.values():
            if (submission := bundle.submission).track == name:
                groups.setdefault((submission.edition, tuple(submission.conditions.values())), []).append(
                    bundle
                )
        newest = max((case.edition for case in project.cases_of(name).values()), default=1)
        choices = list(track.conditions.values())
        order = sorted(groups, key=lambda key: (-key[0], list(map(list.index, choices, key[1]))))
        for edition, values in order or [(newest, ())]:
            conditions = dict(zip(track.conditions, values, strict=False))
            board_id = _board_id(name, edition, conditions, {board.id for board in boards})
            entries = groups.get((edition, values), [])
            boards.append(_tally_board(project, judgements, board_id, name, edition, conditions, entries))
    return boards


def _tally_board(
    project: Project,
    judgements: Judgements,
    board_id: str,
    name: str,
    edition: int,
    conditions: dict[str, str],
    entries: list[Bundle],
) -> BoardTally:
    track = project.benchmark.tracks[name]
    cases = [
        judged
        for case, judged in judgements[name].items()
        if project.cases[case].edition <= edition and (project.cases[case].held or not judged.set_aside)
    ]
    whole = tally(track, entries, [project.record(entry.id).outcomes_only for entry in entries], cases)
    held = np.array([project.cases[case.id].held for case in cases], np.bool_)
    settled = whole["fix_pending" if track.task == "fix" else "pending"].sum(axis=1) == 0
    return BoardTally(board_id, name, edition, conditions, whole.subset(~held), whole.subset(held), settled)


def _board_id(track: str, edition: int, conditions: dict[str, str], taken: set[str]) -> str:
    parts = [track, *([f"edition-{edition}"] if edition > 1 else []), *map("-".join, conditions.items())]
    wanted = to_id("-".join(parts))
    candidates = (wanted if number == 1 else f"{wanted}-{number}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)
