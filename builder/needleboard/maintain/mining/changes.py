"""What one commit changed, against its first parent."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from unidiff.patch import PatchSet

from .code import Code
from .kinds import REGULAR, Kind, kind_of
from .repository import Commit, Repository

_DIFF = ("diff-tree", "-r", "--find-renames", "--abbrev=12")


@dataclass(slots=True)
class Block:
    """Neighbouring changed lines, by their numbers before and after."""

    # The old line that comes just before them.
    after: int
    removed: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)


@dataclass
class FileChange:
    """One file of a change. Contents are read only when asked for."""

    repository: Repository
    commit: Commit
    old_path: str
    path: str
    old_mode: str
    mode: str
    # None for a binary file.
    size: tuple[int, int] | None

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.path, self.mode if int(self.mode) else self.old_mode)

    @property
    def lines(self) -> int:
        return sum(self.size or ())

    @property
    def is_edit(self) -> bool:
        """Whether it changes the lines of a text file that is there both before and after."""
        return self.old_mode in REGULAR and self.mode in REGULAR and self.lines > 0

    @cached_property
    def before(self) -> Code:
        return self._code(self.commit.parents[0], self.old_path, self.old_mode)

    @cached_property
    def after(self) -> Code:
        return self._code(self.commit.sha, self.path, self.mode)

    def _code(self, commit: str, path: str, mode: str) -> Code:
        return Code(path, self.repository.read(commit, path) if mode in REGULAR else b"")

    @cached_property
    def patch(self) -> bytes:
        return patch_of(self.repository, self.commit, self.old_path, self.path)

    @cached_property
    def blocks(self) -> list[Block]:
        # Paths come from git's NUL-separated listing, so odd names never reach the diff parser.
        _, first, rest = self.patch.partition(b"\n@@ ")
        hunks = (first[1:] + rest).partition(b"\ndiff --git ")[0].decode("latin-1")
        blocks = []
        for hunk in PatchSet(f"--- a\n+++ b\n{hunks}")[0]:
            last = hunk.source_start - bool(hunk.source_length)
            for unchanged, run in groupby(hunk, lambda line: line.is_context):
                lines = list(run)
                old = [line.source_line_no for line in lines if line.source_line_no]
                new = [line.target_line_no for line in lines if line.target_line_no]
                if not unchanged and (old or new):
                    blocks.append(Block(last, old, new))
                last = old[-1] if old else last
        return blocks


def changes_of(repository: Repository, commit: Commit) -> list[FileChange]:
    listing = repository.git(*_DIFF, "-z", "--raw", "--numstat", commit.parents[0], commit.sha)
    fields = iter(listing.split(b"\0")[:-1])
    changes: list[FileChange] = []
    sized = 0
    for record in fields:
        if record.startswith(b":"):
            old_mode, mode, _, _, status = record[1:].decode().split()
            old_path = os.fsdecode(next(fields))
            path = os.fsdecode(next(fields)) if status[0] == "R" else old_path
            changes.append(FileChange(repository, commit, old_path, path, old_mode, mode, None))
            continue
        added, removed, name = record.split(b"\t", 2)
        if not name:
            next(fields), next(fields)
        changes[sized].size = None if added == b"-" else (int(added), int(removed))
        sized += 1
    return changes


def patch_of(repository: Repository, commit: Commit, *paths: str) -> bytes:
    """The commit's unified diff, of all its files or of some."""
    return repository.git(*_DIFF, "--patch", commit.parents[0], commit.sha, "--", *paths)
