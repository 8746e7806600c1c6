"""An entry's rows on held cases: encrypt them, check their manifest, and open them with the key."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from needleboard.formats import limits
from needleboard.formats.bundle import Bundle, PackedRows, Row
from needleboard.formats.encrypted import (
    ENCRYPTED,
    MANIFEST,
    HeldPart,
    Manifest,
    Owner,
    content_path,
    rows_digest,
)
from needleboard.formats.fields import FORMAT, fold
from needleboard.formats.problems import DataError, Problem, as_private, quoted, raise_errors, refusal
from needleboard.store.entries.arrivals import was_entered_by
from needleboard.store.entries.rows import RowReader, each_bundle
from needleboard.store.entries.sizes import too_large
from needleboard.store.parsing.document import Document
from needleboard.store.parsing.files import read_bytes
from needleboard.store.parsing.json_file import read_json
from needleboard.store.parsing.parse import parse, too_new
from needleboard.store.project import NotScored, Project
from needleboard.store.writing.saving import bundle_files, json_lines

from . import age

# Encrypted files are padded to at least this size. Nearly every entry fits, so a board's files look alike.
_LEAST_BYTES, _BYTES_PER_CASE = 1 << 16, 1 << 10
_MAKE_AGAIN = "make the bundle again with `needleboard run`, `bundle` or `encrypt`"
# The fields that maintainers may change. With another id, track or edition, the file could be a rival's.
_REOWNABLE = ("owner.organization", "owner.conditions")


def owner_of(bundle: Bundle) -> Owner:
    board = bundle.submission.model_dump(include={"track", "edition", "conditions"})
    return Owner(submission=bundle.id, organization=bundle.submission.organization, **board)


def changed_owner(bundle: Bundle) -> list[str]:
    """The fields in which an entry is no longer the one that its rows were encrypted for."""
    if not bundle.manifest:
        return []
    stated, actual = (
        dict(owner) | {"organization": fold(owner.organization)}
        for owner in (bundle.manifest.owner, owner_of(bundle))
    )
    return [field for field in stated if stated[field] != actual[field]]


def is_reownable(problem: Problem) -> bool:
    """Whether `encrypt --reown` ends this problem."""
    return Path(problem.file).name == MANIFEST and problem.field in _REOWNABLE


def readable_held_rows(project: Project, bundle: Bundle) -> list[Row]:
    held, encrypted = set(project.held_cases()), bundle.manifest.digests if bundle.manifest else {}
    return bundle.rows_on(held.difference(encrypted))


def is_stale(project: Project, bundle: Bundle) -> bool:
    """Whether the keys have changed, or a case has been retired, since its rows were encrypted."""
    if not (manifest := bundle.manifest) or not manifest.unopened:
        return False
    retired = any(not project.cases[case].held for case in manifest.unopened & project.cases.keys())
    return retired or set(manifest.recipients) != set(project.benchmark.recipients)


def require_recipients(project: Project) -> list[str]:
    if not project.benchmark.recipients:
        cause = "results on held cases are encrypted, and the benchmark names no key for that"
        remedy = "pull its latest version, or ask its maintainers to run `needleboard encrypt`"
        raise refusal(project.folder / "benchmark.yaml", cause, remedy, field="recipients")
    return project.benchmark.recipients


def public_files(project: Project, bundle: Bundle, *, was_public: bool = False) -> dict[str, str | bytes]:
    """The files of a bundle that is not encrypted yet, with nothing readable about held cases."""
    held = sorted(readable_held_rows(project, bundle), key=lambda row: (row.case, row.trial, row.attempt))
    if not held:
        return bundle_files(bundle)
    rows = [row for row in bundle.rows if not project.cases[row.case].held]
    if shared := {row.log for row in held if row.log} & {row.log for row in rows}:
        cause = (
            f"rows on both held and open cases name the log {quoted(min(shared))}, so it would be published"
        )
        raise refusal(bundle.id, cause, "give each case a log of its own")
    paths = _content_paths(bundle)
    lines: dict[str, list[str]] = {}
    for row in held:
        renamed = {field: paths[field][name] for field in paths if (name := getattr(row, field))}
        lines.setdefault(row.case, []).append(json_lines([row.model_copy(update=renamed)]).rstrip())
    part = HeldPart(
        format=FORMAT,
        owner=owner_of(bundle),
        results="".join(f"{line}\n" for of_case in lines.values() for line in of_case),
        patches={paths["patch"][row.patch]: bundle.patches[row.patch] for row in held if row.patch},
        logs={paths["log"][row.log]: bundle.logs[row.log] for row in held if row.log},
        salts={case: secrets.token_hex(16) for case in lines},
    )
    stated = {
        "format": FORMAT,
        "owner": part.owner,
        "trials": max(row.trial for row in held),
        "digests": {case: rows_digest(part.salts[case], of_case) for case, of_case in lines.items()},
        "was_public": was_public,
    }
    sizes = {"open": len(json_lines(rows).encode()), "held": _size(lines.values())}
    raise_errors(problem for kind, size in sizes.items() for problem in _over_half(bundle.id, kind, size))
    # The vendor cannot open it again, so check now what the build will.
    reader = RowReader(project, Path(bundle.id), bundle.submission.track, bundle.submission.edition, [])
    reader.read((), 0, part)
    raise_errors(_part_too_large(bundle, reader))
    return bundle_files(bundle.with_rows(rows)) | encrypted_files(project, part, stated)


def _content_paths(files: Bundle | RowReader) -> dict[str, dict[str, str]]:
    """By a row's field and then by path, what each file is called in an encrypted part."""
    return {
        "patch": {name: content_path("patch", content) for name, content in files.patches.items()},
        "log": {name: content_path("log", content) for name, content in files.logs.items()},
    }


