"""Bring stored bundles up to date: encrypt readable held rows, follow the keys, and open retired rows."""

from dataclasses import replace

from needleboard.formats.bundle import Bundle
from needleboard.formats.encrypted import MANIFEST
from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import refusal
from needleboard.store.files import read_text
from needleboard.store.held_rows import (
    Opened,
    encrypted_files,
    is_stale,
    manifest_text,
    open_bundles,
    public_files,
)
from needleboard.store.history import committed_held_files
from needleboard.store.project import Project
from needleboard.store.revisions import load_revisions
from needleboard.store.transaction import WORK_FOLDER, Transaction


def encrypt_readable(change: Transaction, project: Project, bundle: Bundle) -> bool:
    """Encrypt a bundle's held rows, and tell whether they have been public."""
    folder = project.root / "submissions" / bundle.id
    if bundle.manifest:
        cause = "it has both encrypted and readable rows on held cases"
        raise refusal(folder, cause, "remove the readable ones, or make the bundle again")
    boards = (board for revision in load_revisions(project) for board in revision.boards)
    recorded = any(entry.submission == bundle.id for board in boards for entry in board.entries)
    was_public = recorded or any(committed_held_files(project, "HEAD", f"submissions/{bundle.id}"))
    files = public_files(project, bundle, was_public=was_public)
    del files["submission.yaml"]
    for name in ("results.jsonl", *bundle.patches):
        path = folder / name.replace("\\", "/")
        # Its author has no key, and may have no other copy.
        change.write(
            project.root / WORK_FOLDER / "readable" / path.relative_to(folder.parent), path.read_bytes()
        )
        if name not in files:
            change.remove(path)
    for name, content in files.items():
        if name not in bundle.patches:
            change.write(folder / name, content)
    return was_public


def update_encrypted(change: Transaction, project: Project) -> list[str]:
    """Encrypt entries again where the recipients have changed, and publish their rows on retired cases."""
    bundles = project.bundles
    stale = {name: bundle for name, bundle in bundles.items() if is_stale(project, bundle)}
    updated = []
    for name, opened in open_bundles(replace(project, bundles=stale)).items() if stale else ():
        for path, content in _updated_files(project, bundles[name], opened).items():
            change.write(project.root / "submissions" / name / path, content)
        updated.append(name)
    return updated


def _updated_files(project: Project, bundle: Bundle, opened: Opened) -> dict[str, str | bytes]:
    assert bundle.manifest
    (part, reader), manifest = opened, bundle.manifest
    retired = [
        case for case in manifest.digests if not project.cases[case].held and case not in manifest.salts
    ]
    manifest.salts = manifest.salts | {case: part.salts[case] for case in retired}
    files: dict[str, str | bytes] = {MANIFEST: manifest_text(manifest)}
    if retired:
        stored = read_text(
            project.root / "submissions" / bundle.id / "results.jsonl", DATA_FILE_BYTES
        ).rstrip()
        lines = [stored, *(line for case in retired for line in reader.texts[case])]
        files["results.jsonl"] = "".join(f"{line}\n" for line in lines if line)
        files |= {
            row.patch: part.patches[row.patch] for row in reader.rows if row.patch and row.case in retired
        }
    if set(manifest.recipients) != set(project.benchmark.recipients):
        files |= encrypted_files(project, part, dict(manifest))
    return files
