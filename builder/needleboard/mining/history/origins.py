"""The commit that brought a bug in, and how far to trust that."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from needleboard.formats.truth import Confidence

from .changes import FileChange
from .code import Code
from .fixes import Fix, Size, Spot
from .kinds import can_be_named
from .messages import named_origins
from .repository import Commit, Repository
from .tracing import Traced, Tracer

REVIEWABLE = Size(files=40, lines=1500)

# Rewritten lines are few if the fix inserts more than this many times as many.
_FEW = 2
# A diff may be this many times as long as REVIEWABLE, with its tests and documentation.
_WHOLE_DIFF = 10
# A commit that takes out this many lines rewrites or rearranges code.
_REWRITE = 100

Lines = list[tuple[Spot, Traced]]


@dataclass(frozen=True, slots=True)
class Origin:
    commit: Commit
    confidence: Confidence
    evidence: str
    # The bug's lines in that commit; empty where it cannot be a change to review.
    lines: list[tuple[Code, list[int]]]
    unreviewable: str | None


class Blame:
    """Finds the origins of the bugs of one history."""

    def __init__(self, repository: Repository, commits: Mapping[str, Commit], tip: str) -> None:
        self._commits = commits
        self.tracer = Tracer(repository, commits, tip)

    def origin(self, fix: Fix) -> Origin:
        traced = self.tracer.trace(fix.parent, _spots_to_trace(fix.spots))
        votes = Counter(line.at.sha for _, line in traced)
        named = [sha for sha in votes if sha.startswith(tuple(named_origins(fix.commit)))]
        commit = self._commits[named[0] if named else votes.most_common(1)[0][0]]
        if not commit.parents:
            evidence = "the lines are as old as the history"
            return Origin(commit, "low", evidence, [], "it is the first commit in this clone")
        changes = self.tracer.changes(commit.sha)
        by_path = {change.path: change for change in changes if change.size and can_be_named(change.path)}
        own = [(spot, line) for spot, line in traced if line.at.sha == commit.sha and line.at.path in by_path]
        if len(commit.parents) > 1 or not own:
            why = "it is a merge" if len(commit.parents) > 1 else "its diff does not show the lines"
            return Origin(commit, "low", why, [], why)
        confidence, evidence = _weigh(fix, commit, changes, own, len(traced))
        if unreviewable := _too_large(changes):
            return Origin(commit, confidence, evidence, [], unreviewable)
        lines: dict[str, set[int]] = {}
        for _, line in own:
            lines.setdefault(line.at.path, set()).add(line.at.line)
        places = [(by_path[path].after, sorted(numbers)) for path, numbers in lines.items()]
        return Origin(commit, confidence, evidence, places, None)


def uses_later_names(change: FileChange, earlier: Code) -> bool:
    """Whether the fix uses a name that the earlier file lacks. If so, its bug came later."""
    new = {token for block in change.blocks for line in block.added for token in change.after.tokens(line)}
    old = {token for block in change.blocks for line in block.removed for token in change.before.tokens(line)}
    used = {token.encode(errors="replace") for token in new - old}
    return not used & change.before.names <= earlier.names


def _spots_to_trace(spots: list[Spot]) -> list[Spot]:
    """Rewritten lines say more than the neighbours of inserted ones, unless they are few."""
    rewritten = [spot for spot in spots if not spot.gap]
    inserted = sum(len(spot.added) for spot in spots if spot.gap)
    size = sum(max(len(spot.lines), len(spot.added)) for spot in rewritten)
    return rewritten if size * _FEW >= inserted else spots


def _too_large(changes: list[FileChange]) -> str | None:
    if excess := REVIEWABLE.excess(changes):
        return f"it changes {excess}"
    total = sum(change.lines for change in changes)
    return f"its diff has {total:,} lines" if total > _WHOLE_DIFF * REVIEWABLE.lines else None


def _weigh(
    fix: Fix, commit: Commit, changes: list[FileChange], own: Lines, total: int
) -> tuple[Confidence, str]:
    if named := tuple(named_origins(fix.commit)):
        if commit.sha.startswith(named):
            return "high", "the fix's message and blame both name it"
        return "low", "the fix's message names another commit"
    is_gap, has_all = all(spot.gap for spot, _ in own), len(own) == total
    share = f"it wrote {len(own)} of the {total} lines"
    if len(own) * 2 <= total or (is_gap and not has_all):
        return "low", f"the fix only inserts, and {share} beside the gap" if is_gap else f"{share} at fault"
    if has_all and any(line.is_undone for _, line in own):
        return "high", "the fix puts back what it took out"
    if sum(change.size[1] for change in changes if change.size and change.kind == "source") >= _REWRITE:
        return "low", "it wrote the lines while it took out much older code, which may have had the bug too"
    if any(line.is_partly_older for _, line in own):
        return "low", "it edited the lines, but a part of what was fixed is older"
    by_path = {change.path: change for change in changes}
    if any(uses_later_names(spot.change, by_path[line.at.path].after) for spot, line in own):
        return "low", "it wrote the lines, but the fix deals with code that came later"
    if doubt := _lesser_doubt(by_path, own):
        return "medium", doubt
    return ("high", "it added every line at fault") if has_all else ("medium", f"{share} at fault")


def _lesser_doubt(changes: Mapping[str, FileChange], own: Lines) -> str | None:
    if all(spot.gap for spot, _ in own):
        return "the fix only inserts, and it wrote the lines beside the gap"
    if any(line.edited_by for _, line in own):
        return "it wrote what the fix changed, but later commits edited those lines"
    if any(line.replaces_code for _, line in own):
        return "it wrote the lines, in place of code that may have had the bug too"
    if any(_is_mostly_newer(spot.change.before, changes[line.at.path].after) for spot, line in own):
        return "it wrote the lines, but most of their file is newer, and may have made them wrong"
    return None


def _is_mostly_newer(code: Code, earlier: Code) -> bool:
    """Whether most lines are new. Some names must be new too, or the file was only reformatted."""
    now, then = ({line.strip() for line in version.lines} for version in (code, earlier))
    return 2 * len(now & then) < len(now) and not code.names <= earlier.names
