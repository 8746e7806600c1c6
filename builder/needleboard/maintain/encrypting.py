"""Bring stored bundles up to date: encrypt readable held rows, follow the keys, and open retired rows."""

from dataclasses import replace
from pathlib import Path

from needleboard.formats.bundle import Bundle
from needleboard.formats.encrypted import MANIFEST, Manifest
from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import Problem, raise_errors, refusal
from needleboard.store.entries.arrivals import arrival_of, has_arrived, results_key
from needleboard.store.entries.bundles import named_file, stray_files
from needleboard.store.held.held_rows import (
    Opened,
    changed_owner,
    encrypted_files,
    is_stale,
    manifest_text,
    opened_part,
    owner_of,
    public_files,
    readable_held_rows,
)
from needleboard.store.held.history import HeldNames, committed_held_files, staged_secrets
from needleboard.store.parsing.files import read_bytes, read_text
from needleboard.store.project import Project
from needleboard.store.revisions import load_revisions
from needleboard.store.writing.transaction import WORK_FOLDER, Transaction

from .arrivals import save_arrivals


def encrypt_readable(change: Transaction, project: Project, *, check_all: bool) -> dict[str, bool]:
    """Encrypt the bundles' readable held rows. Returns, by bundle, whether its rows have been public."""
    readable = {
        name: bundle for name, bundle in project.bundles.items() if readable_held_rows(project, bundle)
    }
    checked = project.bundles if check_all else readable
    committed = {
        name for name in checked if any(committed_held_files(project, "HEAD", f"submissions/{name}"))
    }
    raise_errors(
        problem
        for name, bundle in checked.items()
        for problem in _left_readable(project, bundle, name in committed)
    )
    revisions = load_revisions(project) if readable else []
    public = committed.union(*(revision.submissions for revision in revisions))
    for name, bundle in readable.items():
        arrival = arrival_of(project, bundle)
        encrypted = _encrypt(change, project, bundle, name in public)
        # Encrypting changes the digest of the results, which must not count as a new arrival.
        if arrival:
            arrival.results = results_key(project, encrypted)
    if any(has_arrived(project, name) for name in readable):
        save_arrivals(change, project)
    return {name: name in public for name in readable}


def _left_readable(project: Project, bundle: Bundle, is_committed: bool) -> list[Problem]:
    """Errors for the files that name a held case, and that the next commit would still publish."""
    within, names = f"submissions/{bundle.id}", HeldNames(project)
    folder = project.root / within
    cause = "it names a held case, and would stay readable since no row on that case names it"
    open_logs = {row.log for row in bundle.rows if row.log and not project.cases[row.case].held}
    problems = [
        Problem(path, cause, "move it out of the repository")
        for path in [*stray_files(bundle, folder), *(named_file(folder, name) for name in sorted(open_logs))]
        if names.in_path(path.relative_to(folder).as_posix())
        or names.in_words(read_bytes(path, DATA_FILE_BYTES))
    ]
    # A committed bundle is always in git's index. It is marked as having been public instead.
    if not is_committed:
        problems += staged_secrets(project, within, names.in_git)
    return problems


def _encrypt(change: Transaction, project: Project, bundle: Bundle, was_public: bool) -> Bundle:
    folder = project.root / "submissions" / bundle.id
    if bundle.manifest:
        cause = "it has both encrypted and readable rows on held cases"
        raise refusal(folder, cause, "remove the readable ones, or make the bundle again")
    files = public_files(project, bundle, was_public=was_public)
    del files["submission.yaml"]
    readable = {name: named_file(folder, name) for name in ("results.jsonl", *bundle.files)}
    for path in readable.values():
        # The vendor cannot decrypt the rows, so a readable copy is kept where git ignores it.
        change.write(
            project.root / WORK_FOLDER / "readable" / path.relative_to(folder.parent), path.read_bytes()
        )
    kept = {path for name, path in readable.items() if name in files}
    for path in _with_emptied_folders(folder, set(readable.values()) - kept):
        change.remove(path)
    for name, content in files.items():
        if name not in bundle.patches and name not in bundle.logs:
            change.write(folder / name, content)
    return replace(bundle, manifest=Manifest.model_validate_json(files[MANIFEST]))


def _with_emptied_folders(folder: Path, files: set[Path]) -> list[Path]:
    """The paths to remove: each of these files, or its folder if nothing else would be left in that."""
    staying = (path for path in folder.rglob("*") if not path.is_dir() and path not in files)
    needed = {folder, *(parent for path in staying for parent in path.parents)}
    return sorted({next(path for path in (file, *file.parents) if path.parent in needed) for file in files})


def update_encrypted(change: Transaction, project: Project) -> list[str]:
    """Encrypt entries again for new recipients or a new owner, and publish their rows on retired cases."""
    stale = {
        name: bundle
        for name, bundle in project.bundles.items()
        if is_stale(project, bundle) or changed_owner(bundle)
    }
    updated = []
    for name, bundle in stale.items():
        assert bundle.manifest
        folder, owner = project.root / "submissions" / name, owner_of(bundle)
        manifest = bundle.manifest.model_copy(update={"owner": owner} if changed_owner(bundle) else {})
        if opened := opened_part(project, bundle):
            files = _updated_files(project, folder, manifest, opened)
        elif changed_owner(bundle):
            # Its rows are all retired, or cannot be used, so nothing is left to encrypt.
            files = {MANIFEST: manifest_text(manifest)}
        else:
            continue
        for path, content in files.items():
            change.write(folder / path, content)
        updated.append(name)
    return updated


def _updated_files(
    project: Project, folder: Path, manifest: Manifest, opened: Opened
) -> dict[str, str | bytes]:
    part = opened.part
    retired = [
        case for case in manifest.digests if not project.cases[case].held and case not in manifest.salts
    ]
    files = _with_retired_rows(folder, retired, opened) if retired else {}
    salts = manifest.salts | {case: part.salts[case] for case in retired}
    updated = manifest.model_copy(update={"salts": salts})
    if part.owner == manifest.owner and set(manifest.recipients) == set(project.benchmark.recipients):
        return files | {MANIFEST: manifest_text(updated)}
    return files | encrypted_files(project, part.model_copy(update={"owner": manifest.owner}), dict(updated))


def _with_retired_rows(folder: Path, retired: list[str], opened: Opened) -> dict[str, str | bytes]:
    part, reader = opened
    stored = read_text(folder / "results.jsonl", DATA_FILE_BYTES).rstrip()
    lines = [stored, *(line for case in retired for line in reader.texts[case])]
    files = part.patches | part.logs
    named = {name: files[name] for row in reader.rows if row.case in retired for name in row.files}
    return {"results.jsonl": "".join(f"{line}\n" for line in lines if line), **named}
