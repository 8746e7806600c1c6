"""Keep a mined bug from counting where it already does as a promoted or hand-written one."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from needleboard.formats.problems import DataError, Problem, quoted, refusal
from needleboard.store.code.case_files import CaseFiles, open_case_files
from needleboard.store.code.listings import Counted, is_one_bug, scored_cases, shared_tracks
from needleboard.store.project import Project
from needleboard.store.writing.editing import save_changes, save_truth
from needleboard.store.writing.transaction import Transaction


def count_once(change: Transaction, project: Project, names: list[str]) -> list[Problem]:
    """The earlier bug goes on counting, so that no score changes. Returns a warning for each mined copy."""
    warnings = []
    with open_case_files(project) as files_of:
        for name in names:
            path, is_held = project.truth_file(name), project.cases[name].held
            for bug in (bug for bug in project.truth[name].counting_bugs if bug.mined):
                for other, earlier in _earlier_copies(project, (name, bug), files_of):
                    same = f"{quoted(bug.id)} is on the lines of {quoted(earlier.id)} of {quoted(other)}"
                    if project.cases[other].held and not is_held:
                        remedy = "reject the draft, or accept it once that case is retired"
                        raise refusal(path, f"{same}, which is held", remedy, private=True)
                    if bug.counts and (shared := shared_tracks(project, name, other)):
                        outcome, undo = _stop_counting(change, project, (name, bug), shared)
                        cause, remedy = f"{same}, so {outcome}", f"if it is another bug, {undo}"
                        warnings.append(Problem(path, cause, remedy, severity="warning", private=is_held))
    return warnings


def _stop_counting(
    change: Transaction, project: Project, mined: Counted, tracks: set[str]
) -> tuple[str, str]:
    """Keep a bug from counting on these tracks. Returns what was done, and how to undo it."""
    name, bug = mined
    case, truth = project.cases[name], project.truth[name]
    left = [track for track in case.tracks or project.benchmark.tracks if track not in tracks]
    if left and len(truth.counting_bugs) == 1:
        case.tracks = left
        save_changes(change, project.case_file(name), case)
        return f"the case leaves {', '.join(sorted(tracks))}", "add that to its `tracks`"
    bug.counts = False
    save_truth(change, project, name)
    return "it counts only there", "remove its `counts: false`"


def _earlier_copies(
    project: Project, mined: Counted, files_of: Callable[[str], CaseFiles]
) -> Iterator[Counted]:
    """The counting bugs of other cases that are the same bug. Cases whose code is missing are skipped."""
    repo = project.cases[mined[0]].repo.casefold()
    for name in scored_cases(project):
        if name != mined[0] and project.cases[name].repo.casefold() == repo:
            with suppress(DataError):
                copies = ((name, bug) for bug in project.truth[name].counting_bugs)
                yield from (copy for copy in copies if is_one_bug(project, copy, mined, files_of))