def _part_too_large(bundle: Bundle, reader: RowReader) -> list[Problem]:
    part = replace(bundle, rows=reader.rows, patches=reader.patches, logs=reader.logs)
    return too_large(reader.project, part, reader.path)


def _size(lines_by_case: Iterable[list[str]]) -> int:
    return sum(len(line.encode()) + 1 for lines in lines_by_case for line in lines)


def _over_half(
    file: Path | str, kind: str, size: int, remedy: str = "send fewer trials or findings"
) -> list[Problem]:
    """An error if an entry's open or held rows fill half of what results.jsonl may hold.

    Retiring joins both kinds in that file. With half for each, the open rows can be checked without the key.
    """
    half = limits.DATA_FILE_BYTES // 2
    cause = f"its {kind} rows pass an encrypted entry's limit of {half // limits.MIB} MiB"
    return [Problem(file, cause, remedy)] if size >= half else []


def encrypted_files(project: Project, part: HeldPart, stated: dict[str, Any]) -> dict[str, str | bytes]:
    """A part, encrypted to today's recipients, and its manifest from the other fields."""
    recipients, content = require_recipients(project), part.model_dump_json(exclude_defaults=True).encode()
    encrypted = age.encrypt(content, recipients, max(_LEAST_BYTES, _BYTES_PER_CASE * len(part.salts)))
    if len(encrypted) > limits.DATA_FILE_BYTES or len(content) >= limits.BUNDLE_BYTES:
        cause = f"its held results pass the limit of {limits.DATA_FILE_BYTES // limits.MIB} MiB, compressed"
        raise refusal(part.owner.submission, cause, "send fewer trials, or smaller patches")
    manifest = stated | {"recipients": recipients, "sha256": sha256(encrypted).hexdigest()}
    return {ENCRYPTED: encrypted, MANIFEST: manifest_text(Manifest.model_validate(manifest))}


def manifest_text(manifest: Manifest) -> str:
    return manifest.model_dump_json(indent=1, exclude_defaults=True) + "\n"


