"""The benchmark that an importer puts together. It is written only if all of it is valid."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.bundle import Bundle, Finding, Row, Submission
from needleboard.formats.case import Case
from needleboard.formats.entries import Entries, EntryRecord
from needleboard.formats.fields import FORMAT, ID_REMEDY, is_id, to_id
from needleboard.formats.keys import bug_key, finding_key, key_of
from needleboard.formats.problems import DataError, Problem, quoted, refusal
from needleboard.formats.truth import Bug, Truth
from needleboard.formats.verdict import Judge, Match, Outcome, OutcomeCheck, Triage, TriageLabel, Verdict
from needleboard.maintain.scaffold import write_scaffold
from needleboard.store.loading import load_project
from needleboard.store.writing.saving import bundle_files, json_lines, yaml_text
from needleboard.store.writing.transaction import refuse_filled, transaction

from .source import opened

# For names that the formats require and a source does not publish.
NOT_STATED = "Not stated"


@dataclass(frozen=True, slots=True)
class SourceAnswer:
    """What a source says of one finding. Bugs are named by id."""

    matches: frozenset[str] = frozenset()
    # The bugs on which the judge failed.
    failed: frozenset[str] = frozenset()
    # The bugs that the judge was never shown.
    unasked: frozenset[str] = frozenset()
    label: TriageLabel | None = None
    repeats: tuple[str, ...] = ()
    reason: str | None = field(default=None, compare=False)


class Imported:
    """A benchmark in memory, which an importer adds cases, entries and verdicts to."""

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
        self._answers: dict[tuple[str, str], SourceAnswer] = {}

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
        run_fields = judge.signs(submission=bundle.id, work=key_of(patch) if patch else None, **more)
        self.verdicts[case].append(Outcome(question="outcome", check=check, answer=answer, **run_fields))

    def add_finding(
        self, bundle: Bundle, row: Row, finding: Finding, judge: Judge, answer: SourceAnswer
    ) -> str:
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


def _verdicts(finding: str, bugs: dict[str, str], judge: Judge, answer: SourceAnswer) -> list[Verdict]:
    who = judge.signs(finding=finding)
    verdicts: list[Verdict] = []
    if judged := {name: key for name, key in bugs.items() if name not in answer.failed | answer.unasked}:
        matches = sorted(answer.matches)
        verdicts.append(Match(question="match", bugs=judged, answer=matches, reason=answer.reason, **who))
    if failed := {name: key for name, key in bugs.items() if name in answer.failed}:
        verdicts.append(Match(question="match", bugs=failed, answer=None, **who))
    if answer.label:
        verdicts.append(Triage(question="triage", answer=answer.label, repeats=list(answer.repeats), **who))
    return verdicts


def import_into(target: Path, sources: list[str], importer: partial[Imported]) -> Imported:
    """`importer` is called with each source's file or folder."""
    source = sources[0]
    with transaction(target, "import", once_with=(sources, importer.keywords)) as change:
        refuse_filled(target)
        folder = change.staged(target)
        with ExitStack() as clones:
            paths = [clones.enter_context(opened(one)) for one in sources]
            imported = _read(source, partial(importer, *paths))
        _fit_limits(imported)
        write_scaffold(change, target, imported.benchmark)
        for name, content in _files(imported):
            change.write(target / name, content)
        try:
            load_project(folder)
        except DataError as error:
            summary = Problem(source, "it does not make a valid benchmark", "nothing was written")
            moved = (
                replace(problem, file=target / Path(problem.file).relative_to(folder))
                for problem in error.problems[:10]
            )
            raise DataError(summary, *moved) from None
    return imported


def _read(source: str, importer: Callable[[], Imported]) -> Imported:
    remedy = "correct it in the source"
    try:
        imported = importer()
    except ValidationError as error:
        first = error.errors()[0]
        what = f"{error.title.lower()}'s {'.'.join(map(str, first['loc'])) or 'fields'}"
        cause = f"{quoted(first['input'])} cannot be a {what} ({first['msg']})"
        raise refusal(source, cause, remedy) from None
    except ValueError as error:
        raise refusal(source, str(error), remedy) from None
    if not imported.cases:
        raise refusal(source, "it holds no cases", "check that it is the source's whole folder")
    # Case ids become file names.
    if unsafe := [name for name in imported.cases if not is_id(name)]:
        raise refusal(source, f"the case id {quoted(unsafe[0])} is not safe as a file name", ID_REMEDY)
    return imported


def _fit_limits(imported: Imported) -> None:
    """The source's runs had no caps, so the tracks' caps are raised until every run fits."""
    for bundle in imported.bundles.values():
        limits = imported.benchmark.tracks[bundle.submission.track].limits
        for row in bundle.rows:
            limits.findings_per_case = max(limits.findings_per_case, len(row.findings))
            limits.finding_length = max(
                [limits.finding_length, *(len(finding.description) for finding in row.findings)]
            )


def _files(imported: Imported) -> Iterator[tuple[str, str | bytes]]:
    if imported.records:
        yield "benchmark/entries.yaml", yaml_text(Entries(entries=dict(sorted(imported.records.items()))))
    for name, case in imported.cases.items():
        yield f"benchmark/cases/{name}.yaml", yaml_text(case)
        yield f"benchmark/truth/{name}.yaml", yaml_text(imported.truth[name])
        if verdicts := imported.verdicts.get(name):
            yield f"benchmark/verdicts/{name}.jsonl", json_lines(verdicts)
    for bundle in imported.bundles.values():
        for name, content in bundle_files(bundle).items():
            yield f"submissions/{bundle.id}/{name}", content
    yield from imported.files.items()
