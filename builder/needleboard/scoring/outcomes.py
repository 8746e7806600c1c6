"""The columns of the table of outcomes, and the rows that one judged case adds to it.

Each run has a row for each bug that counts, and one more for the run as a whole: its false findings, its
patch and its cost. So no column counts anything twice, and a figure is a ratio of two sums.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from needleboard.formats.tasks import Task
from needleboard.formats.verdict import PATCH_GRADES, STAGES
from needleboard.matching.model import JudgedCase, Run

from .patch_sizes import patch_size

# An array with named columns.
Rows = NDArray[Any]

STATUSES = ("ok", "error", "timeout", "missing", "over-limit", "contaminated")
# In the `bug` column, which otherwise numbers the case's bugs that count.
WHOLE_RUN = -1


class Column(NamedTuple):
    """A column of floats has NaN where it is unknown or does not apply. Any other has 0 there."""

    type: type
    meaning: str
    # Is given the run and, for a column about a bug, the bug's id.
    value: Callable[..., float | None]
    # False for what only a vendor's preview may use.
    published: bool = True


def _cost(run: Run) -> float | None:
    stated = run.row.cost_usd if run.row else 0
    return run.bundle.submission.mean_cost_usd if stated is None else stated


def _seconds(run: Run) -> float | None:
    # A crash says nothing of how long the job takes.
    return run.row.seconds if run.row and run.row.status != "error" else None


def _tokens(run: Run) -> int | None:
    row = run.row
    if row is None or (row.input_tokens is None and row.output_tokens is None):
        return None
    return (row.input_tokens or 0) + (row.output_tokens or 0)


def _false_is_estimated(run: Run) -> bool:
    return bool(run.unjudged or (run.decisive and any(not finding.matched for finding in run.decisive)))


def _quality(run: Run) -> int | None:
    return run.answer("quality") if run.rulings and run.status == "ok" else None


def _check(name: str, meaning: str) -> Column:
    def passed(run: Run) -> bool | None:
        if run.status != "ok" or run.ruling(name) is None:
            return None
        return run.answer(name) is True and run.answer("genuine") is not False

    return Column(np.float32, meaning, passed)


def _size(name: str, meaning: str) -> Column:
    return Column(np.float32, meaning, lambda run: getattr(patch_size(run), name, None))


def _found_and_fixed(run: Run, bug: str) -> bool | None:
    """A find track has no patches, so it knows this only where a judge has ruled on suggested fixes."""
    is_ruled = run.rulings and run.status == "ok" and any(subject == "fixed" for subject, _ in run.rulings)
    if not (is_ruled or run.task.takes_patches):
        return None
    return bug in run.confirmed and bool(run.fixed or run.answer("fixed", bug))


OF_BUG = {
    "bugs": Column(bool, "1 in the row of a bug.", lambda run, bug: True),
    "found": Column(bool, "1 if the run found the bug.", lambda run, bug: bug in run.confirmed),
    "find_pending": Column(
        bool,
        "1 if a missing verdict could still show that it did.",
        lambda run, bug: bug in run.possible and bug not in run.confirmed,
    ),
    "find_expected": Column(
        bool,
        "1 if it did, or the matcher expects so.",
        lambda run, bug: bug in run.estimated,
        published=False,
    ),
    "right_file": Column(
        bool,
        "1 if it only named the bug's file.",
        lambda run, bug: run.status == "ok" and run.detection(bug) == 1,
    ),
    "with_fix": Column(
        bool, "1 if it found the bug and suggested a correct fix.", lambda run, bug: run.detection(bug) == 3
    ),
    "found_and_fixed": Column(np.float32, "1 if it both found and fixed the bug.", _found_and_fixed),
}
# These are filled in even on a held case that counts for nobody. A vendor knows, say, what each of its runs
# cost, so from a total that left such cases out it could work out which they are.
_KNOWN_TO_VENDOR = {
    "runs": Column(bool, "1 in the row of a run as a whole.", lambda run: True),
    "status": Column(np.int8, "`ok`, or why the run is a miss.", lambda run: STATUSES.index(run.status)),
    "answered": Column(bool, "1 if its status is `ok`.", lambda run: run.status == "ok"),
    "submitted": Column(bool, "1 if the bundle has a row for the run.", lambda run: run.row is not None),
    "cost_usd": Column(float, "What the run cost.", _cost),
    "seconds": Column(float, "How long it took, unless it crashed.", _seconds),
    "tokens": Column(float, "Its input and output tokens.", _tokens),
    "findings": Column(np.int32, "Its distinct findings.", lambda run: len(run.findings)),
}
_OF_JUDGED_RUN = {
    "false": Column(np.int32, "Those that match no known bug.", lambda run: len(run.false)),
    "alarm": Column(bool, "1 if it has any false finding.", lambda run: bool(run.false)),
    "clean": Column(bool, "1 if the case has no bug that counts.", lambda run: not run.bugs),
    "unjudged": Column(np.int32, "Findings that are left to the matcher.", lambda run: run.unjudged),
    "false_is_estimated": Column(bool, "1 if `false` rests on the matcher.", _false_is_estimated),
    "open_questions": Column(
        np.int32, "Missing verdicts that could change the ranked figure.", lambda run: run.open_questions
    ),
    "quality": Column(np.float32, "A judge's grade for the review, from 0 to 4.", _quality),
}
_OF_PATCH = {
    "fixable": Column(bool, "1 on a fix track.", lambda run: True),
    "fixed": Column(bool, "1 if its patch resolves the case.", lambda run: bool(run.fixed)),
    "fix_pending": Column(bool, "1 if its patch awaits a verdict.", lambda run: run.fixed is None),
    "fix_expected": Column(
        bool,
        "1 if it awaits only its reading.",
        lambda run: run.fixed is None and run.rests_on_reading,
        published=False,
    ),
    "target": _check("target", "1 if the target check passed."),
    "preservation": _check("preservation", "1 if the preservation check passed."),
    **{stage: _check(stage, f"1 if a judge found that the run {stage} the bug.") for stage in STAGES},
    "clean_fix": Column(
        bool,
        "1 if a judge graded its resolving patch as clean.",
        lambda run: bool(run.fixed) and run.answer("patch") == PATCH_GRADES.index("clean"),
    ),
    "ungraded_fix": Column(
        bool,
        "1 if its resolving patch has no grade.",
        lambda run: bool(run.fixed) and run.answer("patch") is None,
    ),
    "patch_lines": _size("lines", "The lines that its resolving patch adds or removes."),
    "human_lines": _size("human_lines", "The lines that the human fix adds or removes."),
    "files_outside": _size("files_outside", "The files that the patch touches and the human fix does not."),
}


def run_columns(task: Task) -> dict[str, Column]:
    return _KNOWN_TO_VENDOR | _OF_JUDGED_RUN | (_OF_PATCH if task.takes_patches else {})


@cache
def blank_row(task: Task) -> Rows:
    types: dict[str, np.dtype[Any]] = dict.fromkeys(("entry", "trial", "attempt", "bug"), np.dtype(np.int32))
    types |= {name: np.dtype(column.type) for name, column in (OF_BUG | run_columns(task)).items()}
    return np.array([tuple(np.nan if kind.kind == "f" else 0 for kind in types.values())], [*types.items()])


def outcome_rows(case: JudgedCase, task: Task, entry_numbers: Mapping[str, int]) -> Rows:
    """Run by run, in the case's order: the row of the whole run, then those of the bugs."""
    runs, bugs = case.runs, case.scored_bugs
    rows = blank_row(task).repeat(len(runs) * (1 + len(bugs))).reshape(len(runs), 1 + len(bugs))
    rows["entry"].T[:] = [entry_numbers[run.bundle.id] for run in runs]
    rows["trial"].T[:] = [run.trial for run in runs]
    rows["attempt"].T[:] = [run.attempt for run in runs]
    rows["bug"] = [WHOLE_RUN, *range(len(bugs))]
    columns = run_columns(task)
    if case.set_aside:
        # On a fix track the clean cases count for nobody. Their false findings stay, for the same reason.
        columns = _KNOWN_TO_VENDOR | ({"false": columns["false"]} if task.takes_patches else {})
    for name, column in columns.items():
        rows[name][:, 0] = list(map(column.value, runs))
    for place, bug in enumerate(bugs, 1):
        for name, column in OF_BUG.items():
            rows[name][:, place] = [column.value(run, bug) for run in runs]
    return rows.ravel()
