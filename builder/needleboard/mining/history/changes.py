"""What one commit changed, against its first parent."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

from unidiff.patch import PatchSet

from .code import Code
from .kinds import REGULAR, Kind, kind_of
from .repository import Commit, Repository

_FILE_HEADER = re.compile(rb"\ndiff --git ")


@dataclass(slots=True)
class Block:
    """Neighbouring changed lines, by their numbers before and after."""

    # In the old version; 0 at the top of the file.
    line_above: int
    removed: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)


@dataclass
class _Patch:
    """A commit's diff, read when the first of its files needs it."""

    repository: Repository
    commit: Commit

    @cached_property
    def sections(self) -> list[bytes]:
        patch = self.repository.patch(self.commit)
        starts = [0, *(header.start() + 1 for header in _FILE_HEADER.finditer(patch)), len(patch)]
        return [patch[start:end] for start, end in pairwise(starts)]


@dataclass
class FileChange:
    """One file of a change. Contents are read only when asked for."""

    _whole: _Patch
    _sections: slice
    old_path: str
    path: str
    old_mode: str
    mode: str
    old_blob: str
    blob: str
    # None for a binary file.
    size: tuple[int, int] | None = None

    @property
    def commit(self) -> Commit:
        return self._whole.commit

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
        return self._code(self.old_path, self.old_mode, self.old_blob)

    @cached_property
    def after(self) -> Code:
        return self._code(self.path, self.mode, self.blob)

    def _code(self, path: str, mode: str, blob: str) -> Code:
        return Code(path, self._whole.repository.blob(blob) if mode in REGULAR else b"")

    @property
    def patch(self) -> bytes:
        return b"".join(self._whole.sections[self._sections])

    @property
    def added_lines(self) -> list[tuple[int, str]]:
        """The number and text of each line that it adds, blank ones aside."""
        numbers = (number for block in self.blocks for number in block.added) if self.lines else ()
        return [(number, text) for number in numbers if (text := self.after.lines[number - 1].strip())]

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
    fields = iter(repository.listing(commit).split(b"\0")[:-1])
    whole = _Patch(repository, commit)
    changes: list[FileChange] = []
    section = sized = 0
    for record in fields:
        if record.startswith(b":"):
            old_mode, mode, old_blob, blob, status = record[1:].decode().split()
            old_path = os.fsdecode(next(fields))
            path = os.fsdecode(next(fields)) if status[0] == "R" else old_path
            # A file that becomes a link is shown as removed, and then as added.
            sections = slice(section, section := section + (2 if status == "T" else 1))
            changes.append(FileChange(whole, sections, old_path, path, old_mode, mode, old_blob, blob))
            continue
        added, removed, name = record.split(b"\t", 2)
        if not name:
            next(fields), next(fields)
        changes[sized].size = None if added == b"-" else (int(added), int(removed))
        sized += 1
    return changes
