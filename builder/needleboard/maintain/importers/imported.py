"""A benchmark that an importer is putting together."""

import datetime
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.bundle import Bundle, Finding, Row, Submission
from needleboard.formats.case import Case
from needleboard.formats.entries import EntryRecord
from needleboard.formats.fields import FORMAT, to_id
from needleboard.formats.keys import bug_key, finding_key, key_of
from needleboard.formats.truth import Bug, Truth
from needleboard.formats.verdict import JudgeKind, Match, Outcome, OutcomeCheck, Triage, TriageLabel, Verdict

# For names that the formats require and a source does not publish.
NOT_STATED = "Not stated"


@dataclass(frozen=True, slots=True)
class Judge:
    name: str
    kind: JudgeKind


@dataclass(frozen=True, slots=True)
class Answer:
    """What a source says of one finding. Bugs are named by id."""

    matches: frozenset[str] = frozenset()
    # The bugs on which the judge failed.
    failed: frozenset[str] = frozenset()
    label: TriageLabel | None = None
    repeats: tuple[str, ...] = ()
    reason: str | None = field(default=None, compare=False)


class Imported:
    def __init__(self, **settings: Any) -> None:
        self.benchmark = Benchmark(format=FORMAT, **settings)
        self.cases: dict[str, Case] = {}
        self.truth: dict[str, Truth] = {}
        self.verdicts: dict[str, list[Verdict]] = defaultdict(list)
        self.bundles: dict[str, Bundle] = {}
        self.records: dict[str, EntryRecord] = {}
        # Further files, by their paths from the root.
        self.files: dict[str, str] = {}
        # How many of each kind of thing were left out or changed.
        self.remarks: Counter[str] = Counter()
        self._answers: dict[tuple[str, str], Answer] = {}

    def add_case(self, name: str, case: Case, bugs: list[Bug]) -> None:
        if name in self.cases:
            raise ValueError(f"two cases have the id `{name}`")
        self.cases[name], self.truth[name] = case, Truth(bugs=bugs)

    def add_entry(
        self, name: str, date: datetime.date | None, record: EntryRecord | None = None, **fields: Any
    ) -> Bundle:
        """An entry without rows, whose id is made from `name`."""
        bundle_id, number = to_id(name), 1
        while bundle_id in self.bundles:
            number += 1
            bundle_id = f"{to_id(name)}-{number}"
        if date is None:
            self.remarks["entries without a date (--date gives one)"] += 1
        submission = Submission(format=FORMAT, organization=NOT_STATED, date=date, **fields)
        self.records[bundle_id] = (record or EntryRecord()).model_copy(update={"run_by": "source"})
        return self.bundles.setdefault(bundle_id, Bundle(bundle_id, submission, []))

    def add_patch(self, bundle: Bundle, row: Row, patch: bytes) -> None:
        if patch.strip():
            row.patch = f"patches/{row.case}.diff"
            bundle.patches[row.patch] = patch

    def bug_keys(self, case: str, bundle: Bundle) -> dict[str, str]:
        return {bug.id: bug_key(bug, bundle.submission.track) for bug in self.truth[case].bugs}

    def add_outcome(
        self, case: str, bundle: Bundle, judge: Judge, check: OutcomeCheck, answer: bool | None, **more: Any
    ) -> None:
        """An outcome of the entry's run, tied to its patch where it has one."""
        patch = bundle.patches.get(f"patches/{case}.diff")
        run_fields = {"submission": bundle.id, "work": key_of(patch) if patch else None, **more}
        self.verdicts[case].append(
            Outcome(
                question="outcome",
                judge=judge.name,
                kind=judge.kind,
                check=check,
                answer=answer,
                **run_fields,
            )
        )

    def add_finding(self, bundle: Bundle, row: Row, finding: Finding, judge: Judge, answer: Answer) -> str:
        """Add a finding to a row, with the source's verdicts on it. Returns its key."""
        key, text, number = finding_key(finding), finding.description, 0
        # A verdict belongs to a finding's text, so equal texts that were judged differently must differ.
        while self._answers.get((row.case, key), answer) != answer:
            number += 1
            mark = bundle.id if number == 1 else f"{bundle.id}, {number}"
            finding = replace(finding, description=f"{text} [as judged for {mark}]")
            key = finding_key(finding)
        if number:
            self.remarks["findings marked `[as judged for …]`, as the same text had another verdict"] += 1
        row.findings.append(finding)
        if (row.case, key) not in self._answers:
            self._answers[row.case, key] = answer
            self.verdicts[row.case] += _verdicts(key, self.bug_keys(row.case, bundle), judge, answer)
        return key


def _verdicts(finding: str, bugs: dict[str, str], judge: Judge, answer: Answer) -> list[Verdict]:
    who: dict[str, Any] = {"judge": judge.name, "kind": judge.kind, "finding": finding}
    verdicts: list[Verdict] = []
    if judged := {name: key for name, key in bugs.items() if name not in answer.failed}:
        matches = sorted(answer.matches)
        verdicts.append(Match(question="match", bugs=judged, answer=matches, reason=answer.reason, **who))
    if failed := {name: key for name, key in bugs.items() if name in answer.failed}:
        reason = "The source's judge failed."
        verdicts.append(Match(question="match", bugs=failed, answer=None, reason=reason, **who))
    if answer.label:
        verdicts.append(Triage(question="triage", answer=answer.label, repeats=list(answer.repeats), **who))
    return verdicts
