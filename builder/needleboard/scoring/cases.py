"""Judge a project's cases, and keep of each only what its boards need."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from needleboard.formats.verdict import Judged, JudgeKind
from needleboard.matching.cases import TrackJudge
from needleboard.matching.model import JudgedCase, JudgedFinding
from needleboard.matching.rulings import eligible_verdicts
from needleboard.matching.run_verdicts import self_checks
from needleboard.matching.sample import Triaged, audited, triaged
from needleboard.store.project import Project
from needleboard.store.truth import verdicts_on
from needleboard.system.parallel import chunks, in_parallel

from .judges import Opinions, opinions
from .outcomes import Rows, outcome_rows

_RUNS_PER_JOB, _FEWEST_CASES_PER_JOB = 500, 5
# A guess at how many runs take as long as reading a case. It only decides when workers are worth starting.
_RUNS_LIKE_A_CASE = 5
# "v1:" and 24 hexadecimal digits, as `formats.keys.key_of` writes them.
_KEY_LENGTH = 27
# `trial`: the first in which it is false. `unjudged`: only the matcher calls it false.
# `awaited`: its entry waits for the verdict.
_UNMATCHED = np.dtype(
    [
        ("entry", np.int32),
        ("trial", np.int16),
        ("key", bytes, _KEY_LENGTH),
        ("unjudged", bool),
        ("awaited", bool),
    ]
)


@dataclass(slots=True, kw_only=True)
class ScoredCase:
    """One case on one track. Unlike a `JudgedCase` it has no texts, so all of them fit in memory."""

    id: str
    track: str
    set_aside: str | None
    # By submission id, its number in the `entry` columns.
    entry_numbers: Mapping[str, int]
    # Its part of the table of outcomes.
    rows: Rows
    # By judge, a further column for those rows.
    opinions: dict[str, Opinions]
    # A row per entry and false finding of a first attempt.
    unmatched: Rows
    # By finding.
    triaged: dict[str, Triaged]
    # Whether each pair matches that an audit drew from off the shortlist.
    audited: list[bool]
    # On a fix track, if the case has a bug.
    self_checks: dict[str, list[bool | None]] | None
    # How many verdicts each judge, by name and kind, gave on the case.
    judges: Counter[tuple[str, JudgeKind]]

    def unmatched_of(self, entry: str) -> Rows:
        return np.asarray(self.unmatched[self.unmatched["entry"] == self.entry_numbers[entry]])


# By case: on each of its tracks.
ScoredCases = dict[str, list[ScoredCase]]


class CaseScorer:
    """A case's result depends on no other case, so workers can share the cases out."""

    def __init__(self, project: Project, bases: Mapping[str, str | None] | None = None) -> None:
        self._project = project
        self._judges = [TrackJudge(project, track, bases) for track in project.benchmark.tracks]
        self._entry_numbers = {name: number for number, name in enumerate(project.bundles)}

    def judge(self, name: str, verdicts: Sequence[Judged] | None = None) -> list[JudgedCase]:
        """A case on each of its tracks."""
        verdicts = verdicts_on(self._project, name) if verdicts is None else verdicts
        case = self._project.cases[name]
        return [judge.judge(name, verdicts) for judge in self._judges if case.is_in(judge.track_id)]

    def judge_and_score(self, name: str) -> tuple[list[JudgedCase], list[ScoredCase]]:
        verdicts = verdicts_on(self._project, name)
        judged = self.judge(name, verdicts)
        return judged, [self._scored(case, verdicts) for case in judged]

    def score_all(self, names: Sequence[str] | None = None) -> ScoredCases:
        """These cases, or else every case whose truth is loaded."""
        project = self._project
        if names is None:
            names = [name for name, case in project.cases.items() if name in project.truth and not case.draft]

        def job(some: Sequence[str]) -> ScoredCases:
            return {name: self.judge_and_score(name)[1] for name in some}

        jobs = [partial(job, some) for some in self.in_jobs(names)]
        done = in_parallel(jobs, small=project.is_small(len(project.bundles) + _RUNS_LIKE_A_CASE))
        return {name: on_tracks for scored in done for name, on_tracks in scored.items()}

    def in_jobs(self, names: Sequence[str]) -> list[Sequence[str]]:
        return chunks(names, max(_RUNS_PER_JOB // (len(self._project.bundles) or 1), _FEWEST_CASES_PER_JOB))

    def _scored(self, case: JudgedCase, verdicts: Sequence[Judged]) -> ScoredCase:
        track = self._project.benchmark.tracks[case.track]
        has_checks = track.task.takes_patches and track.task.scored(case.bugs.values())
        return ScoredCase(
            id=case.id,
            track=case.track,
            set_aside=case.set_aside,
            entry_numbers=self._entry_numbers,
            rows=outcome_rows(case, track.task, self._entry_numbers),
            opinions=opinions(case, verdicts),
            unmatched=self._unmatched(case),
            triaged={
                name: made
                for name, finding in case.findings.items()
                if finding.triage and (made := triaged(finding))
            },
            audited=audited([case]) if verdicts and track.judging == "shortlist" else [],
            self_checks=self_checks(eligible_verdicts(track, verdicts), case.basis) if has_checks else None,
            judges=Counter((verdict.judge, verdict.kind) for verdict in verdicts),
        )

    def _unmatched(self, case: JudgedCase) -> Rows:
        """A finding that several trials sent has one row, and is awaited only if all of them wait for it."""
        rows: dict[tuple[int, JudgedFinding], tuple[int, int, str, bool, bool]] = {}
        for run in () if case.set_aside else case.runs:
            entry = self._entry_numbers[run.bundle.id]
            for finding in run.false if run.attempt == 1 else ():
                trial, awaited = run.trial, finding in run.decisive
                if earlier := rows.get((entry, finding)):
                    trial, awaited = earlier[1], awaited and earlier[-1]
                rows[entry, finding] = entry, trial, finding.key, bool(finding.pending), awaited
        return np.array(list(rows.values()), _UNMATCHED)
