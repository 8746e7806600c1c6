"""A fix commit, read down to the lines that were wrong."""

import re
from collections import Counter
from dataclasses import dataclass

from needleboard.formats.keys import key_of_all
from needleboard.formats.truth import ModelLabel

from .changes import Block, FileChange, changes_of
from .kinds import can_be_named
from .messages import Reason, SetAside
from .repository import Commit, Repository

_CHANGELOG = re.compile(r"(^|/)(change|history|news|release)[^/]*(/|$)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Size:
    """The most that a change may touch, tests, documentation and lock files aside."""

    files: int
    lines: int

    def excess(self, changes: list[FileChange]) -> str | None:
        counted = [change for change in changes if change.kind in ("source", "other")]
        if len(counted) > self.files:
            return f"{len(counted):,} files, over the limit of {self.files:,}"
        lines = sum(change.lines - len(_added_inline_tests(change)) for change in counted)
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
    # Whether a maintainer named the commit as a fix.
    is_named: bool = False
    labels: tuple[ModelLabel, ...] = ()

    @property
    def parent(self) -> str:
        return self.commit.parents[0]

    @property
    def language(self) -> str:
        return Counter(spot.change.before.language for spot in self.spots).most_common(1)[0][0]

    @property
    def added_tests(self) -> list[str]:
        """The lines that it adds to test files, or to the tests within a source file."""
        return _added_tests(self.changes)

    @property
    def changelog(self) -> list[str]:
        """The lines that it adds to the project's changelog."""
        return _added_to_changelog(self.changes)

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
        """A digest that is the same when the fix is made again, at other lines or in another folder."""
        edits = []
        for spot in self.spots:
            before, after = (
                map(spot.change.before.tokens, spot.lines),
                map(spot.change.after.tokens, spot.added),
            )
            edits.append((spot.change.path.rpartition("/")[2], list(before), list(after)))
        return key_of_all(map(ascii, edits))


def read_fix(repository: Repository, commit: Commit, limit: Size | None, *, says_fix: bool = True) -> Fix:
    """Without a limit the commit is taken on the maintainer's word, even if it only edits settings.

    A commit that does not say that it is a fix must change tests or the changelog, as most fixes do.
    """
    if not commit.parents:
        raise SetAside(Reason.FIRST)
    changes = changes_of(repository, commit)
    code = [change for change in changes if change.kind == "source" and change.size]
    if not code and not limit:
        code = [change for change in changes if change.kind in ("other", "tooling") and change.size]
    if not code:
        raise SetAside(Reason.NO_SOURCE)
    if limit and (excess := limit.excess(changes)):
        raise SetAside(Reason.SPRAWLING, excess)
    if not (says_fix or _added_tests(changes) or _added_to_changelog(changes)):
        raise SetAside(Reason.NOT_A_FIX)
    spots = [spot for change in code if change.is_edit for spot in _spots(change)]
    if not spots:
        raise SetAside(Reason.NO_LINES, "it changes comments, layout or names of files, or whole files")
    essential = [spot for spot in spots if not _is_incidental(spot)]
    if not (essential or says_fix):
        raise SetAside(Reason.NO_LINES, "it only adds definitions or changes imports")
    spots = essential or spots
    if not all(can_be_named(spot.change.old_path) for spot in spots):
        raise SetAside(Reason.UNNAMEABLE)
    return Fix(commit, changes, spots)


def _spots(change: FileChange) -> list[Spot]:
    blocks = (block for block in change.blocks if not _in_tests(change, block))
    return [spot for block in blocks if (spot := spot_of(change, block))]


def _added_tests(changes: list[FileChange]) -> list[str]:
    files = (
        change.added_lines if change.kind == "test" else _added_inline_tests(change) for change in changes
    )
    return [text for lines in files for _, text in lines]


def _added_inline_tests(change: FileChange) -> list[tuple[int, str]]:
    """Rust keeps tests in the file that they test."""
    lines = change.added_lines if change.kind == "source" and change.path.endswith(".rs") else []
    return [(number, text) for number, text in lines if number in change.after.test_lines]


def _added_to_changelog(changes: list[FileChange]) -> list[str]:
    logs = (change for change in changes if change.kind == "docs")
    return [text for change in logs if _CHANGELOG.search(change.path) for _, text in change.added_lines]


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
