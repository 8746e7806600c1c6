"""What is counted of each run, and its sums by entry and case."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from needleboard.formats.tasks import Task
from needleboard.formats.verdict import PATCH_GRADES
from needleboard.matching.arrays import Floats
from needleboard.matching.model import JudgedCase, Run
from needleboard.system.patches import parse_diff

STATUSES = ("ok", "error", "timeout", "missing", "over-limit", "contaminated")
STAGES = ("reached", "triggered", "recognised", "diagnosed")
_CHECKS = ("target", "preservation", *STAGES)

Count = Callable[[Run], float | bool | None]


def _seconds(run: Run) -> float | None:
    """A crash says nothing of how long the job takes."""
    return run.row.seconds if run.row and run.row.status != "error" else None


def _cost(run: Run) -> float | None:
    stated = run.row.cost_usd if run.row else 0
    return run.bundle.submission.mean_cost_usd if stated is None else stated


def _has_status(status: str) -> Count:
    return lambda run: run.status == status


def _passed(check: str) -> Count:
    return lambda run: run.answer(check) is True


def _was_checked(check: str) -> Count:
    return lambda run: run.ruling(check) is not None


_OF_EVERY_ATTEMPT: dict[str, Count] = {
    "cost": _cost,
    "cost_unknown": lambda run: _cost(run) is None,
}
_OF_FIRST_ATTEMPTS: dict[str, Count] = {
    **{status: _has_status(status) for status in STATUSES},
    "ran": lambda run: run.row is not None,
    "timed": lambda run: _seconds(run) is not None,
    "seconds": _seconds,
    "seconds_squared": lambda run: (_seconds(run) or 0) ** 2,
    "reports": lambda run: len(run.findings),
    "alarm": lambda run: bool(run.false),
    "false": lambda run: len(run.false),
    "found": lambda run: len(run.confirmed),
    "possible": lambda run: len(run.possible),
    "unjudged": lambda run: run.unjudged,
    "unsure_false": lambda run: run.unjudged or any(not finding.matched for finding in run.decisive),
    "right_file": lambda run: run.status == "ok" and list(map(run.detection, run.bugs)).count(1),
}
# Of first attempts that have outcomes or grades, which most have not.
_OF_RULED_RUNS: dict[str, Count] = {
    **{check: _passed(check) for check in _CHECKS},
    **{f"{check}_known": _was_checked(check) for check in _CHECKS},
    "fixed": lambda run: run.fixed,
    "fixed_known": lambda run: any(subject == "fixed" for subject, _ in run.rulings),
    "found_and_fixed": lambda run: sum(bool(run.fixed or run.answer("fixed", bug)) for bug in run.confirmed),
    "with_fix": lambda run: list(map(run.detection, run.confirmed)).count(3),
    "quality": lambda run: run.answer("quality"),
    "quality_known": lambda run: run.answer("quality") is not None,
    "graded_fix": lambda run: run.fixed and run.answer("patch") is not None,
    "clean_fix": lambda run: run.fixed and run.answer("patch") == PATCH_GRADES.index("clean"),
    "compared": lambda run: _patch_size(run) is not None,
    "patch_lines": lambda run: (size := _patch_size(run)) and size.lines,
    "human_lines": lambda run: (size := _patch_size(run)) and size.human_lines,
    "files_outside": lambda run: (size := _patch_size(run)) and size.files_outside,
}


def count_runs(task: Task, cases: Sequence[JudgedCase], entries: dict[str, int]) -> dict[str, Floats]:
    """By name, an [entries, cases] table of sums over runs. `entries` gives each entry's row."""
    every = [
        (run, entries[run.bundle.id] * len(cases) + column)
        for column, case in enumerate(cases)
        for run in case.runs
        if run.bundle.id in entries
    ]
    first = [(run, cell) for run, cell in every if run.attempt == 1]
    ruled = [(run, cell) for run, cell in first if run.rulings and run.status == "ok"]
    of_first = _OF_FIRST_ATTEMPTS | {"open_questions": task.open_questions}
    tables = {}
    for counts, placed in ((_OF_EVERY_ATTEMPT, every), (of_first, first), (_OF_RULED_RUNS, ruled)):
        runs, cells = [run for run, _ in placed], np.array([cell for _, cell in placed], np.int64)
        for name, count in counts.items():
            values = np.array([count(run) or 0 for run in runs], float)
            sums = np.bincount(cells, values, len(entries) * len(cases))
            tables[name] = sums.reshape(len(entries), len(cases)).astype(float)
    return tables


class _PatchSize(NamedTuple):
    lines: int
    human_lines: int
    files_outside: int


def _patch_size(run: Run) -> _PatchSize | None:
    """A resolving patch beside the human fix, if both are unified diffs."""
    if not (run.fixed and (patch := _shape(run.patch or ""))):
        return None
    fixes = {bug.fix or "" for bug in run.bugs.values()}
    human = [shape for fix in fixes if (shape := _shape(fix))]
    if not fixes or len(human) < len(fixes):
        return None
    outside = patch.files.difference(*(shape.files for shape in human))
    return _PatchSize(patch.lines, sum(shape.lines for shape in human), len(outside))


class _Shape(NamedTuple):
    # Added plus removed.
    lines: int
    files: frozenset[str]


@lru_cache(maxsize=1 << 16)
def _shape(diff: str) -> _Shape | None:
    files = parse_diff(diff)
    lines = sum(file.added + file.removed for file in files)
    return _Shape(lines, frozenset(file.path for file in files)) if files else None
