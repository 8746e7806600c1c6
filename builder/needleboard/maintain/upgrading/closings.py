"""Work out the closed editions where release 0.1.0 retired cases, since it recorded none."""

from math import inf

from needleboard.formats.entries import ClosedEdition
from needleboard.formats.revision import Revision
from needleboard.maintain.arrivals import file_changes
from needleboard.maintain.retiring import editions_closed_by
from needleboard.store.parsing.files import visible
from needleboard.store.project import Project


def unrecorded_closings(project: Project, revisions: list[Revision]) -> list[ClosedEdition]:
    """The revisions tell which cases were held and which entries were in. Git can rule out more entries."""
    unrecorded = set(project.retired_cases()).difference(*(closed.cases for closed in project.closed))
    closed = []
    for (track, edition), retired in editions_closed_by(project, unrecorded).items():
        if not (closers := _retired_since_opening(project, revisions, track, edition, retired)):
            continue
        entries = {path.name for path in visible(project.root / "submissions")}
        members = project.cases_of(track, edition).keys()
        cases = closers | (members & project.held_cases())
        for revision in revisions:
            if not closers.isdisjoint(revision.cases):
                entries = revision.submissions
                break
            # Cases that this revision shows as public do not rank the edition, since entries could copy them.
            cases = (members & project.ever_held()) - revision.cases.keys()
        entries -= {
            name
            for name, bundle in project.bundles.items()
            if (bundle.submission.track, bundle.submission.edition) != (track, edition)
        }
        in_time = _merged_in_time(project, entries, cases)
        closed.append(ClosedEdition(track=track, edition=edition, entries=in_time, cases=sorted(cases)))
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


def _merged_in_time(project: Project, entries: set[str], cases: set[str]) -> list[str]:
    """The entries that were committed no later than the truth of these cases."""
    merged: dict[str, float] = {}
    published = inf
    for changed in file_changes(project.root, "submissions", "benchmark/truth"):
        if changed.path.parts[0] == "submissions":
            merged.setdefault(changed.entry, changed.commit.number)
        elif changed.path.stem in cases:
            published = min(published, changed.commit.number)
    return sorted(name for name in entries if merged.get(name, inf) <= published)
