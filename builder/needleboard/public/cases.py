"""Cases, as the public may see them: everything of an open case, and only the task of a held one."""

from collections.abc import Callable
from pathlib import Path

from needleboard.formats.case import Case
from needleboard.formats.limits import DATA_FILE_BYTES, MIB
from needleboard.formats.paths import clean_path
from needleboard.formats.problems import refusal
from needleboard.formats.seals import seal
from needleboard.formats.tasks import FIX
from needleboard.formats.truth import Bug
from needleboard.matching.model import JudgedCase
from needleboard.store.code.sources import read_sources, source_files
from needleboard.store.parsing.files import read_verbatim
from needleboard.store.project import Project

from .model import CaseView, OpenCase
from .runs import public_run

_FILES_WITHOUT_BUGS = 3


def case_view(
    project: Project, name: str, set_aside: dict[str, str], judged: Callable[[], list[JudgedCase]]
) -> CaseView:
    """`set_aside` is by track. `judged` is called whenever an open case's runs are asked for."""
    case = project.cases[name]
    return CaseView(
        id=name,
        # `clone` is a path on the maintainer's machine.
        case=case.model_copy(update={"clone": None}) if case.clone else case,
        tracks=[track for track in project.benchmark.tracks if case.is_in(track)],
        seal=project.seals.get(name),
        open=None if case.held else _open_case(project, name, set_aside, judged),
        has_public_code=bool(case.source or case.clone or case.diff) and not case.private_code,
    )


def _open_case(
    project: Project, name: str, set_aside: dict[str, str], judged: Callable[[], list[JudgedCase]]
) -> OpenCase:
    case, truth, sealed = project.cases[name], project.truth[name], project.seals.get(name)
    fix_tracks = project.benchmark.tracks_for(FIX)
    return OpenCase(
        bugs=sorted(truth.bugs, key=lambda bug: bug.id),
        disputed=truth.disputed,
        excluded=truth.excluded,
        set_aside=set_aside,
        runs=lambda: {
            on.track: [public_run(run, on.bug_keys, on.track in fix_tracks) for run in on.runs]
            for on in judged()
        },
        code=lambda: _code(project.folder, case, truth.bugs),
        diff=lambda: _diff(project.folder, case),
        matches_seal=seal(truth, sealed.round) == sealed if sealed else None,
    )


def _inside(folder: Path, relative: str) -> Path:
    """Refuses a symbolic link out of the folder, which could put a held file on a page."""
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
        read_verbatim(_inside(folder, case.diff), DATA_FILE_BYTES).decode("utf-8-sig", "replace")
        if case.diff
        else None
    )
