"""What an entry can succeed on, with its labels, and who succeeded on which."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.fields import fold, lowered
from needleboard.formats.truth import Bug
from needleboard.matching.arrays import Floats
from needleboard.store.project import Project

from .stats.comparison import Comparison, compare
from .stats.mix import MixFigures, mix_figures
from .stats.sums import group_sums

UNLABELLED = "unlabelled"
MIXED = "mixed"


class Target(NamedTuple):
    """A bug to find, or all of a case's bugs to fix."""

    case: str
    bugs: tuple[Bug, ...]
    # By dimension.
    labels: dict[str, str]


def dimensions(benchmark: Benchmark) -> list[str]:
    return list(dict.fromkeys(["category", "language", "severity", *benchmark.facets]))


def targets_of(project: Project, track: str, case: str, bugs: Iterable[Bug]) -> list[Target]:
    names, language = dimensions(project.benchmark), {"language": fold(project.cases[case].language)}
    groups = project.benchmark.tracks[track].task.targets(bugs)
    return [Target(case, group, {name: _label(group, name) for name in names} | language) for group in groups]


def _label(bugs: tuple[Bug, ...], dimension: str) -> str:
    labels = {lowered(bug.facet(dimension) or UNLABELLED) for bug in bugs}
    return labels.pop() if len(labels) == 1 else MIXED


@dataclass(frozen=True)
class Grid:
    """Rows follow the board's order."""

    targets: list[Target]
    # [entries, targets]: the share of trials that succeeded (estimates included), and that still may.
    hits: Floats
    possible: Floats

    def compare(self, dimension: str, label: str) -> Comparison:
        """Every entry against every other, on the targets with one label."""
        columns = [column for column, target in enumerate(self.targets) if target.labels[dimension] == label]
        cases, case_of = np.unique([self.targets[column].case for column in columns], return_inverse=True)
        sizes = np.broadcast_to(np.bincount(case_of), (len(self.hits), len(cases)))
        return compare(group_sums(self.hits[:, columns], case_of, len(cases)), sizes)

    def mix(self, stratum_of: Sequence[int]) -> MixFigures:
        """What a browser needs to weight the targets by their strata."""
        return mix_figures(self.hits, [target.case for target in self.targets], stratum_of)
