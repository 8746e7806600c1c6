"""Clean controls: code that no later fix has touched."""

import os
import random
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from needleboard.store.held.telltales import BUGGY_PER_CONTROL, SIZE_RATIO, file_endings

from .drafts import Draft, Source
from .history.changes import FileChange, changes_of
from .history.origins import REVIEWABLE, Blame
from .history.repository import Commit, Repository
from .scopes import Scope, neighbourhoods

_COMMITS_TRIED = 1000


def controls_like(buggy: list[Scope], clean: list[Scope], number: int | None) -> list[Scope]:
    """Clean scopes of a snapshot, each like another one with bugs. By default they are a fifth of all."""
    wanted = len(buggy) // BUGGY_PER_CONTROL if number is None else number
    # With this seed an open snapshot can be repeated, and a held one's choice stays secret.
    chance = random.Random(repr(buggy))
    left, chosen = chance.sample(clean, len(clean)), list[Scope]()
    for model in chance.sample(buggy, len(buggy)) * wanted:
        alike = [scope for scope in left if _is_like(scope, model)]
        if alike and len(chosen) < wanted:
            # Bugs gather in a few files and folders, so controls from elsewhere would stand out.
            chosen.append(max(alike, key=lambda scope: _nearness(scope, model)))
            left.remove(chosen[-1])
    return chosen


def _is_like(scope: Scope, model: Scope) -> bool:
    smaller, larger = sorted((scope.size, model.size))
    return bool(file_endings(scope.files) & file_endings(model.files)) and larger <= SIZE_RATIO * smaller


def _nearness(scope: Scope, model: Scope) -> tuple[int, bool]:
    """How many steps their paths share, and whether both are stretches or both whole files."""
    shared = os.path.commonpath([scope.files[0], model.files[0]])
    return len(Path(shared).parts), bool(scope.lines) == bool(model.lines)


class Controls:
    """Offers controls from the period of the bugs, oldest first: the oldest had longest to show a fault."""

    def __init__(
        self,
        repository: Repository,
        commits: Mapping[str, Commit],
        fixes: set[str],
        tip: str,
        oldest: str | None,
    ) -> None:
        self._repository = repository
        self._commits = commits
        self._fixes = fixes
        self._tip = tip
        self._age = {sha: age for age, sha in enumerate(commits)}
        start = self._age[oldest] if oldest else len(commits)
        # A bug in the tip could not have been fixed yet, and the parent of a fix is known to have one.
        unfit = {tip, *fixes, *(parent for sha in fixes for parent in commits[sha].parents)}
        fit = [commit for commit in commits.values() if len(commit.parents) == 1 and commit.sha not in unfit]
        fit.sort(key=lambda commit: (self._age[commit.sha] > start, abs(self._age[commit.sha] - start)))
        self._candidates = fit[:_COMMITS_TRIED]

    def scans(self, source: Source, size: int, used: set[str]) -> Iterator[Draft]:
        """Groups of files, no file in two of them or in `used`."""
        for commit, changes in self._clean_changes():
            wanted = changes[0].path
            if wanted in used:
                continue
            groups = neighbourhoods(self._repository, commit.sha, size)
            group = next((group for group in groups if wanted in group), [])
            scope = self._clean(commit, [path for path in group if path not in used])
            if scope and len(scope) * 2 >= len(group):
                used.update(scope)
                yield source.scan(commit.sha, changes[0].after.language, sorted(scope), [])

    def reviews(self, source: Source, blame: Blame) -> Iterator[Draft]:
        """Changes whose every added line of code still stands."""
        for commit, changes in self._clean_changes():
            written = {
                (change.path, line)
                for change in changes
                for block in change.blocks
                for line in change.after.with_code(block.added)
            }
            standing = {
                (blamed.path, blamed.line)
                for change in changes
                for blamed in blame.tracer.blame(self._tip, change.path).values()
                if blamed.sha == commit.sha
            }
            if written and written <= standing:
                diff = self._repository.patch(commit)
                yield source.review(commit.sha, changes[0].after.language, diff, [])

    def _clean_changes(self) -> Iterator[tuple[Commit, list[FileChange]]]:
        for commit in self._candidates:
            changes = changes_of(self._repository, commit)
            code = [change for change in changes if change.kind == "source" and change.lines]
            paths = [change.path for change in code]
            if code and not REVIEWABLE.excess(changes) and self._clean(commit, paths) == paths:
                yield commit, code

    def _clean(self, commit: Commit, paths: list[str]) -> list[str]:
        """The paths that the tip still has, and that no fix after `commit` has touched."""
        age = self._age[commit.sha]
        fixed = {
            path: self._fixes_by_path.get(path, [])
            for path in paths
            if self._at_tip.get(path, "")[:2] == "10"
        }
        older = [path for path, fixes in fixed.items() if all(self._age[sha] > age for sha in fixes)]
        # An older fix can still be missing here, if it was made on another branch.
        later = set(self._repository.between(commit.sha, self._tip)) if any(map(fixed.get, older)) else set()
        return [path for path in older if later.isdisjoint(fixed[path])]

    @cached_property
    def _at_tip(self) -> dict[str, str]:
        return self._repository.modes(self._tip)

    @cached_property
    def _fixes_by_path(self) -> dict[str, list[str]]:
        fixes = [self._commits[sha] for sha in self._fixes]
        pairs = "".join(f"{fix.sha} {fix.parents[0]}\n" for fix in fixes if fix.parents)
        listing = self._repository.git("diff-tree", "--stdin", "-r", "-z", "--name-only", given=pairs)
        by_path: dict[str, list[str]] = {}
        sha = ""
        for name in map(os.fsdecode, listing.split(b"\0")[:-1]):
            if name in self._fixes:
                sha = name
            else:
                by_path.setdefault(name, []).append(sha)
        return by_path
