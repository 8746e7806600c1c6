"""Hold a case that was never published, and retire one that was held."""

import gzip
import io
import re
import secrets
import shutil
import tarfile
from pathlib import Path

from needleboard.formats.case import Case
from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import DataError, Problem, quoted, raise_errors, suggest
from needleboard.maintain.sealing import new_salt, seal_held
from needleboard.store.atomic import write_atomic
from needleboard.store.checkouts import Checkouts, scratch_folder
from needleboard.store.files import read_bytes
from needleboard.store.project import Project, yaml_path
from needleboard.store.revisions import load_revisions
from needleboard.store.saving import save_yaml, set_field
from needleboard.store.sources import history_in, read_sources
from needleboard.store.truth import changed_since_sealed
from needleboard.system.git import git


def hold(project: Project, names: list[str]) -> dict[str, str]:
    """Give each case an opaque id and a snapshot, and move its truth. Returns the new ids by the old."""
    renamed = {}
    with scratch_folder() as scratch:
        checkouts = Checkouts(project, scratch)
        public = _ever_public(project)
        raise_errors(problem for name in names if (problem := _obstacle(project, name, public, checkouts)))
        raise_errors(_left_open(project, names))
        for name in names:
            renamed[name] = opaque = f"h-{secrets.token_hex(4)}"
            checkouts.export(name, scratch / opaque)
            _write_held(project, name, opaque, scratch / opaque)
            _remove_open(project, name)
    seal_held(project)
    return renamed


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
    path = yaml_path(project.folder / "cases", name)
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


def _left_open(project: Project, names: list[str]) -> list[Problem]:
    """One mined fix can give several cases, and the truth of any of them tells the others'."""
    fixes = {bug.mined.fix_commit: name for name in names for bug in project.truth[name].bugs if bug.mined}
    return [
        Problem(
            project.truth_file(other), f"it has the same fix as {quoted(twin)}", "hold it too, or delete it"
        )
        for other, truth in project.truth.items()
        if other not in names and not project.cases[other].held
        for twin in {fixes.get(bug.mined.fix_commit) for bug in truth.bugs if bug.mined} - {None}
    ]


def _write_held(project: Project, name: str, opaque: str, code: Path) -> None:
    """The case file comes last, so that an interrupted command leaves no half-made case."""
    assert project.held_folder
    case, truth = project.cases[name], project.truth[name].model_copy(update={"salt": new_salt()})
    source, diff = f"sources/{opaque}.tar.gz", case.diff and f"diffs/{opaque}.diff"
    save_yaml(project.held_folder / "truth" / f"{opaque}.yaml", truth)
    if (verdicts := project.verdict_file(name)).exists():
        write_atomic(project.held_folder / "verdicts" / f"{opaque}.jsonl", verdicts.read_bytes())
    write_atomic(project.folder / source, _snapshot(code))
    if case.diff and diff:
        write_atomic(
            project.folder / diff, _anonymous(read_bytes(project.folder / case.diff, DATA_FILE_BYTES))
        )
    hidden = dict.fromkeys(("title", "url", "commit", "clone"))
    project.cases[opaque] = case.model_copy(update=hidden | {"held": True, "source": source, "diff": diff})
    project.truth[opaque] = truth
    # Changed and then renamed: at no moment is it both an open and a held case that would validate.
    save_yaml(path := yaml_path(project.folder / "cases", name), project.cases[opaque])
    path.rename(path.with_name(f"{opaque}.yaml"))


def _remove_open(project: Project, name: str) -> None:
    """Left behind, the old code and diff would tie the opaque id to a telling name."""
    project.truth_file(name).unlink()
    project.verdict_file(name).unlink(missing_ok=True)
    case = project.cases.pop(name)
    del project.truth[name]
    in_use = [(project.folder / path).resolve() for one in project.cases.values() for path in _files_of(one)]
    for path in (project.folder / path for path in _files_of(case)):
        real = path.resolve()
        if any(real.is_relative_to(other) or other.is_relative_to(real) for other in in_use):
            continue
        if path.is_file():
            path.unlink()
        # A snapshot has no links and no history, so a folder with either is the only copy of them.
        elif not (history_in(path) or any(inner.is_symlink() for inner in (path, *path.rglob("*")))):
            shutil.rmtree(path)


def _files_of(case: Case) -> list[str]:
    return [path for path in (case.source, case.diff) if path]


def _snapshot(code: Path) -> bytes:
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


def _anonymous(diff: bytes) -> bytes:
    """Without the commit message above it or the blob hashes in it."""
    start = re.search(rb"(?m)^(diff --git |--- \S)", diff)
    return re.sub(rb"(?m)^index [0-9a-f]+\.\.[0-9a-f]+.*\n", b"", diff[start.start() if start else 0 :])


def retire(project: Project, names: list[str]) -> None:
    """The seals stay, so that anyone can check that the published truth is what was held."""
    held = project.held_cases()
    problems = [
        Problem(
            project.folder / "cases",
            f"{quoted(name)} is not a held case",
            suggest(name, held, "check its id"),
        )
        for name in names
        if name not in held
    ]
    raise_errors(problems + changed_since_sealed(project))
    for name in names:
        private = [path for path in (project.truth_file(name), project.verdict_file(name)) if path.exists()]
        for path in private:
            write_atomic(project.folder / path.parent.name / path.name, path.read_bytes())
        set_field(yaml_path(project.folder / "cases", name), project.cases[name], "held", False)
        for path in private:
            path.unlink()
