"""Read bundles and check their `submission.yaml`. No truth and no key are needed."""

import os
from collections import defaultdict
from pathlib import Path

from needleboard.formats.bundle import Bundle, Submission
from needleboard.formats.encrypted import ENCRYPTED, MANIFEST
from needleboard.formats.fields import fold
from needleboard.formats.problems import Problem, quoted, suggest

from .arrivals import arrival_order
from .document import Document
from .files import by_id, spelled_as, visible
from .held_rows import check_manifest, read_manifest
from .parse import load_yaml
from .project import Project, yaml_path
from .rows import RowReader
from .sizes import too_large


def load_bundles(project: Project, problems: list[Problem], only: list[Path] | None = None) -> None:
    """Add every bundle under `submissions/` to the project, or only the given folders."""
    stored = [path for path in visible(project.root / "submissions") if path.is_dir() or path.is_symlink()]
    # Git leaves such a folder behind on a switch of branch.
    stored = [path for path in stored if not _is_empty(path)]
    chosen = by_id(((Path(os.path.abspath(path)).name, path) for path in only or stored), problems)  # noqa: PTH100
    for name, folder in chosen.items():
        if bundle := load_bundle(project, name, folder, problems):
            project.bundles[name] = bundle
    others = {path.name: path for path in stored if path.name not in chosen} if only else {}
    problems += _check_among_entries(project, chosen, others)


def load_bundle(project: Project, name: str, folder: Path, problems: list[Problem]) -> Bundle | None:
    """One bundle, or None if its description is unusable. Its rows are checked either way."""
    if not folder.is_dir() and not folder.is_symlink():
        problems.append(Problem(folder, "there is no such bundle", "name a folder with a submission.yaml"))
        return None
    if links := _links_in(folder):
        problems += [
            Problem(link, "symbolic links are not allowed", "put the file itself there") for link in links
        ]
        return None
    submission, document = load_yaml(Submission, yaml_path(folder, "submission"), problems)
    # Raw values, so that one wrong field does not hide the other problems.
    track, conditions, edition = board_of(project, document, problems)
    manifest = read_manifest(folder, problems)
    reader = RowReader(project, folder / "results.jsonl", track, edition, problems)
    encrypted = manifest.digests if manifest else {}
    expected = (
        [] if project.record(name).outcomes_only else [case for case in reader.cases if case not in encrypted]
    )
    reader.read(expected, manifest.trials if manifest else 0)
    if submission is None or track is None:
        return None
    if submission.date is None and project.record(name).run_by != "source":
        problems.append(document.problem(("date",), "it is empty", "give the day of the run as YYYY-MM-DD"))
    submission = submission.model_copy(update={"track": track, "conditions": conditions})
    readable = any(case in reader.cases and reader.cases[case].held for case in reader.texts)
    was_public = readable or project.record(name).was_public or bool(manifest and manifest.was_public)
    bundle = Bundle(name, submission, reader.rows, reader.patches, manifest, was_public, reader.logs)
    problems += too_large(project, bundle, reader.path)
    if manifest:
        problems += check_manifest(bundle, manifest, reader)
    if project.is_late(bundle):
        cause, remedy = f"edition {edition} closed when its held truth was retired", "the entry takes no rank"
        problems.append(document.problem(("edition",), cause, remedy, "warning"))
    return bundle


def named_file(folder: Path, name: str) -> Path:
    """Where a row's patch or log is."""
    return folder / name.replace("\\", "/")


def stray_files(bundle: Bundle, folder: Path) -> list[Path]:
    """What is neither one of a bundle's own files nor a patch or log that a row names."""
    known = {
        yaml_path(folder, "submission"),
        *(folder / name for name in ("results.jsonl", ENCRYPTED, MANIFEST)),
    }
    known |= {named_file(folder, name) for row in bundle.rows for name in row.files}
    return sorted(path for path in folder.rglob("*") if path.is_file() and path not in known)


def _is_empty(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink() and all(map(_is_empty, path.iterdir()))


def _links_in(folder: Path) -> list[Path]:
    if folder.is_symlink():
        return [folder]
    inside = (Path(parent, name) for parent, folders, files in os.walk(folder) for name in folders + files)
    return sorted(path for path in inside if path.is_symlink())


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
    return track, _conditions(tracks[track].conditions, document, problems), edition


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


def _check_among_entries(project: Project, chosen: dict[str, Path], others: dict[str, Path]) -> list[Problem]:
    """Ids that clash with bundles not being checked, and too many entries from one organization."""
    problems = [
        Problem(folder, f"its id differs from {quoted(twin)} only in letter case", "rename it")
        for name, folder in chosen.items()
        if (twin := spelled_as(name, others))
    ]
    cases = [project.cases[name] for name in project.held_cases()]
    held_tracks = {
        fold(track) for track in project.benchmark.tracks if any(case.is_in(track) for case in cases)
    }
    if not held_tracks:
        return problems
    submissions = {name: bundle.submission for name, bundle in project.bundles.items()}
    for name, folder in others.items():
        if not _links_in(folder) and (other := load_yaml(Submission, yaml_path(folder, "submission"), [])[0]):
            submissions[name] = other
    groups = defaultdict(list)
    for name, submission in submissions.items():
        # The maintainers know the truth already, so their runs cannot probe it.
        if fold(submission.track) in held_tracks and project.record(name).run_by == "vendor":
            groups[fold(submission.organization), fold(submission.track), submission.edition].append(name)
    limit = project.benchmark.entries_per_organization
    for names in groups.values():
        if len(names) > limit and (checked := [name for name in names if name in chosen]):
            arrivals = arrival_order(project, checked)
            newest = max(checked, key=lambda name: (arrivals[name], name))
            cause = (
                f"{len(names)} entries on this track ({', '.join(sorted(names))}), and the limit is {limit}"
            )
            remedy = "wait for the next edition, or ask the maintainers to raise `entries_per_organization`"
            problems.append(
                Problem(yaml_path(chosen[newest], "submission"), cause, remedy, field="organization")
            )
    return problems
