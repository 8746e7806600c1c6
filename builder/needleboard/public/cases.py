"""Cases, as the public may see them: everything of an open case, and only the task of a held one."""

from functools import partial
from pathlib import Path

from needleboard.formats.bundle import Finding
from needleboard.formats.case import Case
from needleboard.formats.limits import DATA_FILE_BYTES, MIB
from needleboard.formats.paths import clean_path
from needleboard.formats.problems import refusal
from needleboard.formats.seals import seal
from needleboard.formats.truth import Bug
from needleboard.matching.cases import Judgements
from needleboard.matching.model import JudgedCase, JudgedFinding, Run
from needleboard.store.files import read_bytes
from needleboard.store.project import Project
from needleboard.store.sources import read_sources, source_files

from .model import BugResult, CaseView, OpenCase, PublicFinding, PublicRun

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
            views[name] = CaseView(
                id=name, case=public, tracks=tracks, seal=project.seals.get(name), open=opened
            )
    return views


def _open_case(project: Project, name: str, judged: list[JudgedCase]) -> OpenCase:
    case, truth, sealed = project.cases[name], project.truth[name], project.seals.get(name)
    return OpenCase(
        bugs=sorted(truth.bugs, key=lambda bug: bug.id),
        disputed=truth.disputed,
        excluded=truth.excluded,
        set_aside={on_track.track: on_track.set_aside for on_track in judged if on_track.set_aside},
        runs=lambda: {on_track.track: list(map(_run, on_track.runs)) for on_track in judged},
        code=partial(_code, project.folder, case, truth.bugs),
        diff=partial(_diff, project.folder, case),
        matches_seal=seal(truth, sealed.round) == sealed if sealed else None,
    )


def _inside(folder: Path, relative: str) -> Path:
    """A link must not carry a file from elsewhere, such as the held folder, onto a page."""
    path = folder / relative
    if not path.resolve().is_relative_to(folder.resolve()):
        raise refusal(path, "it links to a place outside benchmark/", "put the files themselves there")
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


def _run(run: Run) -> PublicRun:
    findings = sorted(map(_finding, run.findings, run.as_written), key=_matches_first)
    only_bug = next(iter(run.bugs)) if len(run.bugs) == 1 else None
    # A ruling on the whole case goes over one on its only bug.
    rulings = sorted(run.rulings.items(), key=lambda item: (item[0][0], item[0][1] is None))
    row = run.row
    return PublicRun(
        entry=run.bundle.id,
        trial=run.trial,
        attempt=run.attempt,
        status=run.status,
        cost_usd=row.cost_usd if row else None,
        seconds=row.seconds if row else None,
        said=findings,
        bugs={bug: _bug_result(run, bug) for bug in run.bugs},
        patch=run.patch,
        fixed=run.fixed,
        rulings={subject: ruling for (subject, bug), ruling in rulings if bug in (None, only_bug)},
        input_tokens=row.input_tokens if row else None,
        output_tokens=row.output_tokens if row else None,
        log=row.log if row else None,
    )


def _matches_first(public: PublicFinding) -> tuple[bool, bool, str, int]:
    return not public.matches, not public.pending, public.finding.file or "", public.finding.line or 0


def _finding(judged: JudgedFinding, as_written: Finding) -> PublicFinding:
    if not (judged.matched or judged.pending or judged.rulings):
        return PublicFinding(as_written, (), (), (), judged.triage)
    # Of a match, only the verdicts that made it one.
    bugs = sorted(judged.rulings.keys() & (judged.matched or judged.rulings))
    verdicts = {id(verdict): verdict for bug in bugs for verdict in judged.rulings[bug].verdicts}
    return PublicFinding(
        finding=as_written,
        matches=tuple(sorted(judged.matched)),
        pending=tuple(sorted(judged.pending)),
        verdicts=tuple(verdicts.values()),
        triage=None if judged.matched else judged.triage,
    )


def _bug_result(run: Run, bug: str) -> BugResult:
    outcome, detection = run.ruling("found", bug), run.detection(bug)
    if bug in run.confirmed:
        return BugResult("found", detection, None, outcome)
    if bug in run.possible:
        return BugResult("pending", detection, "It awaits a verdict.", outcome)
    if run.status != "ok":
        why = _NOT_ANSWERED[run.status]
    elif run.row is None:
        why = "The source does not credit it with this bug, and published no findings."
    elif not run.findings:
        why = "It reported nothing on this case."
    elif bug in run.same_file:
        why = "It reported on the right file, but not this bug."
    else:
        why = "None of its findings describes this bug."
    return BugResult("missed", detection, why, outcome)
