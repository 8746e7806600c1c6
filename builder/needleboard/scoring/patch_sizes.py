"""How a patch that resolves a case compares with the human fix."""

from functools import lru_cache
from typing import NamedTuple

from needleboard.matching.model import Run
from needleboard.system.patches import parse_diff


class PatchSize(NamedTuple):
    """Lines are those added plus those removed."""

    lines: int
    human_lines: int
    files_outside: int


def patch_size(run: Run) -> PatchSize | None:
    """None unless the run resolves its case, and its patch and every human fix are unified diffs."""
    if not (run.fixed and (patch := _changed_lines(run.patch or ""))):
        return None
    human = [_changed_lines(fix) for fix in {bug.fix or "" for bug in run.bugs.values()}]
    if not (human and all(human)):
        return None
    outside = {path for path, _ in patch} - {path for fix in human for path, _ in fix}
    return PatchSize(
        sum(lines for _, lines in patch), sum(lines for fix in human for _, lines in fix), len(outside)
    )


@lru_cache(maxsize=256)
def _changed_lines(diff: str) -> list[tuple[str, int]]:
    """By file. Every run of a case is compared with the same human fix, hence the cache."""
    return [(file.path, file.added + file.removed) for file in parse_diff(diff)]
