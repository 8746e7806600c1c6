"""When entries came in, by the maintainers' records. A date in a bundle is only the vendor's word."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from math import inf
from pathlib import Path, PurePosixPath

from needleboard.formats.bundle import Submission
from needleboard.formats.entries import ClosedEdition
from needleboard.formats.fields import fold
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.revision import Revision

from .files import visible
from .parse import parse
from .project import Project, yaml_path
from .revisions import outlines, read_revisions
from .yaml_file import parse_yaml


def arrival_order(project: Project, names: Collection[str]) -> dict[str, tuple[float, ...]]:
    """By entry, a place that sorts by its first revision and then by its merge. Unknown comes last."""
    recorded = {name: revision.number for revision in outlines(project) for name in revision.organizations}
    merged = _first_commits(project)
    return {name: (recorded.get(name, inf), merged.get(f"submissions/{name}", inf)) for name in names}


def was_entered_by(project: Project, name: str, organization: str) -> bool:
    """Whether a revision, or this branch's history, has an entry under an organization's name."""
    return any(fold(earlier) == fold(organization) for earlier in _organizations(project, name))


def _organizations(project: Project, name: str) -> Iterator[str]:
    from needleboard.system.git import git

    yield from filter(None, (revision.organizations.get(name) for revision in outlines(project)))
    path = yaml_path(project.root / "submissions" / name, "submission").relative_to(project.root).as_posix()
    with suppress(DataError):
        for commit in git(project.root, "log", "--first-parent", "--format=%H", "--", path).decode().split():
            text = git(project.root, "show", f"{commit}:./{path}").decode("utf-8-sig", "replace")
            if submission := parse(Submission, parse_yaml(text, Path(path), []), []):
                yield submission.organization


def _first_commits(project: Project) -> dict[str, float]:
    """By bundle folder and open truth file, the number of the commit that brought it to this branch."""
    from needleboard.system.git import git

    first: dict[str, float] = {}
    with suppress(DataError):
        log = ("log", "--first-parent", "--reverse", "--no-renames", "--name-only", "--format=%x00")
        listing = git(project.root, *log, "--relative", "--", "submissions", "benchmark/truth")
        for number, paths in enumerate(listing.decode(errors="replace").split("\0")):
            for parts in (PurePosixPath(path).parts for path in paths.split()):
                first.setdefault("/".join(parts[:2] if parts[0] == "submissions" else parts), number)
    return first


def editions_closed_by(project: Project, retired: Collection[str]) -> dict[tuple[str, int], set[str]]:
    """By track and open edition, those of these cases that close it.

    An edition with held cases of its own stays open until one of them is retired. Any other closes with the
    first case that ranks it.
    """
    ever_held = {*project.held_cases(), *project.retired_cases()}
    closed_by = {}
    for track in sorted(project.benchmark.tracks):
        for edition in project.editions(track):
            ranking = ever_held & project.cases_of(track, edition).keys()
            own = {name for name in ranking if project.cases[name].edition == edition}
            if (closers := (own or ranking).intersection(retired)) and not project.closing(track, edition):
                closed_by[track, edition] = closers
    return closed_by


def closed_without_record(project: Project) -> list[ClosedEdition]:
    """Format 1's first release kept no record. The revisions tell what was held, and who was in."""
    unrecorded = set(project.retired_cases()).difference(*(closed.cases for closed in project.closed))
    closed_by = editions_closed_by(project, unrecorded) if unrecorded else {}
    revisions = read_revisions(project, []) if closed_by else []
    closed = []
    for (track, edition), retired in closed_by.items():
        if not (closers := _retired_since_opening(project, revisions, track, edition, retired)):
            continue
        entries = [path.name for path in visible(project.root / "submissions")]
        members = project.cases_of(track, edition).keys()
        cases = closers | (members & project.held_cases())
        for revision in revisions:
            if not closers.isdisjoint(revision.cases):
                entries = list(revision.submissions)
                break
            # Not those that were public by then: its entries could copy them.
            cases = (members & {*project.held_cases(), *project.retired_cases()}) - revision.cases.keys()
        closed.append(
            ClosedEdition(track=track, edition=edition, entries=sorted(entries), cases=sorted(cases))
        )
    return closed


def _retired_since_opening(
    project: Project, revisions: list[Revision], track: str, edition: int, retired: set[str]
) -> set[str]:
    """An earlier edition's case never ranked this one if it was public before this one opened."""
    if any(project.cases[name].edition == edition for name in retired):
        return retired
    for revision in revisions:
        if any(state.edition == edition and track in state.tracks for state in revision.cases.values()):
            return retired - revision.cases.keys()
    # With nothing to tell the order, do not let the held cases that are left rank it alone.
    has_held = any(case.held for case in project.cases_of(track, edition).values())
    return retired if has_held and not revisions else set()


def drop_late_merges(project: Project) -> None:
    """Take out of the unrecorded closings the entries that git shows to have come after the truth.

    For the moment of recording only, since a build must not depend on how much history was cloned.
    """
    first = _first_commits(project) if project.closed_unrecorded else {}
    for closed in project.closed_unrecorded:
        files = (yaml_path(project.folder / "truth", name).name for name in closed.cases)
        published = min(first.get(f"benchmark/truth/{file}", inf) for file in files)
        # A revision names the entries of every board.
        elsewhere = {
            name
            for name, bundle in project.bundles.items()
            if (bundle.submission.track, bundle.submission.edition) != (closed.track, closed.edition)
        }
        closed.entries = [
            name
            for name in closed.entries
            if name not in elsewhere and first.get(f"submissions/{name}", inf) <= published
        ]


def closings_to_record(project: Project) -> list[Problem]:
    return [
        Problem(
            yaml_path(project.folder, "entries"),
            f"held truth of edition {closed.edition} of {closed.track} is public, and nothing records who "
            "was in by then, so an entry that copies it may take a rank",
            'maintainers, record that with `needleboard rescore --accept "REASON"`, and check the list',
            field="closed",
            severity="warning",
        )
        for closed in project.closed_unrecorded
    ]
