"""Judge every entry's runs, case by case."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from needleboard.formats.benchmark import Limits
from needleboard.formats.bundle import DETAILS, Finding, Row
from needleboard.formats.keys import bug_key, finding_key
from needleboard.formats.metrics import METRICS
from needleboard.formats.paths import clean_path, is_absolute
from needleboard.formats.truth import Bug
from needleboard.formats.verdict import Judged, Match, Triage, finding_name
from needleboard.store.code.basis import basis_key
from needleboard.store.code.sources import source_files
from needleboard.store.project import Project
from needleboard.store.truth import verdicts_on

from .credit import credit
from .model import NO_BUGS, JudgedCase, JudgedFinding, Run, RunStatus
from .pairs import judge_pairs
from .rulings import eligible_verdicts
from .run_verdicts import RunVerdicts, bearing_on_patches, credit_patch, reproduces


class TrackJudge:
    """Judges a track's cases. `judge` reads the project's truth and verdicts afresh on each call."""

    def __init__(
        self,
        project: Project,
        track: str,
        bases: Mapping[str, str | None] | None = None,
        *,
        for_review: bool = False,
    ) -> None:
        self.project = project
        # A review needs the matcher's opinion of every pair, and scoring only of those without a verdict.
        self._for_review = for_review
        self.track_id = track
        self.track = project.benchmark.tracks[track]
        # Given only to judge against an earlier revision's code and tests.
        self._bases = bases or {}
        self._entries = [
            (bundle, project.track(track, bundle.submission.edition).limits, bundle.packed)
            for bundle in project.bundles.values()
            if bundle.submission.track == track
        ]

    def judge(self, name: str, verdicts: Sequence[Judged] | None = None) -> JudgedCase:
        """`verdicts` are all those on the case, if the caller has read them already."""
        verdicts = verdicts_on(self.project, name) if verdicts is None else verdicts
        eligible = eligible_verdicts(self.track, verdicts)
        case = self._as_reported(name, eligible)
        judge_pairs(case, eligible, self.track, cache(partial(self._files, name)), self._for_review)
        self._credit(case)
        return case

    def _as_reported(self, name: str, verdicts: Sequence[Judged]) -> JudgedCase:
        """With its runs and their findings, none of them matched yet."""
        truth = self.project.truth[name]
        bugs = {bug.id: bug for bug in sorted(truth.bugs, key=lambda bug: bug.id)}
        bug_keys = {bug.id: bug_key(bug, self.track_id) for bug in bugs.values()}
        counting = {bug.id: bug for bug in self.track.task.scored(bugs.values())}
        basis, set_aside = None, truth.excluded
        if self.track.task.takes_patches:
            basis = self._bases.get(name) or basis_key(self.project, name)
            set_aside = set_aside or _why_unfixable(bool(counting), verdicts, basis)
            verdicts = bearing_on_patches(self.track, verdicts, basis)
        runs = self._runs(name, counting, RunVerdicts(verdicts, bug_keys, basis))
        return JudgedCase(
            id=name,
            track=self.track_id,
            bugs=bugs,
            bug_keys=bug_keys,
            basis=basis,
            set_aside=set_aside,
            scored_bugs=[] if set_aside else list(counting),
            findings=_shared_findings(runs, verdicts),
            runs=runs,
        )

    def _credit(self, case: JudgedCase) -> None:
        takes_patches = self.track.task.takes_patches
        ranked_by = None if case.set_aside or takes_patches else METRICS[self.track.metric]
        for run in case.runs:
            if run.status == "ok":
                credit(run, ranked_by if run.attempt == 1 else None)
                if takes_patches:
                    credit_patch(run, self.track)

    def _runs(self, case: str, bugs: dict[str, Bug], verdicts: RunVerdicts) -> list[Run]:
        """In the order of entry, trial and attempt."""
        all_runs = []
        edition, task = self.project.cases[case].edition, self.track.task
        for bundle, limits, packed in self._entries:
            if bundle.submission.edition < edition:
                continue
            rows, trials = packed.on(case), packed.trials
            runs = [
                Run(task, bundle, row.trial, row.attempt, _status(row, limits), row, bugs) for row in rows
            ]
            if trials > 1 or len(rows) != 1:
                absent: RunStatus = "ok" if self.project.record(bundle.id).outcomes_only else "missing"
                missing = set(range(1, trials + 1)) - {row.trial for row in rows}
                runs += [Run(task, bundle, trial, 1, absent, None, bugs) for trial in missing]
                runs.sort(key=lambda run: (run.trial, run.attempt))
            if verdicts:
                _rule_on(runs, verdicts)
            all_runs += runs
        return all_runs

    def _files(self, name: str) -> list[str]:
        source = self.project.source(name)
        return [*self.project.cases[name].scope, *(source_files(source) if source else ())]


def _status(row: Row, limits: Limits) -> RunStatus:
    over_cost = limits.cost_usd is not None and (row.cost_usd or 0) > limits.cost_usd
    over_time = limits.seconds is not None and (row.seconds or 0) > limits.seconds
    return "over-limit" if row.status == "ok" and (over_cost or over_time) else row.status


def _rule_on(runs: list[Run], verdicts: RunVerdicts) -> None:
    """Rule on one entry's runs, in order. An attempt that looked up the answer spoils the later ones too."""
    contaminated = set()
    for run in runs:
        verdicts.rule_on(run)
        if run.answer("contaminated"):
            contaminated.add(run.trial)
        if run.trial in contaminated:
            run.status = "contaminated"
        if run.status != "ok":
            run.unsure = NO_BUGS


