"""Judge every entry's runs, case by case."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from needleboard.formats.benchmark import Limits
from needleboard.formats.bundle import Bundle, Finding, Row
from needleboard.formats.keys import bug_key, finding_key
from needleboard.formats.paths import clean_path, is_absolute
from needleboard.formats.verdict import Judged
from needleboard.matching.credit import credit
from needleboard.matching.model import JudgedCase, JudgedRun, RunStatus
from needleboard.matching.outcomes import RunVerdicts, is_fixed
from needleboard.matching.pairs import judge_pairs
from needleboard.matching.reproduction import reproduces
from needleboard.matching.rulings import that_count
from needleboard.store.project import Project
from needleboard.store.sources import basis_key, source_files

# By track, then by case.
Judgements = dict[str, dict[str, JudgedCase]]


def judge_project(project: Project) -> Judgements:
    """Every case whose truth is loaded, on every track."""
    return {track: TrackJudge(project, track).judge_all() for track in project.benchmark.tracks}


class TrackJudge:
    """Judges a track's cases. `judge` reads the project's truth and verdicts afresh on each call."""

    def __init__(self, project: Project, track: str, bases: Mapping[str, str | None] | None = None) -> None:
        self.project = project
        self.track_id = track
        self.track = project.benchmark.tracks[track]
        # Given only to judge against an earlier revision's code and tests.
        self._bases = bases or {}
        self._entries: list[tuple[Bundle, int, dict[str, list[Row]]]] = []
        for bundle in project.bundles.values():
            if bundle.submission.track == track:
                rows: dict[str, list[Row]] = {}
                for row in bundle.rows:
                    rows.setdefault(row.case, []).append(row)
                self._entries.append((bundle, trials_of(bundle), rows))

    def judge_all(self) -> dict[str, JudgedCase]:
        cases = [case for case in self.project.cases_of(self.track_id) if case in self.project.truth]
        return {case: self.judge(case) for case in cases}

    def judge(self, case: str) -> JudgedCase:
        truth = self.project.truth[case]
        bugs = {bug_key(bug, self.track_id): bug for bug in sorted(truth.bugs, key=lambda bug: bug.id)}
        verdicts = that_count(self.track, self.project.verdicts.get(case, []))
        fixing = self.track.task == "fix"
        basis = (self._bases.get(case) or basis_key(self.project, case)) if fixing else None
        runs = self._runs(case, RunVerdicts(verdicts, list(bugs), basis))
        files = cache(lambda: self._files(case))
        pairs = judge_pairs(_index_findings(runs), bugs, verdicts, self.track_id, self.track, files)
        set_aside = truth.excluded or (_why_unfixable(bool(bugs), verdicts, basis) if fixing else None)
        ranked_by = None if fixing or set_aside else self.track.metric
        for run in runs:
            if run.status == "ok":
                credit(run, pairs, len(bugs), ranked_by)
                run.fixed = is_fixed(run) if fixing else False
        return JudgedCase(case, self.track_id, list(bugs.values()), list(bugs), basis, set_aside, pairs, runs)

    def _runs(self, case: str, verdicts: RunVerdicts) -> list[JudgedRun]:
        runs = []
        edition = self.project.cases[case].edition
        for bundle, trials, rows_by_case in self._entries:
            if bundle.submission.edition < edition:
                continue
            rows = rows_by_case.get(case, [])
            own = [
                JudgedRun(bundle, row.trial, row.attempt, _status(row, self.track.limits), row)
                for row in rows
            ]
            if trials > 1 or len(rows) != 1:
                absent: RunStatus = "ok" if self.project.record(bundle.id).outcomes_only else "missing"
                present = {row.trial for row in rows}
                own += [
                    JudgedRun(bundle, n, 1, absent, None) for n in range(1, trials + 1) if n not in present
                ]
                own.sort(key=lambda run: (run.trial, run.attempt))
            if verdicts:
                _rule_on(own, verdicts)
            runs += own
        return runs

    def _files(self, name: str) -> list[str]:
        case = self.project.cases[name]
        return [*case.scope, *(source_files(self.project.folder / case.source) if case.source else ())]


def trials_of(bundle: Bundle) -> int:
    return max((row.trial for row in bundle.rows), default=1)


def _status(row: Row, limits: Limits) -> RunStatus:
    too_dear = limits.cost_usd is not None and (row.cost_usd or 0) > limits.cost_usd
    too_slow = limits.seconds is not None and (row.seconds or 0) > limits.seconds
    return "over-limit" if row.status == "ok" and (too_dear or too_slow) else row.status


def _rule_on(runs: list[JudgedRun], verdicts: RunVerdicts) -> None:
    """Rule on one entry's runs, which are in order. What an attempt looked up, the later ones know too."""
    contaminated = set()
    for run in runs:
        verdicts.rule_on(run)
        if run.answer("contaminated"):
            contaminated.add(run.trial)
        if run.trial in contaminated:
            run.status = "contaminated"
        if run.status != "ok":
            run.unsure = 0


def _index_findings(runs: list[JudgedRun]) -> dict[str, Finding]:
    """The distinct findings of the runs that count, by key, with each run's indexes filled in."""
    findings: dict[str, Finding] = {}
    keys_by_run = []
    for run in runs:
        own: dict[str, Finding] = {}
        if run.status == "ok" and run.row:
            own = {finding_key(finding): finding for finding in run.row.findings}
            if len({finding.description for finding in own.values()}) < len(run.row.findings):
                own = _without_repeats(run.row.findings)
            findings.update(own)
        keys_by_run.append(own)
    # Sorted, so that the order of entries and rows changes nothing.
    index = {key: number for number, key in enumerate(sorted(findings))}
    for run, own in zip(runs, keys_by_run, strict=True):
        keys = sorted(own)
        run.findings, run.reports = [index[key] for key in keys], [own[key] for key in keys]
    return {key: findings[key] for key in index}


def _without_repeats(reported: list[Finding]) -> dict[str, Finding]:
    """One of each finding, whatever their order, even if a repeat has an absolute checkout prefix."""
    ordered = sorted(reported, key=lambda one: (one.suggested_fix or "", one.file or "", one.description))
    findings = {finding_key(finding): finding for finding in ordered}

    def has_twin(finding: Finding) -> bool:
        path = clean_path(finding.file or "")
        parts = path.split("/") if is_absolute(path) else []
        shorter = ("/".join(parts[start:]) for start in range(1, len(parts)))
        return any(finding_key(replace(finding, file=path)) in findings for path in shorter if path)

    return {key: finding for key, finding in findings.items() if not has_twin(finding)}


def _why_unfixable(has_bugs: bool, verdicts: Sequence[Judged], basis: str | None) -> str | None:
    if not has_bugs:
        return "It is a clean case, with nothing to fix."
    return (
        "Its checks do not reproduce the bug and its fix." if reproduces(verdicts, basis) is False else None
    )
