"""Check whether a commit gives a held case away. The exposure check reads only the benchmark's files."""

from collections.abc import Mapping
from pathlib import Path

from needleboard.store.held.exposure import HeldAnswers
from needleboard.store.project import Project

from .drafts import Draft, Source
from .history.kinds import REGULAR
from .history.repository import Repository


class Giveaways:
    """Which held cases the commits of one repository give away."""

    def __init__(self, repository: Repository, project: Project, to_hold: Mapping[str, Path] = {}) -> None:
        self._repository = repository
        self._answers = HeldAnswers(project, to_hold)
        fixes = {name: _fix_commits(project, name) for name in self._answers.cases}
        here = repository.existing(sha for commits in fixes.values() for sha in commits)
        self._fixes = {name: commits & here for name, commits in fixes.items() if commits & here}

    def by_commit(self, commit: str) -> set[str]:
        """The held cases whose fix the commit contains, or from whose buggy lines its code differs."""
        if not self._answers.paths:
            return set()
        reached = self._repository.reached_by([commit]) if self._fixes else set()
        files = (
            (path, self._repository.blob(blob))
            for path, mode, blob in self._repository.entries(commit)
            if path in self._answers.paths and mode in REGULAR
        )
        fixed = {name for name, commits in self._fixes.items() if commits & reached}
        return fixed | self._answers.given_away_by_code(files)

    def by_draft(self, draft: Draft) -> set[str]:
        assert draft.case.commit, "an open draft names its commit"
        return self._answers.given_away_by_truth(draft.truth, draft.diff) | self.by_commit(draft.case.commit)


def is_held_already(repository: Repository, source: Source, project: Project) -> bool:
    """Whether held cases come from this repository, under this name or any other."""
    held = [name for name, case in project.cases.items() if case.held]
    named = any(project.cases[name].repo.casefold() == source.name.casefold() for name in held)
    return named or bool(repository.existing(sha for name in held for sha in _fix_commits(project, name)))


def _fix_commits(project: Project, case: str) -> set[str]:
    """The fixes that a case's bugs were mined from, unless it no longer counts."""
    truth = project.truth.get(case)
    bugs = truth.bugs if truth and not truth.excluded else []
    return {bug.mined.fix_commit for bug in bugs if bug.mined}