def _shared_findings(runs: list[Run], verdicts: Sequence[Judged]) -> dict[str, JudgedFinding]:
    """The findings of the runs that count, by name. Each run is given those that it reported."""
    reported = [distinct_findings(run.row.findings) if run.status == "ok" and run.row else {} for run in runs]
    on_findings = (verdict for verdict in verdicts if type(verdict) is Match or type(verdict) is Triage)
    if own := {(one.finding, one.submission) for one in on_findings if one.submission}:
        reported = [
            {
                finding_name(key, run.bundle.id if (key, run.bundle.id) in own else None): finding
                for key, finding in by_key.items()
            }
            for run, by_key in zip(runs, reported, strict=True)
        ]
    texts = {name: finding for by_name in reported for name, finding in by_name.items()}
    # Sorted, so that the order of entries and rows changes nothing.
    findings = {
        name: JudgedFinding(name.partition(" ")[0], name, texts[name], position)
        for position, name in enumerate(sorted(texts))
    }
    for run, by_name in zip(runs, reported, strict=True):
        names = sorted(by_name)
        run.findings, run.as_written = [findings[name] for name in names], [by_name[name] for name in names]
    return findings


def distinct_findings(reported: list[Finding]) -> dict[str, Finding]:
    """One of each finding, whatever their order, even if a repeat has an absolute checkout prefix."""
    findings = {finding_key(finding): finding for finding in reported}
    if len({finding.description for finding in findings.values()}) == len(reported):
        return findings
    ordered = sorted(
        reported,
        key=lambda one: [str(getattr(one, name) or "") for name in (*DETAILS, "file", "description")],
    )
    findings = {finding_key(finding): finding for finding in ordered}

    paths = {key: clean_path(finding.file or "") for key, finding in findings.items()}
    known = set(paths.values())

    def has_twin(key: str) -> bool:
        shorter = (paths[key][at + 1 :] for at, mark in enumerate(paths[key]) if mark == "/")
        twins = (replace(findings[key], file=path) for path in shorter if path and path in known)
        return is_absolute(paths[key]) and any(finding_key(twin) in findings for twin in twins)

    return {key: finding for key, finding in findings.items() if not has_twin(key)}


def _why_unfixable(has_bugs: bool, verdicts: Sequence[Judged], basis: str | None) -> str | None:
    if not has_bugs:
        return "It is a clean case, with nothing to fix."
    return (
        "Its checks do not reproduce the bug and its fix." if reproduces(verdicts, basis) is False else None
    )
