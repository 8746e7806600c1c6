"""The queue of open questions."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from needleboard.formats.bundle import Finding
from needleboard.formats.keys import finding_key
from needleboard.formats.verdict import Judge
from needleboard.matching.cases import TrackJudge
from needleboard.matching.model import NO_BUGS, JudgedCase, JudgedFinding, Run
from needleboard.matching.sample import (
    Unmatched,
    draw_audit,
)
from needleboard.store.project import Project

from .questions import Question, Topic, answers_of
from .subjects import DETECTION, FOUND, GENUINE, MATCH, PATCH, QUALITY, SUBJECTS, TRIAGE
from .triage_sample import Drawn, TriageSample

Depth = Literal["ranked", "figures", "shortlist", "all"]
_ORDER = {name: number for number, name in enumerate(SUBJECTS)}
# A group's findings can be numbered with two digits, and their text fits in a spreadsheet's cell.
_GROUP_FINDINGS = 99
_GROUP_CHARACTERS = 15_000


@dataclass(frozen=True, kw_only=True)
class Scope:
    """What to ask. An empty filter lets everything through."""

    subjects: frozenset[str] = frozenset({MATCH.name, GENUINE.name})
    pairs: Depth = "ranked"
    # Whether to ask what other judges have answered.
    again: bool = False
    sample: int | None = None
    audit: int | None = None
    seed: str | None = None
    tracks: frozenset[str] = frozenset()
    submissions: frozenset[str] = frozenset()
    cases: frozenset[str] = frozenset()


class Queue:
    """A project's open questions. Call `refresh` on a case after its verdicts or truth change."""

    def __init__(self, project: Project, scope: Scope | None = None) -> None:
        self.project = project
        self.scope = scope = scope or Scope()
        entered = {bundle.submission.track for bundle in project.bundles.values() if self._covers(bundle.id)}
        self.tracks = [
            name
            for name in project.benchmark.tracks
            if name in entered and (not scope.tracks or name in scope.tracks)
        ]
        self._judges = [TrackJudge(project, track, for_review=True) for track in self.tracks]
        self._judged: dict[str, list[JudgedCase]] = {}
        # The seed is chosen after the bundles are in, so that no vendor can steer a sample.
        self._fresh_seed = secrets.token_hex(8)
        self._sample: TriageSample | None = None
        self._drawn: dict[str, Drawn] = {}
        self._audit: set[tuple[str, str, str]] | None = None

    @property
    def cases(self) -> list[str]:
        return [name for name in self.project.truth if not self.scope.cases or name in self.scope.cases]

    def judged(self, case: str) -> list[JudgedCase]:
        """The case, as judged on each of its tracks."""
        if case not in self._judged:
            on = self.project.cases[case].is_in
            self._judged[case] = [judge.judge(case) for judge in self._judges if on(judge.track_id)]
            if self._sample:
                self._sample.update(case, self._judged[case])
        return self._judged[case]

    def refresh(self, case: str) -> None:
        self._judged.pop(case, None)

    def redraw(self) -> set[str]:
        """Draw the sample again from the findings unmatched now, and name the cases that gain some."""
        if not self._sample:
            return set()
        self._all_judged()
        earlier, self._drawn = self._drawn, self._sample.draw()
        return {drawn.case for name, drawn in self._drawn.items() if name not in earlier}

    def questions(self, cases: Iterable[str] | None = None) -> list[Question]:
        """The open questions on these cases, or on all in scope, in the order of asking."""
        asked: dict[tuple[str, Topic], Question] = {}
        for name in self.cases if cases is None else cases:
            on_tracks = self.judged(name)
            senders = runs_by_finding(on_tracks)
            for question in (
                candidate for case in on_tracks if not case.set_aside for candidate in self._open(case)
            ):
                if question.finding is not None:
                    for one in question.by_text(senders[question.finding.name]):
                        asked.setdefault((name, one.topic), one)
                elif (first := asked.setdefault((name, question.topic), question)) is not question:
                    first.runs += question.runs
        return sorted(
            (question for question in asked.values() if any(map(self._covers, question.entries))),
            key=queue_order,
        )

    def still_open(self, pairs: Depth | None = None) -> list[Question]:
        """The questions that have no ruling yet, whether or not second opinions were asked for."""
        self.redraw()
        scope, self.scope = self.scope, replace(self.scope, again=False, pairs=pairs or self.scope.pairs)
        try:
            return self.questions()
        finally:
            self.scope = scope

    def unverified(self) -> list[Run]:
        """The runs whose patches wait for their checks."""
        cases = (case for name in self.cases for case in self.judged(name) if not case.set_aside)
        runs = (run for case in cases for run in case.runs if self._covers(run.bundle.id))
        waiting = (run for run in runs if run.fixed is None and not run.rests_on_reading)
        return [run for run in waiting if not run.bundle.submission.withdrawn]

    def _all_judged(self) -> list[JudgedCase]:
        return [case for name in self.project.truth for case in self.judged(name)]

    def _covers(self, submission: str) -> bool:
        return not self.scope.submissions or submission in self.scope.submissions

    def _open(self, case: JudgedCase) -> Iterator[Question]:
        subjects = self.scope.subjects
        runs = [run for run in case.runs if run.status == "ok"]
        if MATCH.name in subjects:
            yield from self._matches(case, [run for run in runs if self._covers(run.bundle.id)])
        if self.scope.audit:
            yield from self._to_audit(case, self.scope.audit)
        if TRIAGE.name in subjects:
            yield from self._unclassed(case)
        for run in runs:
            if GENUINE.name in subjects and run.rests_on_reading and (self.scope.again or run.fixed is None):
                yield Question(GENUINE, case, [run])
            for grade in self._grades(case, run) if run.attempt == 1 else ():
                if self.scope.again or run.answer(grade.subject.name, grade.bug) is None:
                    yield grade

    def _matches(self, case: JudgedCase, runs: list[Run]) -> Iterator[Question]:
        depth, finds = self.scope.pairs, not self.project.benchmark.tracks[case.track].task.takes_patches
        wanted: dict[JudgedFinding, set[str]] = {}
        for run in runs:
            yield from (Question(FOUND, case, [run], bug=bug) for bug in run.unsure)
            for finding in run.findings:
                pending = run.decisive.get(finding, NO_BUGS)
                if depth == "shortlist":
                    pending |= finding.pending & finding.shortlisted
                elif depth == "figures" and finds and run.attempt == 1 and not finding.matched:
                    # No rank waits for these pairs, but they decide whether the finding is false.
                    pending |= finding.pending
                wanted.setdefault(finding, set()).update(pending)
        for finding, bugs in wanted.items():
            answered = {bug for bug, ruling in finding.rulings.items() if ruling.answer is not None}
            if depth == "all":
                bugs |= case.bugs.keys() - answered
            for bug in bugs | answered if self.scope.again else bugs:
                yield Question(MATCH, case, [], finding, bug, place=-case.chance(finding, bug))

    def _to_audit(self, case: JudgedCase, size: int) -> Iterator[Question]:
        seed = self.scope.seed or self._fresh_seed
        if self._audit is None:
            cases = self._all_judged()
            by_track = ([judged for judged in cases if judged.track == track] for track in self.tracks)
            self._audit = {pair for of_track in by_track for pair in draw_audit(of_track, size, seed)}
        for finding, bug in product(case.findings.values(), case.bugs):
            ruling = finding.rulings.get(bug)
            if (case.id, finding.key, bug) in self._audit and (ruling is None or ruling.answer is None):
                yield Question(MATCH, case, [], finding, bug, seed, -case.chance(finding, bug))

    def _unclassed(self, case: JudgedCase) -> Iterator[Question]:
        if not self._sample:
            scope = self.scope
            self._sample = TriageSample(
                self._all_judged(), set(self.cases), self._covers, scope.sample, scope.seed, self._fresh_seed
            )
            self.redraw()
        for finding in case.findings.values():
            drawn = self._drawn.get(Unmatched(case.id, finding.key).name)
            if drawn and (self.scope.again or not finding.triage_label) and not finding.matched:
                yield Question(TRIAGE, case, [], finding, place=drawn.place, sample=drawn.seed)

    def _grades(self, case: JudgedCase, run: Run) -> Iterator[Question]:
        if run.row is None or self.project.record(run.bundle.id).outcomes_only:
            return
        scales = self.scope.subjects.intersection(self.project.benchmark.tracks[case.track].task.grades)
        if PATCH.name in scales and run.fixed and run.row.patch:
            yield Question(PATCH, case, [run])
        if QUALITY.name in scales:
            yield Question(QUALITY, case, [run])
        for bug in run.confirmed if DETECTION.name in scales else ():
            if any(finding.suggested_fix for finding in findings_of_bug(run, bug)):
                yield Question(DETECTION, case, [run], bug=bug)


