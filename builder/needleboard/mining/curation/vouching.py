"""Which drafts something has vouched for. A commit's message or shape only makes it a candidate."""

import re
from collections import defaultdict

from needleboard.formats.tasks import FIX
from needleboard.formats.truth import Bug
from needleboard.mining.labels import affirm, labels_of
from needleboard.store.held.telltales import BUGGY_PER_CONTROL
from needleboard.store.project import Project

from .accepting import new_overlaps

# How Conventional Commits declare a new feature.
_FEATURE = re.compile(r"(?i)feat(\([^)]*\))?!?:")


class Vouchers:
    """A person outranks models. They outrank tests, since a new feature's tests fail before it too."""

    def __init__(self, project: Project) -> None:
        self._accepted: set[str] = set()
        self._tested: set[str] = set()
        for name, truth in project.truth.items():
            fixes = {bug.mined.fix_commit for bug in truth.counting_bugs if bug.mined}
            case = project.cases[name]
            self._accepted |= set() if case.draft or truth.excluded else fixes
            self._tested |= fixes if truth.checks else set()

    def of(self, bug: Bug) -> str | None:
        """Who vouches for the bug, in any of its cases."""
        if not bug.mined or bug.mined.named or bug.mined.fix_commit in self._accepted:
            return "a person"
        if labels := labels_of(bug):
            return "a model" if affirm(labels) else None
        is_feature = _FEATURE.match(bug.mined.message or "")
        return "its tests" if bug.mined.fix_commit in self._tested and not is_feature else None


def unvouched(project: Project) -> list[str]:
    """The drafts with a bug that nothing vouches for."""
    vouchers = Vouchers(project)
    drafts = (name for name in project.truth if project.cases[name].draft)
    return [name for name in drafts if not all(map(vouchers.of, project.truth[name].counting_bugs))]


def left_for_a_person(project: Project, names: list[str]) -> set[str]:
    """The unvouched among these drafts, with a share of their held snapshot's controls.

    Otherwise anyone could tell that the drafts which were left have bugs.
    """
    left = set(unvouched(project)).intersection(names)
    snapshots: dict[str | None, list[str]] = defaultdict(list)
    for name in names:
        if project.cases[name].held and name in project.truth:
            snapshots[project.cases[name].source].append(name)
    for drafts in snapshots.values():
        if not left.isdisjoint(drafts):
            buggy = {name for name in drafts if project.truth[name].counting_bugs}
            left.update(sorted(set(drafts) - buggy)[len(buggy - left) // BUGGY_PER_CONTROL :])
    return left


def left_for_more_cases(project: Project, names: list[str]) -> set[str]:
    """The held drafts on no fix track, if they are so few that two tracks' totals would expose them."""
    if not new_overlaps(project, names):
        return set()
    fixing = set(project.benchmark.tracks_for(FIX))
    held = {name: project.cases[name] for name in names if project.cases[name].held}
    return {name for name, case in held.items() if case.tracks and fixing.isdisjoint(case.tracks)}
