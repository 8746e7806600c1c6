"""What an entry can succeed on, with its labels, and who succeeded on which."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.fields import fold, lowered
from needleboard.formats.truth import Bug
from needleboard.matching.arrays import Flags, Floats
from needleboard.store.project import Project

from .stats.comparison import Comparison, compare
from .stats.sums import group_sums

UNLABELLED = "unlabelled"
MIXED = "mixed"
# The dimension whose labels are the quarters of `fixed_on`.
DATE_FIXED = "date_fixed"


class Target(NamedTuple):
    """A bug to find, or all of a case's bugs to fix."""

    case: str
    bugs: tuple[Bug, ...]
    # By dimension.
    labels: dict[str, str]

    @property
    def fixed_on(self) -> date | None:
        return _first_fix(self.bugs)


def _first_fix(bugs: Iterable[Bug]) -> date | None:
    return min((bug.fixed_on for bug in bugs if bug.fixed_on), default=None)


def quarter(day: date) -> str:
    """Such as "2026 Q1". These sort by time."""
    return f"{day.year:04} Q{(day.month + 2) // 3}"


def dimensions(benchmark: Benchmark) -> list[str]:
    return list(dict.fromkeys(["category", "language", "severity", *benchmark.facets, DATE_FIXED]))


class Labeller:
    """Makes targets, giving labels that mean the same, such as `yes` and `true`, one spelling."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._spellings: dict[str, dict[str, str]] = {}
        bugs = [bug for truth in project.truth.values() for bug in truth.bugs]
        for name in dimensions(project.benchmark):
            used = sorted({label for bug in bugs if (label := bug.facet(name))})
            declared = project.benchmark.facets.get(name, [])
            self._spellings[name] = {fold(label): lowered(label) for label in (*used, *declared)}

    def targets(self, track: str, case: str, bugs: Iterable[Bug]) -> list[Target]:
        language = {"language": fold(self._project.cases[case].language)}
        task = self._project.benchmark.tracks[track].task
        counting = task.scored(sorted(bugs, key=lambda bug: bug.id))
        return [
            Target(case, group, {name: self._label(group, name) for name in self._spellings} | language)
            for group in (task.targets(counting) if counting else ())
        ]

    def _label(self, bugs: tuple[Bug, ...], dimension: str) -> str:
        if dimension == DATE_FIXED and (day := _first_fix(bugs)):
            return quarter(day)
        labels = {fold(bug.facet(dimension) or UNLABELLED) for bug in bugs}
        label = labels.pop() if len(labels) == 1 else MIXED
        return self._spellings[dimension].get(label, label)


@dataclass(frozen=True)
class Grid:
    """Rows follow the board's order."""

    targets: list[Target]
    # [entries, targets]: the share of trials that succeeded, and that still may.
    hits: Floats
    possible: Floats
    settled: Flags

    def compare(self, dimension: str, label: str) -> Comparison:
        """Every settled entry against every other, on the targets with one label."""
        columns = [column for column, target in enumerate(self.targets) if target.labels[dimension] == label]
        cases, case_of = np.unique([self.targets[column].case for column in columns], return_inverse=True)
        hits = group_sums(self.hits[:, columns], case_of, len(cases))
        return compare(hits * self.settled[:, None], np.outer(self.settled, np.bincount(case_of)))