def read_manifest(folder: Path, problems: list[Problem]) -> Manifest | None:
    """The manifest of a bundle's encrypted file, if it has both and they belong together."""
    if not ((folder / MANIFEST).exists() or (folder / ENCRYPTED).exists()):
        return None
    try:
        document = Document(folder / MANIFEST, read_json(folder / MANIFEST))
        encrypted = read_bytes(folder / ENCRYPTED, limits.DATA_FILE_BYTES)
    except DataError as error:
        problems += error.problems
        return None
    problems += (newer := too_new(document))
    manifest = None if newer else parse(Manifest, document, problems)
    if manifest and (
        sha256(encrypted).hexdigest() != manifest.sha256 or not encrypted.startswith(age.HEADER)
    ):
        problems.append(
            Problem(folder / ENCRYPTED, f"it is not the file that {MANIFEST} describes", _MAKE_AGAIN)
        )
    return manifest


def check_manifest(bundle: Bundle, manifest: Manifest, reader: RowReader) -> list[Problem]:
    """Check all of a manifest that needs no key. `reader` has read the bundle's public rows."""
    project, path, causes = reader.project, reader.path.with_name(MANIFEST), []
    problems = []
    for field in changed_owner(bundle):
        # A renamed organization is allowed if the entry came under the old name, which a copied file did not.
        if field == "organization" and was_entered_by(project, bundle.id, manifest.owner.organization):
            continue
        cause = f"it was encrypted for the {field} {quoted(getattr(manifest.owner, field))}"
        problem = Problem(path, cause, _MAKE_AGAIN, field=f"owner.{field}")
        reown = f"maintainers, if you changed this, run `needleboard encrypt {bundle.id} --reown`"
        remedy = f"{reown}; for a new entry, {_MAKE_AGAIN}"
        problems.append(replace(problem, remedy=remedy) if is_reownable(problem) else problem)
    if max((row.trial for row in reader.rows), default=1) > manifest.trials:
        causes.append("its held cases have fewer trials than its open ones")
    for case in manifest.digests.keys() - project.unreadable:
        if case not in reader.cases or not (
            case in manifest.salts or case in project.seals or reader.cases[case].held
        ):
            causes.append(f"{quoted(case)} is not a held case of this track and edition")
        elif case in manifest.salts and reader.cases[case].held:
            causes.append(f"case {quoted(case)} is still held, and only a retired one may have a salt")
        elif case in reader.texts and case not in manifest.salts:
            causes.append(f"case {quoted(case)} is encrypted, and has a readable row too")
    problems += [Problem(path, cause, _MAKE_AGAIN) for cause in sorted(causes)[:10]]
    retired = _size(reader.texts.get(case, []) for case in manifest.salts)
    problems += _over_half(
        reader.path, "open", reader.path.stat().st_size - retired if reader.path.is_file() else 0
    )
    for case in _not_as_committed(reader, manifest.salts, manifest):
        cause = f"the rows on retired case {quoted(case)} are not those that the vendor committed to"
        problems.append(Problem(reader.path, cause, "restore them and their files from git"))
    return problems


def _not_as_committed(reader: RowReader, salts: Mapping[str, str], manifest: Manifest) -> list[str]:
    paths = _content_paths(reader).values() if salts else ()
    misnamed = {name for by_name in paths for name, path in by_name.items() if name != path}
    changed = {row.case for row in reader.rows if not misnamed.isdisjoint(row.files)} if misnamed else ()
    return [
        case
        for case, salt in salts.items()
        if case in changed or rows_digest(salt, reader.texts.get(case, ())) != manifest.digests.get(case)
    ]


class Opened(NamedTuple):
    """A decrypted part, and the reader that has checked its rows."""

    part: HeldPart
    reader: RowReader


class _Rows(NamedTuple):
    """What decrypting adds to a bundle."""

    rows: PackedRows
    patches: dict[str, bytes]
    logs: dict[str, bytes]


