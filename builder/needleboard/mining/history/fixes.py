"""A fix commit, read down to the lines that were wrong."""

from collections import Counter
from dataclasses import dataclass

from needleboard.formats.keys import key_of_all

from .changes import Block, FileChange, changes_of
from .kinds import can_be_named
from .messages import Reason, SetAside
from .repository import Commit, Repository


@dataclass(frozen=True, slots=True)
class Size:
    """The most that a change may touch, tests, documentation and lock files aside."""

    files: int
    lines: int

    def excess(self, changes: list[FileChange]) -> str | None:
        counted = [change for change in changes if change.kind in ("source", "other")]
        lines = sum(change.lines for change in counted)
        if len(counted) > self.files:
            return f"{len(counted):,} files, over the limit of {self.files:,}"
        return f"{lines:,} lines, over the limit of {self.lines:,}" if lines > self.lines else None


@dataclass(frozen=True, slots=True)
class Spot:
    """Buggy lines, in the version before the fix."""

    change: FileChange
    block: Block
    lines: list[int]
    # The lines of code that the fix put in their place.
    added: list[int]
    # True when the fix only inserts, and `lines` stand on either side of the gap.
    gap: bool

    @property
    def is_import(self) -> bool:
        replaces_imports = self.gap or all(map(self.change.before.is_import, self.lines))
        return replaces_imports and all(map(self.change.after.is_import, self.added))


@dataclass(frozen=True, slots=True)
class Fix:
    commit: Commit
    changes: list[FileChange]
    spots: list[Spot]
    # The report that it was made from, where that is known.
    issue: str | None = None

    @property
    def parent(self) -> str:
        return self.commit.parents[0]

    @property
    def language(self) -> str:
        return Counter(spot.change.before.language for spot in self.spots).most_common(1)[0][0]

    @property
    def has_tests(self) -> bool:
        """Whether it adds to a test file, or to the tests within a source file."""
        return any(map(_adds_tests, self.changes))

    @property
    def repair(self) -> list[FileChange]:
        """The files of the human fix: all but its tests, documentation and dependencies."""
        buggy = {spot.change.path for spot in self.spots}
        return [
            change for change in self.changes if change.kind in ("source", "other") or change.path in buggy
        ]

    @property
    def patch(self) -> str:
        return b"".join(change.patch for change in self.repair if change.size).decode(errors="replace")

    @property
    def fingerprint(self) -> str:
        """The same when the fix is made again, at other lines or in another folder."""
        edits = []
        for spot in self.spots:
            before, after = (
                map(spot.change.before.tokens, spot.lines),
                map(spot.change.after.tokens, spot.added),
            )
            edits.append((spot.change.path.rpartition("/")[2], list(before), list(after)))
        return key_of_all(map(ascii, edits))


def read_fix(repository: Repository, commit: Commit, limit: Size | None) -> Fix:
    """Without a limit the commit is taken on the maintainer's word, even if it only edits settings."""
    if not commit.parents:
        raise SetAside(Reason.FIRST)
    changes = changes_of(repository, commit)
    code = [change for change in changes if change.kind == "source" and change.size]
    if not code and not limit:
        code = [change for change in changes if change.kind in ("other", "tooling") and change.size]
    if not code:
        raise SetAside(_without_code(changes))
    if limit and (excess := limit.excess(changes)):
        raise SetAside(Reason.SPRAWLING, excess)
    spots = [spot for change in code if change.is_edit for spot in _spots(change)]
    if not spots:
        raise SetAside(Reason.NO_LINES, "it changes comments, layout or names of files, or whole files")
    spots = [spot for spot in spots if not _is_incidental(spot)] or spots
    if not all(can_be_named(spot.change.old_path) for spot in spots):
        raise SetAside(Reason.UNNAMEABLE)
    return Fix(commit, changes, spots)


def _without_code(changes: list[FileChange]) -> Reason:
    kinds = {change.kind for change in changes}
    if kinds == {"docs"}:
        return Reason.DOCS
    if "dependency" in kinds:
        return Reason.DEPENDENCY
    if kinds - {"docs"} == {"test"}:
        return Reason.TESTS
    return Reason.BINARY if changes and not any(change.size for change in changes) else Reason.NO_SOURCE


def _spots(change: FileChange) -> list[Spot]:
    blocks = (block for block in change.blocks if not _in_tests(change, block))
    return [spot for block in blocks if (spot := spot_of(change, block))]


def _adds_tests(change: FileChange) -> bool:
    if change.kind == "source" and change.lines:
        return any(_in_tests(change, block) for block in change.blocks)
    return change.kind == "test" and bool(change.size and change.size[0])


def _in_tests(change: FileChange, block: Block) -> bool:
    code, lines = (change.after, block.added) if block.added else (change.before, block.removed)
    return bool(code.test_lines) and all(line in code.test_lines or not code.tokens(line) for line in lines)


def spot_of(change: FileChange, block: Block) -> Spot | None:
    """None where only comments or layout change."""
    before, after = change.before, change.after
    removed, added = before.with_code(block.removed), after.with_code(block.added)
    if before.meaning(removed) == after.meaning(added):
        return None
    if removed:
        # Lines that a new `if` or `try` merely pushes to the right are not the wrong ones.
        kept = {after.tokens(line) for line in added}
        wrong = [line for line in removed if before.tokens(line) not in kept]
        return Spot(change, block, wrong or removed, added, False)
    sides = (range(block.line_above, 0, -1), range(block.line_above + 1, len(before.lines) + 1))
    nearest = [next((line for line in side if before.tokens(line)), None) for side in sides]
    around = [line for line in nearest if line]
    # The line after the end of a function belongs to the next one.
    if len(around) == 2 and before.indent(around[1]) == 0 < after.indent(added[0]):
        around.pop()
    return Spot(change, block, around, added, True) if around else None


def _is_incidental(spot: Spot) -> bool:
    """Imports and new top-level definitions serve the correction that is made elsewhere."""
    return spot.is_import or (spot.gap and spot.change.after.indent(spot.added[0]) == 0)
