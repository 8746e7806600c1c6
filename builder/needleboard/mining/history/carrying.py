"""Carry a commit's change of a file over to another version of that file."""

import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from .changes import Block, FileChange
from .code import Code
from .fixes import Spot, spot_of

# How many lines on each side of an edit must be unchanged too: a diff's three at a bug, and one elsewhere.
BUG_MARGIN, _OTHER_MARGIN = 3, 1


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    """New lines in place of a slice of a file's lines."""

    start: int
    end: int
    lines: tuple[bytes, ...]


@dataclass(frozen=True, slots=True)
class Carried:
    """A file's change, as it is made to `code`."""

    code: Code
    edits: list[Edit]
    buggy: list[int]

    @property
    def patch(self) -> bytes:
        old, new = (os.fsencode(f"{side}/{self.code.path}") for side in "ab")
        hunks = b"".join(_hunks(_lines(self.code.content), self.edits))
        return b"diff --git %b %b\n--- %b\n+++ %b\n%b" % (old, new, old, new, hunks) if self.edits else b""


def carry(change: FileChange, spots: Iterable[Spot], code: Code) -> Carried | None:
    """The change made to `code`, or None unless each part that it edits stands there once, unchanged."""
    before, after = _lines(change.before.content), _lines(change.after.content)
    edits, buggy = [], []
    for block in change.blocks:
        start, end = block.line_above, block.line_above + len(block.removed)
        lines = [line for spot in spots if spot.block is block for line in spot.lines]
        first, last = min([start, *(line - 1 for line in lines)]), max([end, *lines])
        shift = _shift(before, slice(first, last), BUG_MARGIN if lines else _OTHER_MARGIN, code.content)
        if shift is None and change.kind == "test" and _appends(change, block):
            shift = len(_lines(code.content)) - start
        if shift is not None:
            edits.append(Edit(start + shift, end + shift, tuple(after[line - 1] for line in block.added)))
            buggy += [line + shift for line in lines]
        elif spot_of(change, block):
            return None
    return None if collide(edits) else Carried(code, sorted(edits), buggy)


def collide(edits: Iterable[Edit], margin: int = 0) -> bool:
    return any(first.end + margin > second.start for first, second in pairwise(sorted(edits)))


def edited(content: bytes, edits: Iterable[Edit]) -> bytes:
    lines = _lines(content)
    for edit in sorted(edits, reverse=True):
        lines[edit.start : edit.end] = edit.lines
    return b"".join(lines)


def _hunks(lines: list[bytes], edits: list[Edit]) -> Iterator[bytes]:
    """The edits as a unified diff. Comparing the two versions would take seconds for a large file."""
    groups: list[list[Edit]] = []
    for edit in edits:
        if groups and edit.start - groups[-1][-1].end <= 2 * BUG_MARGIN:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    shift = 0
    for group in groups:
        start, end = max(0, group[0].start - BUG_MARGIN), min(len(lines), group[-1].end + BUG_MARGIN)
        rows, done = [], start
        for edit in group:
            rows += [b" " + line for line in lines[done : edit.start]]
            rows += [b"-" + line for line in lines[edit.start : edit.end]]
            rows += [b"+" + line for line in edit.lines]
            done = edit.end
        rows += [b" " + line for line in lines[done:end]]
        old, new = (sum(row[:1] != sign for row in rows) for sign in (b"+", b"-"))
        yield b"@@ -%d,%d +%d,%d @@\n" % (start + bool(old), old, start + shift + bool(new), new)
        yield from (row if row.endswith(b"\n") else row + b"\n\\ No newline at end of file\n" for row in rows)
        shift += new - old


def _appends(change: FileChange, block: Block) -> bool:
    """Whether it adds definitions at the end of the file, where they need no particular neighbour."""
    added = change.after.with_code(block.added)
    return block.line_above == len(change.before.lines) and bool(added) and change.after.indent(added[0]) == 0


def _shift(lines: list[bytes], wanted: slice, margin: int, other: bytes) -> int | None:
    """How many lines further down a slice of `lines` stands in the other version."""
    source, target = (b"\n%b\0" % content for content in (b"".join(lines), other))
    if source == target:
        return 0
    while True:
        start = max(0, wanted.start - margin)
        passage = b"\n" + b"".join(lines[start : wanted.stop + margin])
        passage += b"" if passage.endswith(b"\n") else b"\0"
        # A passage that the file repeats could be taken for its twin.
        if source.find(passage) == source.rfind(passage) or margin > len(lines):
            break
        margin *= 2
    place = target.find(passage)
    return target.count(b"\n", 0, place) - start if 0 <= place == target.rfind(passage) else None


def _lines(content: bytes) -> list[bytes]:
    """Unlike `splitlines`, this ends lines only at line feeds, as git does."""
    return io.BytesIO(content).readlines()
