"""Load or validate a whole benchmark."""

from dataclasses import replace
from pathlib import Path

from needleboard.formats.encrypted import ENCRYPTED
from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import DataError, Problem, quoted, raise_errors, suggest
from needleboard.system.patches import NOT_A_DIFF, is_diff

from .cases import load_cases
from .entries.admission import set_aside_unrecorded
from .entries.bundles import load_bundles, load_usable_bundles
from .entries.copies import copied_bundles
from .held.exposure import as_problems, exposures
from .held.held_rows import is_stale, open_bundles, readable_held_rows
from .held.overlaps import overlapping_tracks
from .outdated import needs_upgrade
from .parsing.files import read_verbatim
from .project import Project, named_held_folder, refuse_public_held_folder, require_held_folder
from .repositories import load_repositories, repositories_file
from .revisions import read_revisions
from .slips import likely_slips
from .truth import (
    broken_seals,
    changed_since_sealed,
    load_bugs,
    load_truth,
    load_verdicts,
    misplaced_truth,
    missing_truth,
    verdicts_on,
)


def load_project(
    root: Path,
    held: Path | None = None,
    *,
    open_only: bool = False,
    bundles: bool = True,
    decrypt: bool = True,
    verdicts: bool = True,
) -> Project:
    """Everything that scoring needs, or a DataError with every error in the maintainers' own files."""
    problems: list[Problem] = []
    project = load_cases(root, problems)
    if not problems:
        raise_errors(needs_upgrade(project))
    has_held = any(case.held for case in project.cases.values())
    project.open_only = open_only and has_held
    if has_held and not open_only:
        project.held_folder = require_held_folder(project, held)
    elif not open_only and (folder := named_held_folder(project, held)) and folder.is_dir():
        # Nothing is held now, but a case is about to be, or was until the last revision.
        project.held_folder = folder
    problems += misplaced_truth(project)
    load_bugs(project, problems)
    problems += missing_truth(project, held=False)
    if verdicts or problems:
        load_verdicts(project, problems)
    # Scoring never comes to a draft.
    for name in project.unread_verdicts:
        if project.cases[name].draft:
            verdicts_on(project, name)
    raise_errors(problems)
    if bundles:
        load_usable_bundles(project)
    if project.held_folder and decrypt:
        open_bundles(project)
    return project


def load_to_score(
    root: Path,
    held: Path | None = None,
    *,
    open_only: bool = False,
    verdicts: bool = False,
) -> Project:
    """As `load_project`, less the entries that may be over the limit, or whose retired rows are out of reach.

    By default each case's verdicts are left to be read when it is judged.
    """
    project = load_project(root, held, open_only=open_only, verdicts=verdicts)
    set_aside_unscorable(project)
    return project


def set_aside_unscorable(project: Project) -> None:
    set_aside_unrecorded(project)
    if project.held_folder:
        return
    for name, bundle in list(project.bundles.items()):
        encrypted = bundle.manifest.unopened if bundle.manifest else ()
        # Scored as it is, it would have missed every one of them.
        if any(not project.cases[case].held for case in encrypted):
            cause = "its rows on retired cases have not been published, so the entry is not scored"
            remedy = "maintainers, run `needleboard encrypt`, which publishes them or says why it cannot"
            project.set_aside(name, [Problem(project.root / "submissions" / name / ENCRYPTED, cause, remedy)])


def find_problems(
    root: Path, only: list[Path] | None = None, held: Path | None = None
) -> tuple[Project, list[Problem]]:
    """Every problem of the given bundles, or of all files. Held files are read only if `held` is given."""
    problems: list[Problem] = []
    project = load_cases(root, problems)
    load_bundles(project, problems, only)
    problems += (
        misplaced_truth(project) + _encryption_left_to_do(project) + ([] if only else needs_upgrade(project))
    )
    try:
        if (folder := named_held_folder(project, held)) and project.held_cases():
            refuse_public_held_folder(project, folder)
        if held:
            project.held_folder = require_held_folder(project, held)
            if not only:
                open_bundles(project)
    except DataError as error:
        problems += error.problems
    problems += project.why_not_scored("error")
    if not only:
        load_truth(project, problems)
        problems += [replace(problem, severity="warning") for problem in missing_truth(project, held=False)]
        problems += _stale_records(project) + _seal_problems(project) + copied_bundles(project)
        problems += likely_slips(project) + as_problems(project, exposures(project))
        problems += overlapping_tracks(project) + _unreadable_diffs(project)
        read_revisions(project, problems)
        if repositories_file(root).exists():
            load_repositories(root, problems)
    return project, problems


def _encryption_left_to_do(project: Project) -> list[Problem]:
    problems = []
    for name, bundle in project.bundles.items():
        folder = project.root / "submissions" / name
        if readable_held_rows(project, bundle):
            cause = "anyone can read and copy its rows on held cases"
            remedy = f"run `needleboard encrypt {name}` before you commit it, or as a maintainer once merged"
            problems.append(Problem(folder, cause, remedy, severity="warning"))
        elif is_stale(project, bundle):
            cause = "the benchmark's keys or held cases have changed since it was encrypted"
            remedy = "maintainers, run `needleboard encrypt`; for a new entry, make the bundle again"
            problems.append(Problem(folder, cause, remedy, severity="warning"))
    return problems


def _unreadable_diffs(project: Project) -> list[Problem]:
    problems = []
    diffs = (project.diff(name) for name, case in project.cases.items() if not case.private_code)
    for diff in filter(Path.exists, filter(None, diffs)):
        try:
            if not is_diff(read_verbatim(diff, DATA_FILE_BYTES)):
                problems.append(Problem(diff, *NOT_A_DIFF, severity="warning"))
        except DataError as error:
            problems += error.problems
    return problems


def _stale_records(project: Project) -> list[Problem]:
    problems = []
    for name in project.records:
        if not (project.root / "submissions" / name).is_dir():
            cause, remedy = (
                f"there is no bundle {quoted(name)}",
                suggest(name, sorted(project.bundles.keys() - project.records.keys()), "remove its record"),
            )
            problems.append(Problem(project.folder / "entries.yaml", cause, remedy, severity="warning"))
    return problems


def _seal_problems(project: Project) -> list[Problem]:
    path = project.folder / "seals.yaml"
    problems = []
    if unsealed := [name for name in project.held_cases() if name not in project.seals]:
        cause = f"{len(unsealed)} held cases have no public digest"
        problems.append(Problem(path, cause, "run `needleboard seal`", severity="warning"))
    problems += changed_since_sealed(project)
    cause = "this retired case's truth is not what was sealed"
    remedy = "restore it, or record the correction with `needleboard settle --accept REASON`"
    retired = [name for name in broken_seals(project) if not project.cases[name].held]
    return problems + [Problem(project.truth_file(name), cause, remedy) for name in retired]
