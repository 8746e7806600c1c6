"""Cases that are a commit of a repository, as one track gives them to tools."""

from collections.abc import Collection

from needleboard.formats.bundle import Submission
from needleboard.formats.keys import key_of
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.project import Project
from needleboard.store.writing.atomic import write_atomic
from needleboard.store.writing.transaction import work_folder


def choose_commits(project: Project, entry: Submission) -> None:
    """Set, in memory, each case's commit to the one for the entry's track."""
    for case in project.cases_of(entry.track, entry.edition).values():
        case.commit = case.commits.get(entry.track, case.commit)


def take_commits(project: Project, entry: Submission, only: Collection[str] = ()) -> None:
    """Choose the commits and, where the track shows diffs and a case has none, give it its commit's.

    With `only`, other cases are not fetched. The diffs are kept, so that resuming needs no fetch for them.
    """
    choose_commits(project, entry)
    if not project.track(entry.track, entry.edition).shows_diff:
        return
    for name, case in project.cases_of(entry.track, entry.edition).items():
        if case.clone and case.commit and not (case.diff or case.source):
            file = work_folder(project.root).resolve() / "diffs" / key_of(f"{case.clone} {case.commit}")[-24:]
            if (name in only or not only) and not file.exists():
                with scratch_folder() as scratch:
                    write_atomic(file, Checkouts(project, scratch).change(name))
            case.diff = str(file) if file.exists() else None
