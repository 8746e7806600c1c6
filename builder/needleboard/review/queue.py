"""Work out which questions are open."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from needleboard.formats.bundle import Finding
from needleboard.formats.keys import finding_key
from needleboard.matching.cases import TrackJudge
from needleboard.matching.model import JudgedCase, JudgedRun, members
from needleboard.matching.sample import Unmatched, in_sample_order, seeds_used, unmatched_by_entry
from needleboard.review.questions import Question, Topic
from needleboard.review.subjects import DETECTION, FOUND, MATCH, PATCH, QUALITY, SUBJECTS, TRIAGE
from needleboard.store.project import Project

Depth = Literal["ranked", "shortlist", "all"]
_ORDER = {name: number for number, name in enumerate(SUBJECTS)}


@dataclass(frozen=True)
class Scope:
    """What to ask. An empty filter lets everything through."""

    subjects: frozenset[str] = frozenset({"match"})
    pairs: Depth = "ranked"
    # Whether to ask what other judges have answered.
    again: bool = False
    sample: int | None = None
    seed: str | None = None
    tracks: frozenset[str] = frozenset()
    submissions: frozenset[str] = frozenset()
    cases: frozenset[str] = frozenset()


class Docket:
    """A project's open questions. Call `refresh` on a case after its verdicts or truth change."""

    def __init__(self, project: Project, scope: Scope | None = None) -> None:
        self.project = project
        self.scope = scope = scope or Scope()
        entered = {b.submission.track for b in project.bundles.values() if self._covers(b.id)}
        self.tracks = [t for t in project.benchmark.tracks if t in entered and t in (scope.tracks or entered)]
        self._judges = [TrackJudge(project, track) for track in self.tracks]
        self._judged: dict[str, list[JudgedCase]] = {}
        # Drawn after the bundles are in, so that no vendor can steer it.
        self._fresh_seed = secrets.token_hex(8)
        self._drawn: dict[tuple[str, str], tuple[int, str]] | None = None

    @property
    def cases(self) -> list[str]:
        return [name for name in self.project.truth if name in (self.scope.cases or (name,))]

    def judged(self, case: str) -> list[JudgedCase]:
        """The case on each of its tracks."""
        if case not in self._judged:
            on = self.project.cases[case].is_in
            self._judged[case] = [judge.judge(case) for judge in self._judges if on(judge.track_id)]
        return self._judged[case]

    def refresh(self, case: str) -> None:
        self._judged.pop(case, None)

    def redraw(self) -> None:
        """Draw the samples again, with the same seeds, from the findings that are unmatched now."""
        self._drawn = None

    def questions(self, cases: Iterable[str] | None = None) -> list[Question]:
        """In the order of asking."""
        asked: dict[tuple[str, Topic], Question] = {}
        for name in self.cases if cases is None else cases:
            on_tracks = self.judged(name)
            senders = runs_by_finding(on_tracks)
            for question in (q for case in on_tracks if not case.set_aside for q in self._open(case)):
                first = asked.setdefault((name, question.topic), question)
                if question.finding is not None:
                    first.runs = senders[question.topic[1]]
                elif first is not question:
                    first.runs += question.runs
        return sorted((q for q in asked.values() if any(map(self._covers, q.entries))), key=turn)

    def still_open(self) -> list[Question]:
        """The questions that have no ruling yet, whether or not second opinions were asked for."""
        self.redraw()
        scope, self.scope = self.scope, replace(self.scope, again=False)
        try:
            return self.questions()
        finally:
            self.scope = scope

    def _covers(self, submission: str) -> bool:
        return not self.scope.submissions or submission in self.scope.submissions

    def _open(self, case: JudgedCase) -> Iterator[Question]:
        subjects = self.scope.subjects
        runs = [run for run in case.runs if run.status == "ok"]
        if MATCH.name in subjects:
            yield from self._matches(case, [run for run in runs if self._covers(run.bundle.id)])
        if TRIAGE.name in subjects:
            yield from self._unclassed(case)
        for run in runs:
            for grade in self._grades(case, run) if run.attempt == 1 else ():
                unanswered = self.scope.again or run.answer(grade.subject.name, grade.bug) is None
                if grade.subject.name in subjects and unanswered:
                    yield grade

    def _matches(self, case: JudgedCase, runs: list[JudgedRun]) -> Iterator[Question]:
        pairs, depth = case.pairs, self.scope.pairs
        wanted: dict[int, int] = {}
        for run in runs:
            yield from (Question(FOUND, case, [run], bug=bug) for bug in members(run.unsure))
            for finding in run.findings:
                bugs = run.decisive.get(finding, 0) if depth == "ranked" else pairs.pending[finding]
                wanted[finding] = wanted.get(finding, 0) | bugs
        for finding, bugs in wanted.items():
            rulings = pairs.rulings.get(finding, {})
            answered = sum(1 << bug for bug, ruling in rulings.items() if ruling.answer is not None)
            unlisted = (1 << len(case.bugs)) - 1 & ~answered if depth == "all" else 0
            for bug in members(bugs | unlisted | (answered if self.scope.again else 0)):
                yield Question(MATCH, case, [], finding, bug, place=-float(pairs.chance[finding, bug]))

    def _unclassed(self, case: JudgedCase) -> Iterator[Question]:
        if self._drawn is None:
            self._drawn = self._draw()
        for finding, key in enumerate(case.pairs.keys):
            unanswered = self.scope.again or not Unmatched(case, finding).label
            if (drawn := self._drawn.get((case.id, key))) and unanswered and not case.pairs.matched[finding]:
                yield Question(TRIAGE, case, [], finding, place=drawn[0], sample=drawn[1])

    def _draw(self) -> dict[tuple[str, str], tuple[int, str]]:
        """By case and finding: its place in an entry's shuffle, and the seed."""
        by_entry = unmatched_by_entry(case for name in self.project.truth for case in self.judged(name))
        senders = Counter(_name(one) for unmatched in by_entry.values() for one in unmatched)
        drawn: dict[tuple[str, str], tuple[int, str]] = {}
        for unmatched in (unmatched for entry, unmatched in by_entry.items() if self._covers(entry)):
            # A finding copied from another entry must not bring that entry's public seed with it.
            own = [one for one in unmatched if senders[_name(one)] == 1] or unmatched
            begun = max(seeds_used(own), key=lambda seed: _classed(unmatched, seed), default=None)
            seed = self.scope.seed or begun or self._fresh_seed
            for place, one in enumerate(in_sample_order(unmatched, seed)[: self.scope.sample]):
                drawn.setdefault(_name(one), (place, seed))
        return drawn

    def _grades(self, case: JudgedCase, run: JudgedRun) -> Iterator[Question]:
        if run.row is None or self.project.record(run.bundle.id).outcomes_only:
            return
        if self.project.benchmark.tracks[case.track].task == "fix":
            if run.fixed and run.row.patch:
                yield Question(PATCH, case, [run])
            return
        yield Question(QUALITY, case, [run])
        for bug in members(run.confirmed) if DETECTION.name in self.scope.subjects else ():
            if any(finding.suggested_fix for finding in findings_of_bug(case, run, bug)):
                yield Question(DETECTION, case, [run], bug=bug)


def turn(question: Question) -> tuple[int, float, str]:
    """Ties go by digest, so that the order tells nothing of the entry."""
    return _ORDER[question.subject.name], question.place, question.id


def runs_by_finding(cases: Iterable[JudgedCase]) -> dict[str, list[JudgedRun]]:
    """The runs that reported each finding, by its key."""
    senders: dict[str, list[JudgedRun]] = {}
    for case in cases:
        for run in case.runs:
            for finding in run.findings:
                senders.setdefault(case.pairs.keys[finding], []).append(run)
    return senders


def findings_of_bug(case: JudgedCase, run: JudgedRun, bug: int) -> list[Finding]:
    """The run's own findings that describe a bug, with their suggested fixes."""
    keys = {case.pairs.keys[finding] for finding in run.findings if case.pairs.matched[finding] >> bug & 1}
    return [finding for finding in (run.row.findings if run.row else ()) if finding_key(finding) in keys]


def _name(one: Unmatched) -> tuple[str, str]:
    return one.case.id, one.case.pairs.keys[one.finding]


def _classed(unmatched: list[Unmatched], seed: str) -> int:
    order = in_sample_order(unmatched, seed)
    return next((place for place, one in enumerate(order) if not one.label), len(order))
