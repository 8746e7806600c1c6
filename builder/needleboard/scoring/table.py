"""One board's table of outcomes: how to filter it and add it up. Every figure is made from it."""

from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from needleboard.formats.benchmark import Track
from needleboard.formats.bundle import Bundle
from needleboard.formats.metrics import Metric
from needleboard.formats.revision import Bar
from needleboard.matching.arrays import Flags, Floats, Ints

from .cases import ScoredCase
from .judges import Opinions
from .targets import Target

# [entries, cases] each: a rate's numerators and denominators.
Fraction = tuple[Floats, Floats]
# In the `target_number` column of a row that is not what the board counts successes in.
NO_TARGET = -1
_KEYS = ("entry", "case", "trial", "attempt", "bug", "target_number", "status")


class BoardKey(NamedTuple):
    """What tells a board from the others."""

    id: str
    track: str
    edition: int
    conditions: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class OutcomeTable:
    """`on_cases`, `on_targets` and `of_entries` give a smaller table, which is scored in the same way."""

    board: BoardKey
    track: Track
    # By name, those of `outcomes.py`. `entry`, `case` and `target_number` are places in the lists below.
    columns: dict[str, NDArray[Any]]
    # By judge, a further column.
    opinions: dict[str, Opinions]
    entries: list[Bundle]
    cases: list[ScoredCase]
    targets: list[Target]
    # The rest is true of the whole board, whatever is filtered out. By entry:
    # nothing is pending that could change its ranked figure, on open or held cases.
    settled: Flags
    # Its source published which bugs it found, and not its reports.
    outcomes_only: Flags
    # Why it takes no rank whatever its figures.
    barred: list[Bar | None]
    held_ids: set[str]
    # The held cases or, once all of an edition's are retired, those that were held when its entries ran.
    deciding_ids: set[str]
    # Whether this is a vendor's preview, in which the successes include those that are expected.
    preview: bool

    def on_cases(self, ids: Container[str]) -> "OutcomeTable":
        cases = np.array([case.id in ids for case in self.cases], bool)
        return self if cases.all() else self._filtered(cases, cases[self.case_of])

    def on_targets(self, chosen: Flags) -> "OutcomeTable":
        """With only these of the `targets`, and the cases that have one. A run keeps its false findings."""
        return self._filtered(np.bincount(self.case_of[chosen], minlength=len(self.cases)) > 0, chosen)

    def of_entries(self, ids: Container[str]) -> "OutcomeTable":
        kept = np.array([entry.id in ids for entry in self.entries], bool)
        rows = kept[self.columns["entry"]]
        renumbered = {"entry": (kept.cumsum() - 1)[self.columns["entry"][rows]]}
        return replace(
            self,
            columns={name: column[rows] for name, column in self.columns.items()} | renumbered,
            opinions={judge: column[rows] for judge, column in self.opinions.items()},
            entries=list(compress(self.entries, kept)),
            settled=self.settled[kept],
            outcomes_only=self.outcomes_only[kept],
            barred=list(compress(self.barred, kept)),
        )

    def _filtered(self, cases: Flags, targets: Flags) -> "OutcomeTable":
        # NO_TARGET is -1, so as an index it reads the last item, which `np.append` adds for such rows.
        case, target = self.columns["case"], self.columns["target_number"]
        rows = np.flatnonzero(cases[case] & np.append(targets, True)[target])
        renumbered = {
            "case": (cases.cumsum() - 1)[case[rows]],
            "target_number": np.append(targets.cumsum() - 1, NO_TARGET)[target[rows]],
        }
        return replace(
            self,
            columns={name: column[rows] for name, column in self.columns.items()} | renumbered,
            opinions={judge: column[rows] for judge, column in self.opinions.items()},
            cases=list(compress(self.cases, cases)),
            targets=list(compress(self.targets, targets)),
        )

    @cached_property
    def open(self) -> "OutcomeTable":
        return self.on_cases({case.id for case in self.cases} - self.held_ids)

    @cached_property
    def held(self) -> "OutcomeTable":
        """Where it has cases, they alone decide the rank."""
        return self.on_cases(self.deciding_ids)

    def fraction(self, metric: Metric) -> Fraction:
        """Both parts are zero for an entry that has no such rate."""
        counts = {name: self.by_case(self.columns[name]) for name in metric.inputs - {"beta"}}
        top, bottom = metric.fraction(counts | {"beta": self.track.beta or np.nan})
        known = ~np.isnan(top + bottom).any(axis=1) & metric.only_if(self.totals)
        if metric.needs_reports:
            known &= ~self.outcomes_only
        return np.where(known[:, None], top, 0), np.where(known[:, None], bottom, 0)

    @cached_property
    def totals(self) -> dict[str, Floats]:
        return {name: self.total(column) for name, column in self.columns.items() if name not in _KEYS}

    def total(self, column: NDArray[Any], *, every_attempt: bool = False) -> Floats:
        """[entries]: as `by_case`, over all cases."""
        return np.asarray(self.by_case(column, every_attempt=every_attempt).sum(axis=1))

    def by_case(self, column: NDArray[Any], *, every_attempt: bool = False) -> Floats:
        """[entries, cases]: sums over first attempts, averaged over trials.

        An unknown value adds nothing, but an entry that has no known value at all gets NaN.
        """
        counted = (self.columns["attempt"] == 1) | every_attempt
        if column.dtype.kind != "f":
            return self._sums(column, counted, "case", len(self.cases))
        counted &= ~np.isnan(column)
        sums = self._sums(column, counted, "case", len(self.cases))
        sums[np.bincount(self.columns["entry"][counted], minlength=len(self.entries)) == 0] = np.nan
        return sums

    def by_target(self, column: Flags) -> Floats:
        """[entries, targets]: the share of trials whose first attempt has this flag."""
        counted = (self.columns["attempt"] == 1) & (self.columns["target_number"] != NO_TARGET)
        return self._sums(column, counted, "target_number", len(self.targets))

    def _sums(self, column: NDArray[Any], counted: Flags, key: str, width: int) -> Floats:
        rows = np.flatnonzero(counted & (column != 0))
        cells = self.columns["entry"][rows].astype(np.int64) * width + self.columns[key][rows]
        sums = np.bincount(cells, column[rows], len(self.entries) * width)
        return np.asarray(sums.reshape(len(self.entries), width) / self.trials[:, None])

    @property
    def succeeded(self) -> Flags:
        """The column `found` on a find track, and `fixed` on a fix track."""
        return self.columns[self.track.task.success_verb]

    @property
    def confirmed(self) -> Flags:
        """The same, without what a preview only expects."""
        return self.succeeded & ~self._pending

    @property
    def possible(self) -> Flags:
        return self.succeeded | self._pending

    @property
    def _pending(self) -> Flags:
        return self.columns[f"{self.track.task}_pending"]

    @cached_property
    def case_of(self) -> Ints:
        """By target, the place of its case."""
        places = {case.id: place for place, case in enumerate(self.cases)}
        return np.array([places[target.case] for target in self.targets], np.int64)

    @cached_property
    def trials(self) -> Ints:
        return np.array([entry.packed.trials for entry in self.entries], np.int64)

    @cached_property
    def may_rank(self) -> Flags:
        """By entry: neither withdrawn nor barred."""
        entries = zip(self.entries, self.barred, strict=True)
        return np.array([not (entry.submission.withdrawn or bar) for entry, bar in entries], bool)

    @property
    def ranked(self) -> Flags:
        return self.settled & self.may_rank
