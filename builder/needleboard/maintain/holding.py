"""Turn cases that were never published into held ones."""

import gzip
import io
import secrets
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from needleboard.formats.case import Case
from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import DataError, Problem, quoted, raise_errors, refusal, suggest
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.code.sources import history_in, read_sources
from needleboard.store.held.exposure import anonymous_diff, as_problems, exposures
from needleboard.store.held.history import staged_secrets
from needleboard.store.held.overlaps import overlapping_tracks
from needleboard.store.parsing.files import read_verbatim
from needleboard.store.project import Project
from needleboard.store.revisions import load_revisions
from needleboard.store.writing.editing import with_fields
from needleboard.store.writing.saving import yaml_text
from needleboard.store.writing.transaction import Transaction
from needleboard.system.git import git

from .sealing import new_salt, seal_held


def hold(
    change: Transaction, project: Project, names: list[str], *, private_code: bool = False
) -> dict[str, str]:
    """Give each case an opaque id and a snapshot, and move its truth. Returns the new ids by the old."""
    with scratch_folder() as scratch:
        checkouts = Checkouts(project, scratch)
        public = _ever_public(project)
        raise_errors(problem for name in names if (problem := _obstacle(project, name, public, checkouts)))
        raise_errors(_staged(project, names))
        code = {name: scratch / f"case-{number}" for number, name in enumerate(names)}
        for name in names:
            checkouts.export(name, code[name])
        refuse_exposure(project, code, private_code=private_code)
        known = overlapping_tracks(project)
        raise_errors(problem for problem in overlapping_tracks(project, names) if problem not in known)
        snapshots: dict[bytes, str] = {}
        public_code = {project.folder / path for name in names for path in _files_of(project.cases[name])}
        renamed = {
            name: _hold_case(change, project, name, code[name], snapshots, private_code) for name in names
        }
    if private_code and (kept := sorted(path for path in public_code if not change.removes(path))):
        cause = "it would stay in the public tree, as another case uses it or it has links or history"
        raise refusal(kept[0], cause, "hold that case too, or give this one a plain copy of its own")
    seal_held(change, project)
    return renamed


def refuse_exposure(project: Project, code: Mapping[str, Path], *, private_code: bool = False) -> None:
    """Stop if holding these cases would give any away. What is exposed already is no reason to stop."""
    cases = {
        name: case.model_copy(update={"private_code": private_code}) if name in code else case
        for name, case in project.cases.items()
    }
    found = exposures(replace(project, cases=cases), code)
    if found:
        others = {name: truth for name, truth in project.truth.items() if name not in code}
        earlier = replace(
            project, cases={name: cases[name] for name in cases.keys() - code.keys()}, truth=others
        )
        known = {exposure.case for exposure in exposures(earlier)}
        raise_errors(as_problems(project, [exposure for exposure in found if exposure.case not in known]))


def opaque_id() -> str:
    return f"h-{secrets.token_hex(4)}"


def _ever_public(project: Project) -> set[str]:
    """Cases whose truth is in git or in a revision, or that a bundle has answered by name."""
    known = {name for revision in load_revisions(project) for name in revision.cases}
    known |= {row.case for bundle in project.bundles.values() for row in bundle.rows}
    try:
        listed = git(project.root, "log", "--all", "--name-only", "--format=", "--", "benchmark/truth")
    except DataError:
        return known
    return known | {Path(line).stem for line in listed.decode(errors="replace").splitlines()}


def _obstacle(project: Project, name: str, public: set[str], checkouts: Checkouts) -> Problem | None:
    path = project.case_file(name)
    if name not in project.cases:
        return Problem(path, f"there is no case {quoted(name)}", suggest(name, project.cases, "check its id"))
    if project.cases[name].held:
        return Problem(path, "the case is held already", "leave it out")
    if project.cases[name].draft:
        return Problem(path, "the case is a draft", "run `needleboard accept` on it first")
    if name in public:
        cause = "its truth is in git or a revision, or a bundle names it, so it can no longer be kept secret"
        return Problem(path, cause, "hold cases before they are committed or run")
    return checkouts.problem(name)


def _staged(project: Project, names: list[str]) -> list[Problem]:
    secret = {path for name in names for path in (project.truth_file(name), project.verdict_file(name))}
    return staged_secrets(project, "benchmark", lambda path, _: project.root / path in secret)


def _hold_case(
    change: Transaction,
    project: Project,
    name: str,
    code: Path,
    snapshots: dict[bytes, str],
    private_code: bool,
) -> str:
    """The truth leaves the public tree once it is safe, and before any file there names the held case."""
    opaque, old_diff = opaque_id(), project.diff(name)
    open_truth, open_verdicts = project.truth_file(name), project.verdict_file(name)
    case, archive = project.cases.pop(name), snapshot(code)
    # Cases on the same code share its snapshot.
    source = snapshots.setdefault(archive, f"sources/{opaque}.tar.gz")
    fields = {
        "held": True,
        "private_code": private_code,
        "source": source,
        "diff": old_diff and f"diffs/{opaque}.diff",
        # Lines that hold on one track would be a hint on the others.
        "lines": [at for at in case.lines if not at.track],
    }
    project.cases[opaque] = case.model_copy(
        update=fields | dict.fromkeys(("title", "url", "commit", "clone")) | {"commits": {}}
    )
    truth = project.truth[opaque] = project.truth.pop(name)
    change.write(project.truth_file(opaque), with_fields(open_truth, truth, salt=new_salt()))
    if open_verdicts.exists():
        change.write(project.verdict_file(opaque), open_verdicts.read_bytes())
    for path in (open_truth, open_verdicts, project.case_file(name), *_unused_files(project, case)):
        change.remove(path)
    if opaque in source and (new_source := project.source(opaque)):
        change.write(new_source, archive)
    if old_diff and (new_diff := project.diff(opaque)):
        change.write(new_diff, anonymous_diff(read_verbatim(old_diff, DATA_FILE_BYTES)))
    change.write(project.case_file(opaque), yaml_text(project.cases[opaque]))
    return opaque


def _unused_files(project: Project, case: Case) -> Iterator[Path]:
    """Left behind, the old code and diff would tie the opaque id to a telling name."""
    in_use = [
        (project.folder / path).resolve()
        for other in project.cases.values()
        if not other.private_code
        for path in _files_of(other)
    ]
    for path in (project.folder / path for path in _files_of(case)):
        real = path.resolve()
        if any(real.is_relative_to(other) or other.is_relative_to(real) for other in in_use):
            continue
        # A snapshot has no links and no history, so a folder with either is the only copy of them.
        if path.is_file() or not (history_in(path) or any(map(Path.is_symlink, (path, *path.rglob("*"))))):
            yield path


def _files_of(case: Case) -> list[str]:
    return [path for path in (case.source, case.diff) if path]


def snapshot(code: Path) -> bytes:
    """An archive with no owners and no dates, which could point at a commit."""
    buffer = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=buffer, mode="wb", mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as archive,
    ):
        for name, content in read_sources(code):
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755 if (code / name).stat().st_mode & 0o100 else 0o644
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
