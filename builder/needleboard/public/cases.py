"""Cases, as the public may see them: everything of an open case, and only the task of a held one."""

from functools import partial
from pathlib import Path

from needleboard.formats.bundle import Finding
from needleboard.formats.case import Case
from needleboard.formats.limits import DATA_FILE_BYTES, MIB
from needleboard.formats.paths import clean_path
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.seals import seal
from needleboard.formats.truth import Bug
from needleboard.matching.cases import Judgements
from needleboard.matching.model import JudgedCase, JudgedRun, members
from needleboard.public.model import BugResult, CaseView, OpenCase, Run, Said
from needleboard.store.files import read_bytes
from needleboard.store.project import Project
from needleboard.store.sources import read_sources, source_files

_FILES_WITHOUT_BUGS = 3
_NOT_ANSWERED = {
    "error": "The run failed.",
    "timeout": "The run timed out.",
    "missing": "The entry has no run on this case.",
    "over-limit": "The run went over the track's limit of cost or time.",
    "contaminated": "The run looked up the answer, so it counts as a miss.",
}


def case_views(project: Project, judgements: Judgements) -> dict[str, CaseView]:
    views = {}
    for name, case in project.cases.items():
        if not case.draft:
            tracks = [track for track in project.benchmark.tracks if case.is_in(track)]
            opened = (
                None
                if case.held
                else _open_case(project, name, [judgements[track][name] for track in tracks])
            )
            # A local path is nobody else's business.
            public = case.model_copy(update={"clone": None}) if case.clone else case
            views[name] = CaseView(name, public, tracks, project.seals.get(name), opened)
    return views


def _open_case(project: Project, name: str, judged: list[JudgedCase]) -> OpenCase:
    case, truth, sealed = project.cases[name], project.truth[name], project.seals.get(name)
    return OpenCase(
        sorted(truth.bugs, key=lambda bug: bug.id),
        truth.disputed,
        truth.excluded,
        {one.track: one.set_aside for one in judged if one.set_aside},
        lambda: {one.track: [_run(run, one) for run in one.runs] for one in judged},
        partial(_code, project.folder, case, truth.bugs),
        partial(_diff, project.folder, case),
        seal(truth, sealed.round) == sealed if sealed else None,
    )


def _inside(folder: Path, relative: str) -> Path:
    """A link must not carry a file from elsewhere, such as the held folder, onto a page."""
    path = folder / relative
    if not path.resolve().is_relative_to(folder.resolve()):
        raise DataError(
            Problem(path, "it links to a place outside benchmark/", "put the files themselves there")
        )
    return path


def _code(folder: Path, case: Case, bugs: list[Bug]) -> dict[str, str]:
    if not case.source:
        return {}
    source = _inside(folder, case.source)
    wanted = sorted({clean_path(at.file) for bug in bugs for at in bug.locations})
    if not wanted:
        in_scope = (name for name in source_files(source) if name.startswith(tuple(case.scope or [""])))
        wanted = list(in_scope)[:_FILES_WITHOUT_BUGS]
    files = sorted(read_sources(source, wanted))
    return {
        name: data.decode("utf-8-sig", "replace")
        for name, data in files
        if len(data) < MIB and b"\0" not in data
    }


def _diff(folder: Path, case: Case) -> str | None:
    return (
        read_bytes(_inside(folder, case.diff), DATA_FILE_BYTES).decode("utf-8-sig", "replace")
        if case.diff
        else None
    )


def _run(run: JudgedRun, case: JudgedCase) -> Run:
    row = run.row
    said = [_said(*one, case) for one in zip(run.findings, run.reports, strict=True)]
    said.sort(
        key=lambda one: (not one.matches, not one.pending, one.finding.file or "", one.finding.line or 0)
    )
    patch = run.bundle.patches[row.patch].decode(errors="replace") if row and row.patch else None
    return Run(
        run.bundle.id,
        run.trial,
        run.attempt,
        run.status,
        row.cost_usd if row else None,
        row.seconds if row else None,
        said,
        {bug.id: _bug_result(run, index) for index, bug in enumerate(case.bugs)},
        patch,
        run.fixed,
        {
            subject: ruling
            for (subject, bug), ruling in sorted(run.rulings.items(), key=str)
            if bug in (None, 0)
        },
    )


def _said(finding: int, report: Finding, case: JudgedCase) -> Said:
    pairs = case.pairs
    matched, pending, rulings = pairs.matched[finding], pairs.pending[finding], pairs.rulings.get(finding)
    if not (matched or pending or rulings):
        return Said(report, (), (), (), pairs.triage.get(finding))
    telling = (
        [rulings[bug] for bug in sorted(rulings) if not matched or matched >> bug & 1] if rulings else ()
    )
    return Said(
        report,
        tuple(case.bugs[bug].id for bug in members(matched)) if matched else (),
        tuple(case.bugs[bug].id for bug in members(pending)) if pending else (),
        tuple({id(verdict): verdict for ruling in telling for verdict in ruling.verdicts}.values())
        if telling
        else (),
        None if matched else pairs.triage.get(finding),
    )


def _bug_result(run: JudgedRun, bug: int) -> BugResult:
    outcome, detection = run.ruling("found", bug), run.detection(bug)
    if run.confirmed >> bug & 1:
        return BugResult("found", detection, None, outcome)
    if run.possible >> bug & 1:
        guess = "found" if run.found >> bug & 1 else "missed"
        return BugResult("pending", detection, f"It awaits a verdict, and is estimated as {guess}.", outcome)
    if run.status != "ok":
        why = _NOT_ANSWERED[run.status]
    elif run.row is None:
        why = "The source does not credit it with this bug, and published no findings."
    elif not run.findings:
        why = "It reported nothing on this case."
    elif run.same_file >> bug & 1:
        why = "It reported on the right file, but not this bug."
    else:
        why = "None of its findings describes this bug."
    return BugResult("missed", detection, why, outcome)
