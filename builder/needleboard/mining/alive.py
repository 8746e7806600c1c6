"""Which mined bugs are alive in a commit, and where they stand there."""

from dataclasses import dataclass
from functools import cache

from needleboard.formats.truth import Bug
from needleboard.store.code.case_files import CaseFiles

from .drafts import bug_of
from .history.carrying import Carried, carry
from .history.changes import FileChange
from .history.code import Code
from .history.fixes import Fix
from .history.kinds import REGULAR, can_be_named
from .history.messages import named_origins
from .history.origins import uses_later_names
from .history.repository import Repository


@dataclass(frozen=True, slots=True)
class AliveBug:
    """A fix's bug, in a commit that may be long before the fix."""

    commit: str
    fix: Fix
    files: list[Carried]
    # The parts of the fix that apply as they are, such as new files.
    patches: list[bytes]
    # False if a part of the fix that is not source code had to be left out.
    is_whole: bool

    @property
    def lines(self) -> dict[str, list[int]]:
        return {file.code.path: file.buggy for file in self.files if file.buggy}

    def bug(self) -> Bug:
        lines = [(file.code, file.buggy) for file in self.files]
        patch = b"".join([*(file.patch for file in self.files), *self.patches])
        bug = bug_of(self.fix, None, lines)
        assert bug.mined
        bug.fix, bug.mined.snapshot = patch.decode(errors="replace"), self.commit
        return bug


class Tree(CaseFiles):
    """A commit's files, with their object names."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self.commit = commit
        self.blobs = {path: blob for path, mode, blob in repository.entries(commit) if mode in REGULAR}
        super().__init__(list(self.blobs), lambda path: repository.blob(self.blobs[path]), frozenset())


class Lifetimes:
    """The bugs of some fixes, over one history."""

    def __init__(self, repository: Repository, fixes: list[Fix]) -> None:
        self._repository = repository
        self._fixes = fixes
        # Most files are the same in many commits.
        self._code = cache(lambda path, blob: Code(path, repository.blob(blob)))
        self._carried: dict[tuple[str, str, Code], Carried | None] = {}

    def alive_in(self, commit: str) -> list[AliveBug]:
        """The bugs that are fixed after the commit, and whose lines stand in it as the fix found them."""
        tree, reached = Tree(self._repository, commit), self._repository.reached_by([commit])
        later = (fix for fix in self._fixes if fix.commit.sha not in reached)
        found = (self._place(fix, tree) for fix in later if _named(self._repository, fix) <= reached)
        return [bug for bug in found if bug]

    def _place(self, fix: Fix, tree: Tree) -> AliveBug | None:
        files, patches, is_whole = [], [], True
        buggy = {spot.change.path for spot in fix.spots}
        for change in fix.repair:
            if change.is_edit and (carried := self._carry(fix, change, tree)):
                files.append(carried)
                is_whole = is_whole and change.path == change.old_path
            elif not change.is_edit and self._applies_as_it_is(change, tree):
                patches.append(change.patch)
            elif change.kind == "source" or change.path in buggy:
                return None
            else:
                is_whole = False
        return AliveBug(tree.commit, fix, files, patches, is_whole)

    def _applies_as_it_is(self, change: FileChange, tree: Tree) -> bool:
        if not (blob := tree.blobs.get(change.old_path)):
            return bool(change.size) and change.old_mode not in REGULAR
        return bool(change.size) and self._code(change.old_path, blob).content == change.before.content

    def _carry(self, fix: Fix, change: FileChange, tree: Tree) -> Carried | None:
        found: list[Carried] = []
        for path in tree.places_of(change.old_path):
            if path != change.old_path and not can_be_named(path):
                continue
            code = self._code(path, tree.blobs[path])
            if (key := (fix.commit.sha, change.path, code)) not in self._carried:
                carried = carry(change, fix.spots, code)
                self._carried[key] = None if carried and uses_later_names(change, code) else carried
            found += filter(None, [self._carried[key]])
        return found[0] if len(found) == 1 else None


def _named(repository: Repository, fix: Fix) -> set[str]:
    """The commits that the fix's message blames for its bug."""
    named = named_origins(fix.commit)
    return repository.existing(named) if named else set()