def queue_order(question: Question) -> tuple[int, float, str]:
    """The sort key of the queue. Ties go by digest, so that the order tells nothing of the entry."""
    return _ORDER[question.subject.name], question.place, question.id


def grouped(questions: Iterable[Question]) -> list[list[Question]]:
    """Group what a person answers at once: a bug against an entry's findings, or else one message or run."""
    groups: dict[object, list[list[Question]]] = {}
    for question in questions:
        pair = question.subject is MATCH
        # A finding that several entries sent is asked once, with the first of them.
        key = (
            (question.case.id, question.topic[2], min(question.entries), question.sample)
            if pair
            else question.message
        )
        parts = groups.setdefault(key, [[]])
        findings = [asked.finding.finding for asked in (*parts[-1], question) if asked.finding]
        length = sum(len(finding.description) + len(finding.file or "") for finding in findings)
        if parts[-1] and (len(findings) > _GROUP_FINDINGS or length > _GROUP_CHARACTERS):
            parts.append([])
        parts[-1].append(question)
    return [part for parts in groups.values() for part in parts]


def runs_by_finding(cases: Iterable[JudgedCase]) -> dict[str, list[Run]]:
    """The runs that reported each finding, by its name."""
    senders: dict[str, list[Run]] = {}
    for case in cases:
        for run in case.runs:
            for finding in run.findings:
                senders.setdefault(finding.name, []).append(run)
    return senders


def findings_of_bug(run: Run, bug: str) -> list[Finding]:
    """The run's findings that describe a bug, with their suggested fixes."""
    keys = {finding.key for finding in run.findings if bug in finding.matched}
    return [finding for finding in (run.row.findings if run.row else ()) if finding_key(finding) in keys]


def unanswered(queue: Queue, judge: Judge, case: str) -> list[Question]:
    """A case's open questions, without those on which the judge has had a say."""
    questions = queue.questions([case])
    given = answers_of(queue.project, case, judge) if questions else {}
    return [question for question in questions if question.topic not in given]
