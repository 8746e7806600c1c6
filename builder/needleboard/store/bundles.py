"""Read bundles, check their `submission.yaml` and compare them with each other. No truth is needed."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from needleboard.formats.bundle import Bundle, Submission
from needleboard.formats.fields import fold
from needleboard.formats.problems import Problem, quoted, suggest

from .document import Document
from .files import by_id, spelled_as, visible
from .parse import load_yaml
from .project import Project, yaml_path
from .rows import RowReader


def load_bundles(project: Project, problems: list[Problem], only: list[Path] | None = None) -> None:
    """Add every bundle under `submissions/` to the project, or only the given folders."""
    stored = [path for path in visible(project.root / "submissions") if path.is_dir() or path.is_symlink()]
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
    reader = RowReader(project, folder, track, edition, problems)
    reader.read(expect_every_case=not project.record(name).outcomes_only)
    if submission is None or track is None:
        return None
    if submission.date is None and project.record(name).run_by != "source":
        problems.append(document.problem(("date",), "it is empty", "give the day of the run as YYYY-MM-DD"))
    submission = submission.model_copy(update={"track": track, "conditions": conditions})
    return Bundle(name, submission, reader.rows, reader.patches)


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
            newest = max(checked, key=lambda name: (str(submissions[name].date), name))
            cause = (
                f"{len(names)} entries on this track ({', '.join(sorted(names))}), and the limit is {limit}"
            )
            remedy = "wait for the next edition, or ask the maintainers to raise `entries_per_organization`"
            problems.append(
                Problem(yaml_path(chosen[newest], "submission"), cause, remedy, field="organization")
            )
    return problems


_FEWEST_SHARED = 5


def copied_bundles(project: Project, checked: Collection[str]) -> list[Problem]:
    """A warning for each checked bundle that shares over half of its content with earlier ones."""
    if len({fold(bundle.submission.organization) for bundle in project.bundles.values()}) < 2:
        return []
    # A new bundle comes last whatever date it claims.
    bundles = sorted(
        project.bundles.values(),
        key=lambda bundle: (bundle.id in checked, str(bundle.submission.date), bundle.id),
    )
    first_seen: dict[int, str] = {}
    organizations = {bundle.id: fold(bundle.submission.organization) for bundle in bundles}
    problems = []
    for bundle in bundles:
        contents = _contents(bundle)
        owners = Counter(first_seen.setdefault(content, bundle.id) for content in contents)
        others = Counter(
            {name: n for name, n in owners.items() if organizations[name] != organizations[bundle.id]}
        )
        if bundle.id in checked and others.total() >= _FEWEST_SHARED and 2 * others.total() > len(contents):
            source = max(sorted(others), key=lambda name: others[name])
            cause = f"{others.total()} of its {len(contents)} findings and patches are also in "
            cause += f"other bundles, most of them in {quoted(source)}"
            path = project.root / "submissions" / bundle.id / "results.jsonl"
            problems.append(
                Problem(path, cause, "maintainers, check that it is its own work", severity="warning")
            )
    return problems


def _contents(bundle: Bundle) -> set[int]:
    """Lines, letter case and spacing are ignored, since they cost a copier nothing to change."""
    findings = {
        hash((row.case, "".join(finding.description.casefold().split())))
        for row in bundle.rows
        for finding in row.findings
    }
    return findings | {hash((row.case, bundle.patches.get(row.patch))) for row in bundle.rows if row.patch}
