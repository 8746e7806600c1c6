"""Read bundles and check their `submission.yaml`. No truth and no key are needed."""

import datetime
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from needleboard.formats.bundle import Bundle, Submission
from needleboard.formats.encrypted import ENCRYPTED, MANIFEST
from needleboard.formats.fields import HAS_CONTROL
from needleboard.formats.problems import Problem, quoted, suggest
from needleboard.store.held.held_rows import check_manifest, read_manifest
from needleboard.store.parsing.document import Document
from needleboard.store.parsing.files import by_id, spelled_as, visible
from needleboard.store.parsing.parse import load_yaml, parse
from needleboard.store.project import Project, yaml_path

from .admission import not_admitted, yet_to_arrive
from .arrivals import arrival_order, is_late, unrecorded_arrivals
from .rows import RowReader, each_bundle
from .sizes import too_large

_GIVE_THE_DAY = "give the day of the run as YYYY-MM-DD"


def load_bundles(project: Project, problems: list[Problem], only: list[Path] | None = None) -> None:
    """Add every bundle under `submissions/` to the project, packed, or only the given folders."""
    today = datetime.date.today()
    folders = stored_folders(project)
    chosen = _read_bundles(project, problems, only or folders, pack=not only)
    others = {path.name: path for path in folders if path.name not in chosen} if only else {}
    problems += [
        Problem(folder, f"its id differs from {quoted(twin)} only in letter case", "rename it")
        for name, folder in chosen.items()
        if (twin := spelled_as(name, others))
    ]
    stored = [*yet_to_arrive(project, others), *project.bundles.values()]
    problems += not_admitted(project, chosen, unrecorded_arrivals(project, stored, today))
    # It is tomorrow already in some time zones.
    latest = today + datetime.timedelta(1)
    problems += [
        Problem(yaml_path(folder, "submission"), "it is in the future", _GIVE_THE_DAY, field="date")
        for name, folder in chosen.items()
        if name in project.bundles and (project.bundles[name].submission.date or today) > latest
    ]


def _read_bundles(
    project: Project, problems: list[Problem], folders: list[Path], *, pack: bool
) -> dict[str, Path]:
    """Add these folders' bundles to the project. Returns the folders by id."""
    chosen = by_id(((Path(os.path.abspath(path)).name, path) for path in folders), problems)  # noqa: PTH100
    for name, (bundle, found) in each_bundle(project, chosen, partial(_loaded, project, pack=pack)).items():
        problems += found
        if bundle:
            project.bundles[name] = bundle
    return chosen


def load_usable_bundles(project: Project) -> None:
    """Add every stored bundle, and set aside those with errors: one vendor must not stop the others."""
    set_aside_unusable(project, read_stored_bundles(project, stored_folders(project)))


def read_stored_bundles(project: Project, folders: list[Path]) -> list[Problem]:
    """Add the bundles of all the stored folders, and return their problems. Of twin ids, the first wins."""
    problems: list[Problem] = []
    _read_bundles(project, problems, folders, pack=True)
    return problems


def set_aside_unusable(project: Project, problems: list[Problem]) -> None:
    """Set aside the bundles that have errors among `problems`, or that are not admitted."""
    folders = {name: project.root / "submissions" / name for name in project.bundles}
    problems = problems + not_admitted(project, folders, [])
    errors = defaultdict(list)
    for problem in problems:
        # A control character in a name sets no entry aside: format 1 was released without that rule.
        if problem.severity == "error" and problem.cause != HAS_CONTROL:
            errors[Path(problem.file).relative_to(project.root / "submissions").parts[0]].append(problem)
    for name, found in sorted(errors.items()):
        project.set_aside(name, found)


def stored_folders(project: Project) -> list[Path]:
    """The bundles' folders. Of two whose names differ only in letter case, the earlier arrival is first."""
    # Git leaves empty folders behind on a switch of branch.
    folders = [
        path
        for path in visible(project.root / "submissions")
        if path.is_symlink() or (path.is_dir() and any(not inner.is_dir() for inner in _contents(path)))
    ]
    if len({path.name.casefold() for path in folders}) < len(folders):
        arrivals = arrival_order(project, [path.name for path in folders])
        folders.sort(key=lambda path: arrivals[path.name])
    return folders


def _loaded(project: Project, name: str, folder: Path, *, pack: bool) -> tuple[Bundle | None, list[Problem]]:
    problems: list[Problem] = []
    return _load_bundle(project, name, folder, problems, pack=pack), problems


