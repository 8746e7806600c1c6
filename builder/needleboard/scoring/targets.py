"""What an entry can succeed on, and the labels that scores are broken down by."""

from typing import NamedTuple

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.fields import fold, lowered
from needleboard.formats.truth import Bug
from needleboard.matching.model import JudgedCase
from needleboard.store.project import Project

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


def targets_of(project: Project, case: JudgedCase) -> list[Target]:
    groups = [] if case.set_aside else project.benchmark.tracks[case.track].task.targets(case.bugs.values())
    names, language = dimensions(project.benchmark), {"language": fold(project.cases[case.id].language)}
    return [Target(case.id, bugs, {name: _label(bugs, name) for name in names} | language) for bugs in groups]


def _label(bugs: tuple[Bug, ...], dimension: str) -> str:
    labels = {lowered(bug.facet(dimension) or UNLABELLED) for bug in bugs}
    return labels.pop() if len(labels) == 1 else MIXED
