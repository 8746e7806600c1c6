"""The commit that brought a bug in, by blame, and how far to trust it."""

import ast
import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from needleboard.formats.truth import Confidence

from .changes import FileChange, changes_of, patch_of
from .code import Code, Tokens
from .fixes import Fix, Size, Spot
from .kinds import can_be_named
from .messages import named_origins
from .repository import Commit, Repository

REVIEWABLE = Size(files=40, lines=1500)
# Within a record, only the line of code starts with a tab.
_RECORD = re.compile(rb"(?m)^([0-9a-f]{40,64}) (\d+) (\d+).*\n(?:[^\t].*\n)*?filename (.*)\n\t(.*)")
_MOVE_MARGIN = 10
_ALIKE = 0.6
_COMPARED_TOKENS = 200


@dataclass(frozen=True, slots=True)
class Blamed:
    """A line, as it stood in the commit that wrote it."""

    sha: str
    path: str
    line: int
    text: bytes


@dataclass(frozen=True, slots=True)
class Origin:
    commit: Commit
    confidence: Confidence
    evidence: str
    # The bug's lines in that commit; empty where it cannot be a change to review.
    lines: list[tuple[Code, list[int]]]
    unreviewable: str | None


class Blame:
    """Blames through renames, moved code, changes of white space and listed reformatting."""

    def __init__(self, repository: Repository, commits: Mapping[str, Commit], tip: str) -> None:
        self._repository = repository
        self._commits = commits
        self._ignored = repository.ignored_by_blame(tip)

    def lines(self, commit: str, path: str, *options: str) -> dict[int, Blamed]:
        always = ("--line-porcelain", "-w", "--ignore-revs-file", self._ignored)
        records = _RECORD.findall(self._repository.git("blame", *always, *options, commit, "--", path))
        return {
            int(now): Blamed(sha.decode(), _unquoted(name), int(then), _unspaced(text))
            for sha, then, now, name, text in records
        }

    def _trace(self, commit: str, spot: Spot) -> dict[int, Blamed]:
        """Git would follow a copy as it follows a move, but a line can be right there and wrong here."""
        path = spot.change.old_path
        found = self.lines(commit, path, *(f"-L{line},{line}" for line in spot.lines))
        removed = {
            sha: self._removed_by(self._commits[sha]) for sha in {source.sha for source in found.values()}
        }
        if moved := [line for line, source in found.items() if source.text in removed[source.sha]]:
            # Git recognises a move only by a long enough run of code.
            around = f"-L{max(1, moved[0] - _MOVE_MARGIN)},{moved[-1] + _MOVE_MARGIN}"
            followed = self.lines(commit, path, "-M", "-C", around)
            found |= {line: followed[line] for line in moved}
        return found

    def _removed_by(self, commit: Commit) -> set[bytes]:
        patch = patch_of(self._repository, commit) if commit.parents else b""
        return set(map(_unspaced, re.findall(rb"(?m)^-(.*)", patch)))

    def origin(self, fix: Fix) -> Origin:
        # Lines that the fix rewrote say more than the neighbours of lines that it inserted.
        spots = [spot for spot in fix.spots if not spot.gap] or fix.spots
        blamed: list[tuple[Spot, int, Blamed]] = []
        for spot in spots:
            found = self._trace(fix.parent, spot)
            blamed += [(spot, line, found[line]) for line in spot.lines]
        votes = Counter(source.sha for _, _, source in blamed)
        named = [sha for sha in votes if sha.startswith(tuple(named_origins(fix.commit)))]
        commit = self._commits[named[0] if named else votes.most_common(1)[0][0]]
        if not commit.parents:
            evidence = "the lines are as old as the history"
            return Origin(commit, "low", evidence, [], "it is the first commit in this clone")
        changes = changes_of(self._repository, commit)
        by_path = {change.path: change for change in changes if change.size and can_be_named(change.path)}
        from_commit = [entry for entry in blamed if entry[2].sha == commit.sha and entry[2].path in by_path]
        unreviewable = _unreviewable(commit, changes) or (
            None if from_commit else "its diff does not show the lines"
        )
        confidence, evidence = _weigh(fix, len(from_commit), len(blamed), gap=spots[0].gap, named=bool(named))
        if unreviewable:
            return Origin(
                commit, "low" if len(commit.parents) > 1 else confidence, evidence, [], unreviewable
            )
        if not named and all(
            _predates(spot, line, by_path[source.path], source.line) for spot, line, source in from_commit
        ):
            confidence, evidence = "low", "it edited the lines, but the part that was fixed is older"
        lines: dict[str, set[int]] = {}
        for _, _, source in from_commit:
            lines.setdefault(source.path, set()).add(source.line)
        places = [(by_path[path].after, sorted(numbers)) for path, numbers in lines.items()]
        return Origin(commit, confidence, evidence, places, None)


def _unspaced(line: bytes) -> bytes:
    return b"".join(line.split())


def _unquoted(name: bytes) -> str:
    """Git quotes an odd path as C would, which is also how Python reads bytes."""
    return os.fsdecode(ast.literal_eval(f"b{name.decode()}") if name.startswith(b'"') else name)


def _unreviewable(commit: Commit, changes: list[FileChange]) -> str | None:
    if len(commit.parents) > 1:
        return "it is a merge"
    if excess := REVIEWABLE.excess(changes):
        return f"it changes {excess}"
    total = sum(change.lines for change in changes)
    return f"its diff has {total:,} lines" if total > 10 * REVIEWABLE.lines else None


def _weigh(fix: Fix, from_commit: int, total: int, *, gap: bool, named: bool) -> tuple[Confidence, str]:
    if named:
        return "high", "the fix's message and blame both name it"
    if named_origins(fix.commit):
        return "low", "the fix's message names another commit"
    if gap:
        evidence = f"the fix only inserts, and it wrote {from_commit} of the {total} lines beside the gap"
        return "medium" if from_commit == total else "low", evidence
    if from_commit == total:
        return "high", "it wrote every line that the fix changed"
    return (
        "medium" if from_commit * 2 > total else "low",
        f"it wrote {from_commit} of the {total} lines that the fix changed",
    )


def _predates(spot: Spot, line: int, origin: FileChange, then: int) -> bool:
    """Whether the blamed commit only edited another part of the line, as renaming a variable does."""
    block = next((block for block in origin.blocks if then in block.added), None)
    if not block or not block.removed:
        return False
    buggy = spot.change.before.tokens(line)
    earlier = _likest(buggy, [origin.before.tokens(number) for number in block.removed])
    fixed = _likest(buggy, [spot.change.after.tokens(number) for number in spot.added])
    if earlier and spot.gap:
        return True
    return bool(earlier and fixed and not _edited(buggy, earlier) & _edited(buggy, fixed))


def _likest(line: Tokens, others: list[Tokens]) -> Tokens | None:
    matchers = (SequenceMatcher(None, line[:_COMPARED_TOKENS], other[:_COMPARED_TOKENS]) for other in others)
    ratio, likest = max(zip((matcher.ratio() for matcher in matchers), others, strict=True), default=(0, ()))
    return likest if ratio >= _ALIKE else None


def _edited(line: Tokens, other: Tokens) -> set[int]:
    """The places in `line` where `other` differs; an insertion touches the tokens on both sides."""
    places: set[int] = set()
    for tag, start, end, _, _ in SequenceMatcher(None, line, other).get_opcodes():
        if tag != "equal":
            places.update(range(start, end) or (start - 1, start))
    return places