def open_bundles(project: Project) -> None:
    """Add the encrypted rows to the bundles. One that cannot be used moves to `not_scored`.

    Nobody could check its content before the merge, so it must not stop the other entries' scores.
    """

    def read(name: str, _: Path) -> _Rows | DataError:
        bundle = project.bundles[name]
        assert bundle.manifest
        try:
            reader = _open(project, bundle, keys).reader
        except DataError as error:
            return error
        return _Rows(reader.packed(without=bundle.manifest.salts), reader.patches, reader.logs)

    encrypted = [bundle for bundle in project.bundles.values() if _has_unopened_rows(bundle)]
    keys = _keys_for(project, encrypted)
    folders = {bundle.id: project.root / "submissions" / bundle.id for bundle in encrypted}
    for name, held in each_bundle(project, folders, read).items():
        bundle = project.bundles[name]
        if isinstance(held, DataError):
            project.set_aside(name, held.problems)
        else:
            rows, patches = bundle.packed.joined(held.rows), bundle.patches | held.patches
            project.bundles[name] = replace(bundle, rows=rows, patches=patches, logs=bundle.logs | held.logs)


def opened_part(project: Project, bundle: Bundle) -> Opened | None:
    """A bundle's decrypted part. None if its rows are all retired, or unusable as `not_scored` then says."""
    if not _has_unopened_rows(bundle):
        return None
    keys = _keys_for(project, [bundle])
    try:
        return _open(project, bundle, keys)
    except DataError as error:
        project.not_scored[bundle.id] = NotScored(bundle, list(error.problems))
        return None


def _has_unopened_rows(bundle: Bundle) -> bool:
    return bool(bundle.manifest and bundle.manifest.unopened)


def _keys_for(project: Project, bundles: list[Bundle]) -> dict[str, Any]:
    assert project.held_folder
    keys = age.read_keys(project.held_folder) if bundles else {}
    for bundle in bundles:
        assert bundle.manifest
        # If the benchmark's own key is here and opens nothing, the entry is at fault and is set aside later.
        if keys.keys().isdisjoint({*bundle.manifest.recipients, *project.benchmark.recipients}):
            cause = f"no key here opens the results of {quoted(bundle.id)}"
            remedy = "restore the key, or ask a maintainer who has one to run `needleboard encrypt`"
            raise refusal(project.held_folder / age.KEY_FILE, cause, remedy)
    return keys


def _open(project: Project, bundle: Bundle, keys: dict[str, Any]) -> Opened:
    path, manifest = project.root / "submissions" / bundle.id / ENCRYPTED, bundle.manifest
    assert manifest
    remedy = "the entry is not scored; its vendor has to make the bundle again, and submit it under a new id"
    try:
        content = age.decrypt(read_bytes(path, limits.DATA_FILE_BYTES), keys.values())
        part = HeldPart.model_validate_json(content or b"")
    except ValidationError:
        raise refusal(path, "it does not decrypt to results", remedy) from None
    if part.owner != manifest.owner:
        raise refusal(path, "it was made for another entry, organization or board", remedy)
    problems: list[Problem] = []
    reader = RowReader(project, path, bundle.submission.track, bundle.submission.edition, problems)
    reader.read(manifest.digests, manifest.trials, part)
    problems += _part_too_large(bundle, reader)
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise DataError(Problem(path, "its rows break the track's rules", remedy), *as_private(errors))
    same_cases = reader.texts.keys() == part.salts.keys() == manifest.digests.keys()
    same_trials = max((row.trial for row in reader.rows), default=0) == manifest.trials
    if not (same_cases and same_trials) or _not_as_committed(reader, part.salts, manifest):
        raise refusal(path, f"its rows are not those that {MANIFEST} commits to", remedy)
    raise_errors(_over_half(path, "held", _size(reader.texts.values()), remedy))
    return Opened(part, reader)
