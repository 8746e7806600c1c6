"""Every rate that a board can show or rank by, with all that is known about it.

A rate is one sum over cases divided by another. Its formula names columns of the table of outcomes, which
`scoring/outcomes.py` defines. It is plain arithmetic, so it works on numbers, arrays and DataFrames alike.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from .tasks import FIND, FIX, Task

# By column, and the track's `beta`. What is unknown is NaN, and gives no rate.
Counts = Mapping[str, Any]


@dataclass(frozen=True)
class Metric:
    """A rate from 0 to 1. Its name in `METRICS` is its column in the downloads."""

    title: str
    explanation: str
    tasks: tuple[Task, ...]
    # From an entry's counts on one case: the numerator, and a denominator that is at least as large.
    fraction: Callable[[Counts], tuple[Any, Any]]
    _: KW_ONLY
    # Whether an entry has this rate at all, from its counts over all cases.
    only_if: Callable[[Counts], Any] = lambda total: True
    # Whether a track may name it as `rank_by`. The first such metric of a task is the default.
    can_rank: bool = False
    lower_is_better: bool = False
    # `main`: even in a short table, as `score` prints. `detail`: on an entry's page, but not on its board.
    shown: Literal["main", "board", "detail"] = "board"
    # A few plain words, shown under its title, or under "Score" on a board that ranks by it.
    gist: str | None = None
    # For a badge or a terminal, where the title is too long.
    short_title: str | None = None
    # Whether its total over held cases would tell a vendor, who knows its own results, which are clean.
    open_only: bool = False
    # False for a plain count of runs, which a provisional entry has too and which shows no interval.
    needs_verdicts: bool = True

    def __post_init__(self) -> None:
        if self.can_rank and (self.lower_is_better or self.open_only):
            raise ValueError(f"{self.title} cannot rank: a board puts the highest figure on held cases first")

    @cached_property
    def inputs(self) -> frozenset[str]:
        """The counts that `fraction` reads. What follows from them needs no declaring."""
        asked_for = _unknown_counts()
        self.fraction(asked_for)
        return frozenset(asked_for)

    @property
    def counts_false_findings(self) -> bool:
        """If so, ranking by it needs a verdict on every finding that may be false."""
        return not self.inputs.isdisjoint({"false", "alarm"})

    @property
    def needs_reports(self) -> bool:
        """If so, it is unknown for an imported entry whose source published only which bugs it found."""
        return not self.inputs.isdisjoint({"false", "alarm", "answered", "findings"})

    @property
    def uses_beta(self) -> bool:
        return "beta" in self.inputs

    def at_best(self, task: Task, successes: float, targets: int, beta: float | None) -> float:
        """The rate with these successes and no false finding. It is 1 if the formula needs other counts."""
        given = {task.success_verb: successes, task.targets_field: targets, "false": 0, "beta": beta or 1}
        top, bottom = self.fraction(_unknown_counts() | given)
        return 1 if math.isnan(top + bottom) or not bottom else float(top / bottom)


def _unknown_counts() -> dict[str, float]:
    return defaultdict(lambda: math.nan)


def _f_score(n: Counts, beta: float) -> tuple[Any, Any]:
    return (1 + beta**2) * n["found"], beta**2 * n["bugs"] + n["found"] + n["false"]


def _stage(title: str, column: str) -> Metric:
    explanation = "The share of cases where its run got this far."
    return Metric(title, explanation, (FIX,), lambda n: (n[column], n["fixable"]), shown="detail")


METRICS = {
    "recall": Metric(
        "Recall",
        "The share of the known bugs that it found.",
        (FIND,),
        lambda n: (n["found"], n["bugs"]),
        can_rank=True,
        gist="share of the known bugs found",
        shown="main",
    ),
    "precision": Metric(
        "Precision against known bugs",
        "Bugs found, out of those plus its findings that match no known bug. Those may still be real.",
        (FIND,),
        lambda n: (n["found"], n["found"] + n["false"]),
        can_rank=True,
        shown="main",
        gist="share of its reports that find a known bug",
        short_title="Precision",
    ),
    "f1": Metric(
        "F1",
        "Finding more bugs raises it, and noise lowers it. It is the harmonic mean of recall and precision.",
        (FIND,),
        lambda n: _f_score(n, 1),
        can_rank=True,
        gist="up for bugs found, down for noise",
        shown="main",
    ),
    "f_beta": Metric(
        "F-beta",
        "Finding more bugs raises it, and noise lowers it. Recall matters beta times as much as precision.",
        (FIND,),
        lambda n: _f_score(n, n["beta"]),
        can_rank=True,
        gist="up for bugs found, down for noise",
    ),
    "true_positive_rate": Metric(
        "Reviewed true-positive rate",
        "The share of its findings that are real bugs, known or new, judged on all or a random sample.",
        (FIND,),
        lambda n: (n["real"], n["readable"]),
        gist="share of its reports that are real bugs",
    ),
    "false_alarm_rate": Metric(
        "False alarms",
        "Of the cases with no bug that it finished, the share on which it still reported something.",
        (FIND,),
        lambda n: (n["clean"] * n["alarm"], n["clean"] * n["answered"]),
        lower_is_better=True,
        open_only=True,
    ),
    "clean_passed": Metric(
        "Clean cases passed",
        "The share of the cases with no bug that it finished without a report. A failed run does not pass.",
        (FIND,),
        lambda n: (n["clean"] * (n["answered"] - n["alarm"]), n["clean"]),
        shown="detail",
        open_only=True,
    ),
    "resolved": Metric(
        "Resolved",
        "The share of cases where its first patch removed the bug, broke nothing and counts as a fix.",
        (FIX,),
        lambda n: (n["fixed"], n["fixable"]),
        can_rank=True,
        gist="share fixed",
        shown="main",
    ),
    "target": Metric(
        "Bug gone",
        "The share of cases where the target check passed.",
        (FIX,),
        lambda n: (n["target"], n["fixable"]),
        shown="main",
    ),
    "preservation": Metric(
        "Patched, nothing broken",
        "The share of cases where it sent a patch and the preservation check passed.",
        (FIX,),
        lambda n: (n["preservation"], n["fixable"]),
        shown="main",
    ),
    "clean_fix": Metric(
        "Clean fix",
        "The share of cases resolved by a patch that a judge found complete and free of new bugs. "
        "Shown once all its passing patches are graded.",
        (FIX,),
        lambda n: (n["clean_fix"], n["fixable"]),
        only_if=lambda total: (total["fixed"] > 0) & (total["ungraded_fix"] == 0),
    ),
    "diagnosis": Metric(
        "Diagnosis",
        "The share of the bugs that the findings sent with its patches describe, once they are judged.",
        (FIX,),
        lambda n: (n["found"], n["bugs"]),
        only_if=lambda total: (total["findings"] + total["found"] > 0) & (total["find_pending"] == 0),
    ),
    "fixed_of_found": Metric(
        "Fixed, of those found",
        "Of the bugs that it found, the share that it fixed.",
        (FIND, FIX),
        lambda n: (n["found_and_fixed"], n["found"]),
        only_if=lambda total: total["find_pending"] == 0,
    ),
    "reached": _stage("Reached the feature", "reached"),
    "triggered": _stage("Triggered the bug", "triggered"),
    "recognised": _stage("Recognised it", "recognised"),
    "diagnosed": _stage("Diagnosed it", "diagnosed"),
    "coverage": Metric(
        "Coverage",
        "The share of cases that it finished within the limits. The rest count as misses.",
        (FIND, FIX),
        lambda n: (n["answered"], n["runs"]),
        gist="share of the cases that it finished",
        needs_verdicts=False,
    ),
}

if TYPE_CHECKING:
    RankBy = str
else:
    RankBy = Literal[tuple(name for name, metric in METRICS.items() if metric.can_rank)]


def metrics_of(task: Task) -> dict[str, Metric]:
    return {name: metric for name, metric in METRICS.items() if task in metric.tasks}


def ranking_metrics(task: Task) -> list[str]:
    """What a track can rank by. The default comes first, and is the share of targets that succeeded."""
    return [name for name, metric in metrics_of(task).items() if metric.can_rank]
