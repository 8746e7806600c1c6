"""Scores by category, language and every declared facet."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.case import Case
from needleboard.formats.fields import fold, lowered
from needleboard.formats.revision import Rate
from needleboard.formats.truth import SEVERITIES
from needleboard.matching.arrays import Flags

from .figures import Figures, figures, rates, tidy
from .ranking import ranks
from .stats.comparison import MIN_CASES
from .table import OutcomeTable
from .targets import MIXED, UNLABELLED


@dataclass(frozen=True)
class Cell:
    """The share of some targets that each entry found or resolved."""

    label: str
    # Cases that have such a target.
    cases: int
    targets: int
    successes: dict[str, float]
    # Of settled entries.
    rates: dict[str, Rate]
    # Empty where there are too few cases to name a winner.
    rank_ranges: dict[str, tuple[int, int]]
    # True for a cell of several labels, such as the one that small cells of held cases are merged into.
    merged: bool = False
    # Every figure, where the cell is a set of whole open cases, as for a language.
    figures: dict[str, Figures] = field(default_factory=dict)
    # The most successes that each provisional entry could reach.
    possible: dict[str, float] = field(default_factory=dict)

    @property
    def too_few(self) -> bool:
        return self.cases < MIN_CASES


def groups(table: OutcomeTable, dimension: str, benchmark: Benchmark) -> dict[str, Flags]:
    """The targets of each label, in the declared order of labels. Empty if nothing is labelled."""
    labels = [target.labels[dimension] for target in table.targets]
    if set(labels) <= {UNLABELLED}:
        return {}
    declared = [lowered(value) for value in benchmark.facets.get(dimension, [])]
    declared = declared or (SEVERITIES if dimension == "severity" else [])
    place = {label: number for number, label in enumerate(declared)}
    ordered = sorted(
        set(labels), key=lambda name: (name in (UNLABELLED, MIXED), place.get(name, len(place)), name)
    )
    as_array = np.array(labels, object)
    return {label: as_array == label for label in ordered}


def cases_with(table: OutcomeTable, chosen: Flags) -> int:
    return len(np.unique(table.case_of[chosen]))


def cell(table: OutcomeTable, label: str, chosen: Flags, among: Container[str] | None = None) -> Cell:
    """The chosen targets, for all entries or for those with the ids in `among`."""
    part = table.on_targets(chosen)
    if among is not None:
        part = part.of_entries(among)
    fraction = part.by_case(part.succeeded), part.by_case(part.columns[part.track.task.targets_field])
    names = [bundle.id for bundle in part.entries]
    settled = compress(zip(names, rates(*fraction), strict=True), part.settled)
    waiting = compress(zip(names, part.total(part.possible), strict=True), ~part.settled)
    return Cell(
        label,
        len(part.cases),
        len(part.targets),
        dict(zip(names, map(tidy, fraction[0].sum(axis=1)), strict=True)),
        {name: rate for name, rate in settled if rate},
        ranks(part, fraction) if len(part.cases) >= MIN_CASES else {},
        possible={name: tidy(most) for name, most in waiting},
    )


def language_figures(table: OutcomeTable, language: str, cases: dict[str, Case]) -> dict[str, Figures]:
    chosen = {case.id for case in table.cases if fold(cases[case.id].language) == language}
    return figures(table.on_cases(chosen), held=False)
