"""Which editions a retirement closes."""

from collections.abc import Collection

from needleboard.formats.entries import ClosedEdition
from needleboard.formats.problems import Problem
from needleboard.formats.revision import Revision
from needleboard.store.parsing.files import visible
from needleboard.store.project import Project, yaml_path
from needleboard.store.revisions import read_revisions


def editions_closed_by(project: Project, retired: Collection[str]) -> dict[tuple[str, int], set[str]]:
    """The open editions that retiring these cases closes, by track and edition, with the cases that do so.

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
    """The closed editions that entries.yaml lacks, since format 1's first release kept no record of them.

    The revisions tell which cases were held, and which entries were in.
    """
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
            # Cases that this revision shows as public do not rank the edition, since entries could copy them.
            cases = (members & {*project.held_cases(), *project.retired_cases()}) - revision.cases.keys()
        closed.append(
            ClosedEdition(track=track, edition=edition, entries=sorted(entries), cases=sorted(cases))
        )
    return closed


def _retired_since_opening(
    project: Project, revisions: list[Revision], track: str, edition: int, retired: set[str]
) -> set[str]:
    """The retired cases that were still held when this edition opened. No other ever ranked it."""
    if any(project.cases[name].edition == edition for name in retired):
        return retired
    for revision in revisions:
        if any(state.edition == edition and track in state.tracks for state in revision.cases.values()):
            return retired - revision.cases.keys()
    # With nothing to tell the order, do not let the held cases that are left rank it alone.
    has_held = any(case.held for case in project.cases_of(track, edition).values())
    return retired if has_held and not revisions else set()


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
