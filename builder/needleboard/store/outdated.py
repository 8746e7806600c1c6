"""Notice the data of an earlier release that would be scored or shown wrongly as it is."""

from pathlib import Path

from needleboard.formats.problems import Problem

from .project import Project
from .revisions import outlines


def needs_upgrade(project: Project) -> list[Problem]:
    revisions = list(outlines(project))
    has_entries = any(revision.organizations for revision in revisions)
    found = {
        "nothing records when its entries arrived": has_entries and not project.arrivals_file.exists(),
        "nothing records who had entered before cases were retired": _has_unrecorded_closing(project),
        "a revision has estimated scores": any(revision.has_estimates for revision in revisions),
        "a half-written file may hold a copy of truth": leftover_files(project),
    }
    remedy = "run `needleboard upgrade`; with --dry-run it only says what it would change"
    cause = next((cause for cause, is_so in found.items() if is_so), None)
    return [Problem(project.folder, f"an earlier release made it, and {cause}", remedy)] if cause else []


def leftover_files(project: Project) -> list[Path]:
    """Release 0.1.0 left these when it was killed. Holding a case would leave its copy public."""
    return [path for name in ("truth", "verdicts") for path in (project.folder / name).glob(".*.partial")]


def _has_unrecorded_closing(project: Project) -> bool:
    unrecorded = set(project.retired_cases()).difference(*(closed.cases for closed in project.closed))
    return any(
        case.is_in(track) and not project.closing(track, case.edition)
        for case in map(project.cases.__getitem__, unrecorded)
        for track in project.benchmark.tracks
    )
