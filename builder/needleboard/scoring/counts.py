"""A board's runs as a table: one row per run, one column per thing counted."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from needleboard.formats.verdict import PATCH_GRADES
from needleboard.matching.model import JudgedCase, JudgedRun, members

STATUSES = ("ok", "error", "timeout", "missing", "over-limit", "contaminated")
STAGES = ("reached", "triggered", "recognised", "diagnosed")
_NUMBER = {status: number for number, status in enumerate(STATUSES)}
_ALWAYS = (
    *("entry", "case", "trial", "attempt", "status", "ran", "cost", "seconds", "reports", "false"),
    *("found", "confirmed", "possible", "pending", "unjudged", "right_file"),
)

RunCount = Callable[[JudgedRun, JudgedCase], float | bool | None]


def _known(subject: str) -> RunCount:
    return lambda run, _: run.ruling(subject) is not None


def _passed(subject: str) -> RunCount:
    return lambda run, _: run.answer(subject) is True


# Counted only for runs that have outcomes or grades, which most have not.
_RULED: dict[str, RunCount] = {
    **{name: _passed(name) for name in ("target", "preservation", *STAGES)},
    **{f"{name}_known": _known(name) for name in ("target", "preservation", *STAGES)},
    "fixed_known": lambda run, _: any(subject == "fixed" for subject, _ in run.rulings),
    "found_and_fixed": lambda run, _: sum(
        bool(run.fixed or run.answer("fixed", bug)) for bug in members(run.found)
    ),
    "with_fix": lambda run, _: sum(run.detection(bug) == 3 for bug in members(run.found)),
    "right_file": lambda run, case: sum(run.detection(bug) == 1 for bug in range(len(case.bugs))),
    "quality": lambda run, _: run.answer("quality") or 0,
    "quality_known": lambda run, _: run.answer("quality") is not None,
    "graded_fix": lambda run, _: run.fixed and run.answer("patch") is not None,
    "clean_fix": lambda run, _: run.fixed and run.answer("patch") == PATCH_GRADES.index("clean"),
}
_PATCHED = ("fixed", "fix_pending", "patch_lines", "human_lines", "files_outside", "compared")


def run_table(cases: Sequence[JudgedCase], entries: dict[str, int], *, fixing: bool) -> pd.DataFrame:
    """`entry` and `case` are positions. A run's bugs are counted, and what is unknown is NaN."""
    always: list[tuple[float | None, ...]] = []
    ruled, patched = {}, {}
    for position, case in enumerate(cases):
        for run in case.runs:
            if (entry := entries.get(run.bundle.id)) is None:
                continue
            if run.rulings and run.status == "ok":
                ruled[len(always)] = [count(run, case) or 0 for count in _RULED.values()]
            if fixing:
                patched[len(always)] = (run.fixed is True, run.fixed is None, *_against_human_fix(run, case))
            row = run.row
            always.append(
                (
                    *(entry, position, run.trial, run.attempt, _NUMBER[run.status], row is not None),
                    *((row.cost_usd, row.seconds) if row else (0, None)),
                    *(len(run.findings), len(run.false)),
                    *(run.found.bit_count(), run.confirmed.bit_count(), run.possible.bit_count()),
                    *(len(run.decisive) + run.unsure.bit_count(), run.unjudged),
                    (run.same_file & ~run.found).bit_count(),
                )
            )
    columns = [*_ALWAYS, *(name for name in _RULED if name not in _ALWAYS), *_PATCHED]
    values = np.zeros((len(always), len(columns)))
    for names, rows in ((_ALWAYS, dict(enumerate(always))), (_RULED, ruled), (_PATCHED, patched)):
        if rows:
            values[np.ix_(list(rows), [columns.index(name) for name in names])] = np.array(
                [*rows.values()], float
            )
    return pd.DataFrame(values, columns=columns).astype(dict.fromkeys(_ALWAYS[:5], int))


def _against_human_fix(run: JudgedRun, case: JudgedCase) -> tuple[int, int, int, bool]:
    if not (run.fixed and run.row and run.row.patch and all(bug.fix for bug in case.bugs)):
        return 0, 0, 0, False
    own = patch_shape(run.bundle.patches[run.row.patch].decode(errors="replace"))
    human = [patch_shape(fix) for fix in {bug.fix or "" for bug in case.bugs}]
    if own is None or None in human:
        return 0, 0, 0, False
    shapes = [shape for shape in human if shape]
    outside = own.files.difference(*(shape.files for shape in shapes))
    return own.lines, sum(shape.lines for shape in shapes), len(outside), True


class PatchShape(NamedTuple):
    """Lines added plus lines removed, and the files touched."""

    lines: int
    files: frozenset[str]


@lru_cache(maxsize=256)
def patch_shape(diff: str) -> PatchShape | None:
    """None if the text is not a unified diff."""
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        files = PatchSet(diff.replace("\r\n", "\n"))
        return (
            PatchShape(files.added + files.removed, frozenset(file.path for file in files)) if files else None
        )
    except UnidiffParseError:
        return None