def _load_bundle(
    project: Project, name: str, folder: Path, problems: list[Problem], *, pack: bool
) -> Bundle | None:
    """One bundle, or None if its description is unusable. Its rows are checked either way."""
    if not folder.is_dir() and not folder.is_symlink():
        problems.append(Problem(folder, "there is no such bundle", "name a folder with a submission.yaml"))
        return None
    if links := _links_in(folder):
        problems += [
            Problem(link, "symbolic links are not allowed", "put the file itself there") for link in links
        ]
        return None
    submission, document = _load_submission(folder, problems)
    # Raw values, so that one wrong field does not hide the other problems.
    of_board: list[Problem] = []
    track, conditions, edition = board_of(project, document, of_board)
    problems += of_board
    manifest = read_manifest(folder, problems)
    reader = RowReader(project, folder / "results.jsonl", track, edition, problems)
    encrypted = manifest.digests if manifest else {}
    expected = (
        [] if project.record(name).outcomes_only else [case for case in reader.cases if case not in encrypted]
    )
    reader.read(expected, manifest.trials if manifest else 0)
    if submission is None or track is None or of_board:
        return None
    if submission.date is None and project.record(name).run_by != "source":
        problems.append(document.problem(("date",), "it is empty", _GIVE_THE_DAY))
    if submission.kind == "human" and project.record(name).run_by == "vendor":
        cause = "only the maintainers name a human baseline, so the entry is listed as a tool"
        remedy = "remove it, or ask them to state who ran it as `run_by` in benchmark/entries.yaml"
        problems.append(document.problem(("kind",), cause, remedy, "warning"))
        submission.kind = "tool"
    submission = submission.model_copy(update={"track": track, "conditions": conditions})
    readable = any(row.case in reader.cases and reader.cases[row.case].held for row in reader.rows)
    was_public = readable or project.record(name).was_public or bool(manifest and manifest.was_public)
    bundle = Bundle(name, submission, reader.rows, reader.patches, manifest, was_public, reader.logs)
    for retired in (False, True) if manifest and manifest.salts else (False,):
        part = bundle.with_rows([row for row in bundle.rows if (row.case in encrypted) == retired])
        problems += too_large(project, part, reader.path)
    if manifest:
        problems += check_manifest(bundle, manifest, reader)
    if is_late(project, bundle):
        cause, remedy = f"edition {edition} closed when its held truth was retired", "the entry takes no rank"
        problems.append(document.problem(("edition",), cause, remedy, "warning"))
    return replace(bundle, rows=reader.packed()) if pack else bundle


def _load_submission(folder: Path, problems: list[Problem]) -> tuple[Submission | None, Document]:
    """Read submission.yaml.

    A control character in a name is reported, but the submission is still returned.
    """
    found: list[Problem] = []
    submission, document = load_yaml(Submission, yaml_path(folder, "submission"), found)
    problems += found
    if names := [str(problem.field) for problem in found if problem.cause == HAS_CONTROL]:
        rest = parse(Submission, replace(document, data=document.data | dict.fromkeys(names, "-")), [])
        submission = rest and rest.model_copy(update={name: document.data[name] for name in names})
    return submission, document


def named_file(folder: Path, name: str) -> Path:
    """Where a row's patch or log is."""
    return folder / name.replace("\\", "/")


def stray_files(bundle: Bundle, folder: Path) -> list[Path]:
    """The files in a bundle's folder that are neither its own nor a patch or log that a row names."""
    known = {
        yaml_path(folder, "submission"),
        *(folder / name for name in ("results.jsonl", ENCRYPTED, MANIFEST)),
    }
    known |= {named_file(folder, name) for row in bundle.rows for name in row.files}
    return sorted(path for path in folder.rglob("*") if path.is_file() and path not in known)


def _contents(folder: Path) -> Iterator[os.DirEntry[str]]:
    """Everything in a folder, however deep, without following links."""
    folders = [str(folder)]
    while folders:
        # A folder whose path is too long for the system is skipped, since no row could name a file in it.
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)


def _links_in(folder: Path) -> list[Path]:
    if folder.is_symlink():
        return [folder]
    return sorted(Path(entry) for entry in _contents(folder) if entry.is_symlink())


def board_of(
    project: Project, document: Document, problems: list[Problem]
) -> tuple[str | None, dict[str, str], int]:
    """The track, conditions and edition, spelled as the benchmark spells them."""
    tracks = project.benchmark.tracks
    given = document.get("track")
    track = spelled_as(given, tracks) if given else None
    if track is None:
        if given:
            problems.append(
                document.problem(("track",), f"unknown track {quoted(given)}", suggest(given, tracks))
            )
        return None, {}, 1
    try:
        edition = int(float(document.get("edition") or 1))
    except (TypeError, ValueError, OverflowError):
        edition = 1
    editions = project.editions(track)
    if edition not in editions:
        remedy = f"use {' or '.join(map(str, editions))}"
        problems.append(document.problem(("edition",), f"this track has no edition {edition}", remedy))
    return track, _conditions(project.track(track, edition).conditions, document, problems), edition


def _conditions(
    declared: dict[str, list[str]], document: Document, problems: list[Problem]
) -> dict[str, str]:
    given = document.get("conditions")
    chosen: dict[str, str] = {}
    for key, value in given.items() if isinstance(given, dict) else ():
        at = ("conditions", key)
        if (name := spelled_as(key, declared)) is None:
            remedy = suggest(key, declared) if declared else "remove it, since this track declares none"
            problems.append(document.problem(at, "unknown condition", remedy))
        elif name in chosen:
            problems.append(document.problem(at, "repeated key", "keep one of them"))
        else:
            chosen[name] = spelled_as(value, declared[name]) or ""
            if not chosen[name]:
                problems.append(
                    document.problem(at, f"unknown value {quoted(value)}", suggest(value, declared[name]))
                )
    for name, values in declared.items():
        if name not in chosen:
            remedy = f"add `{name}:` under `conditions`, with one of {', '.join(map(quoted, values))}"
            problems.append(document.problem(("conditions",), f"missing condition {quoted(name)}", remedy))
    return {name: chosen.get(name, "") for name in declared}
