"""Hold a case that was never published, keep its seal up to date, and retire it."""

import gzip
import io
import re
import secrets
import tarfile
from collections.abc import Collection, Iterator
from pathlib import Path

from needleboard.formats.case import Case
from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import DataError, Problem, quoted, raise_errors, suggest
from needleboard.formats.seals import Seals, seal
from needleboard.store.checkouts import Checkouts, scratch_folder
from needleboard.store.editing import with_fields
from needleboard.store.files import read_bytes
from needleboard.store.project import Project
from needleboard.store.revisions import load_revisions
from needleboard.store.saving import yaml_text
from needleboard.store.sources import history_in, read_sources
from needleboard.store.transaction import Transaction
from needleboard.store.truth import broken_seals, changed_since_sealed
from needleboard.system.git import git


def hold(change: Transaction, project: Project, names: list[str]) -> dict[str, str]:
    """Give each case an opaque id and a snapshot, and move its truth. Returns the new ids by the old."""
    renamed = {}
    change.include(project.held_folder)
    with scratch_folder() as scratch:
        checkouts = Checkouts(project, scratch)
        public = _ever_public(project)
        raise_errors(problem for name in names if (problem := _obstacle(project, name, public, checkouts)))
        raise_errors(_left_open(project, names))
        for name in names:
            renamed[name] = opaque = f"h-{secrets.token_hex(4)}"
            checkouts.export(name, scratch / opaque)
            _hold_case(change, project, name, opaque, scratch / opaque)
    # The first release could leave a copy of a truth file there when it was killed.
    for leftover in project.folder.glob("*/.*.partial"):
        change.remove(leftover)
    seal_held(change, project)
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


def _hold_case(change: Transaction, project: Project, name: str, opaque: str, code: Path) -> None:
    """The truth leaves the public tree once it is safe, and before any file there names the held case."""
    case, truth = project.cases[name], project.truth.pop(name)
    open_truth, open_verdicts = project.truth_file(name), project.verdict_file(name)
    source, diff = f"sources/{opaque}.tar.gz", case.diff and f"diffs/{opaque}.diff"
    hidden = dict.fromkeys(("title", "url", "commit", "clone"))
    project.cases[opaque] = case.model_copy(update=hidden | {"held": True, "source": source, "diff": diff})
    project.truth[opaque] = truth
    change.write(project.truth_file(opaque), with_fields(open_truth, truth, salt=new_salt()))
    if open_verdicts.exists():
        change.write(project.verdict_file(opaque), open_verdicts.read_bytes())
    del project.cases[name]
    for path in (open_truth, open_verdicts, project.case_file(name), *_unused_files(project, case)):
        change.remove(path)
    change.write(project.folder / source, _snapshot(code))
    if case.diff and diff:
        change.write(
            project.folder / diff, _anonymous(read_bytes(project.folder / case.diff, DATA_FILE_BYTES))
        )
    change.write(project.case_file(opaque), yaml_text(project.cases[opaque]))


def _unused_files(project: Project, case: Case) -> Iterator[Path]:
    """Left behind, the old code and diff would tie the opaque id to a telling name."""
    in_use = [
        (project.folder / path).resolve() for other in project.cases.values() for path in _files_of(other)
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


def retire(change: Transaction, project: Project, names: list[str]) -> None:
    """The seals stay, so that anyone can check that the published truth is what was held."""
    held = project.held_cases()
    problems = [
        Problem("retire", f"{quoted(name)} is not a held case", suggest(name, held, "check its id"))
        for name in names
        if name not in held
    ]
    raise_errors(problems + changed_since_sealed(project))
    change.include(project.held_folder)
    for name in names:
        private = [path for path in (project.truth_file(name), project.verdict_file(name)) if path.exists()]
        for path in private:
            change.write(project.folder / path.parent.name / path.name, path.read_bytes())
        case_file = project.case_file(name)
        change.write(case_file, with_fields(case_file, project.cases[name], held=False))
        for path in private:
            change.remove(path)


def new_salt() -> str:
    return secrets.token_hex(16)


def seal_held(change: Transaction, project: Project, corrected: Collection[str] = ()) -> bool:
    """Seal every held case anew if any needs it, so that the digests do not show which one changed.

    The seals of retired cases stay, except those of the `corrected` ones. Returns whether anything changed.
    """
    held = project.held_cases()
    for name in held:
        if not project.truth[name].salt:
            change.include(project.held_folder)
            path = project.truth_file(name)
            change.write(path, with_fields(path, project.truth[name], salt=new_salt()))
    seals = {name: stored for name, stored in project.seals.items() if name not in corrected or name in held}
    if not set(held).isdisjoint(broken_seals(project)) or not seals.keys() >= set(held):
        next_round = max((stored.round for stored in project.seals.values()), default=0) + 1
        seals |= {name: seal(project.truth[name], next_round) for name in held}
    if seals == project.seals:
        return False
    project.seals = dict(sorted(seals.items()))
    change.write(project.folder / "seals.yaml", yaml_text(Seals(seals=project.seals)))
    return True
