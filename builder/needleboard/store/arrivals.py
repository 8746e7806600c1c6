"""When entries came in, by the maintainers' records. A date in a bundle is only the vendor's word."""

from collections.abc import Collection
from contextlib import suppress
from math import inf
from pathlib import PurePosixPath

from needleboard.formats.entries import ClosedEdition
from needleboard.formats.problems import DataError

from .files import visible
from .project import Project
from .revisions import load_revisions


def arrival_order(project: Project, names: Collection[str]) -> dict[str, tuple[float, ...]]:
    """By entry, a place that sorts by its first revision and then by its merge. Unknown comes last."""
    from needleboard.system.git import git

    recorded: dict[str, float] = {}
    for revision in load_revisions(project):
        for entry in (entry for board in revision.boards for entry in board.entries):
            recorded.setdefault(entry.submission, revision.number)
    merged: dict[str, float] = {}
    with suppress(DataError):
        log = ("log", "--first-parent", "--reverse", "--no-renames", "--name-only", "--format=%x00")
        commits = (
            git(project.root, *log, "--relative", "--", "submissions").decode(errors="replace").split("\0")
        )
        for number, paths in enumerate(commits):
            for path in paths.split():
                merged.setdefault("".join(PurePosixPath(path).parts[1:2]), number)
    return {name: (recorded.get(name, inf), merged.get(name, inf)) for name in names}


def editions_closed_by(project: Project, retired: Collection[str]) -> list[tuple[str, int]]:
    """The open editions that these cases were held for. A later one ranks by the cases that it added."""
    editions = {
        (track, project.cases[name].edition)
        for name in retired
        for track in project.benchmark.tracks
        if project.cases[name].is_in(track)
    }
    return sorted(edition for edition in editions if not project.closing(*edition))


def closed_without_record(project: Project) -> list[ClosedEdition]:
    """Format 1's first release kept no record. The revision that noted the retirement lists who was in."""
    closed = []
    for track, edition in editions_closed_by(project, project.retired_cases()):
        cases = {name for name in project.retired_cases() if project.cases[name].edition == edition}
        entries = [path.name for path in visible(project.root / "submissions")]
        for revision in reversed(load_revisions(project)):
            if not cases.isdisjoint(revision.cases):
                entries = [entry.submission for board in revision.boards for entry in board.entries]
        closed.append(ClosedEdition(track=track, edition=edition, entries=sorted(entries)))
    return closed
