"""A mined bug has a copy on each track. What is decided of one copy holds for the others."""

from collections.abc import Collection, Iterable

from needleboard.formats.truth import Bug
from needleboard.mining.destination import save_edited
from needleboard.mining.labels import credit_models, drafted_fields
from needleboard.store.project import Project
from needleboard.store.writing.transaction import Transaction

from .accepting import reject
from .items import items_of

_SHARED = ("description", "category", "severity")


def share_edits(change: Transaction, project: Project) -> None:
    """Give drafts the words that a person wrote in a twin, unless they were edited themselves."""
    edited: set[str] = set()
    for copies in _twins(project):
        for field in _SHARED:
            plain = {
                name for name, bug in copies.items() if getattr(bug, field) == drafted_fields(bug)[field]
            }
            written = {getattr(bug, field) for name, bug in copies.items() if name not in plain}
            for name in plain if len(written) == 1 else ():
                if project.cases[name].draft:
                    setattr(copies[name], field, *written)
                    credit_models(copies[name])
                    edited.add(name)
    save_edited(change, project, sorted(edited))


def reject_with_twins(change: Transaction, project: Project, names: list[str]) -> tuple[int, list[str]]:
    """Returns the number of drafts that are gone, and the cases that still have one of their bugs.

    To reject a change to review says only that it is the wrong origin, so that leaves the twins.
    """
    twins = [copies for copies in _twins(project) if not copies.keys().isdisjoint(names)]
    doomed = [
        (name, bug)
        for copies in twins
        if any(not project.cases[name].diff for name in copies.keys() & names)
        for name, bug in copies.items()
        if project.cases[name].draft and name not in names
    ]
    gone = drop_bugs(change, project, doomed, names)
    others = {name for copies in twins for name in copies if name in project.cases}
    return gone, sorted(others - {name for name, _ in doomed})


def drop_bugs(
    change: Transaction, project: Project, bugs: Iterable[tuple[str, Bug]], whole: Collection[str] = ()
) -> int:
    """Take bugs out of their drafts, and reject `whole` drafts and emptied ones. Returns how many went."""
    edited = set()
    for name, bug in bugs:
        project.truth[name].bugs = [other for other in project.truth[name].bugs if other is not bug]
        edited.add(name)
    emptied = {name for name in edited if not project.truth[name].counting_bugs}
    for name in edited - emptied:
        case, truth, tracks = project.cases[name], project.truth[name], project.benchmark.tracks
        # Its checks demand the rejected fix too.
        if truth.checks:
            truth.checks = None
            case.tracks = [track for track in case.tracks or tracks if not tracks[track].task.takes_patches]
        save_edited(change, project, [name])
    reject(change, project, gone := sorted(emptied.union(whole)))
    return len(gone)


def _twins(project: Project) -> list[dict[str, Bug]]:
    """The copies of each mined bug that has several, by case."""
    items = (item for item in items_of(project, list(project.truth)) if len(item.bugs) > 1)
    return [{name: bug for name, bug in item.bugs.items() if bug} for item in items]
