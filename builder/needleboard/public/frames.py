"""Results as tidy DataFrames, for the Python API."""

from functools import cached_property
from operator import attrgetter
from typing import Any

import pandas as pd

from needleboard.formats.bundle import FINDING_FIELDS

from . import columns, tables
from .columns import Columns
from .log import shown
from .model import METRICS, PublicFinding, PublicRun, PublicView


class Results:
    """A scored benchmark. Each table is made when it is first used, and none tells of one held case."""

    def __init__(self, view: PublicView) -> None:
        self._view = view
        self.not_scored = sorted(view.not_scored)
        self.warnings = shown(view.warnings)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per entry: the fields of `score --format json`, and flat columns for the nested ones."""
        records = tables.flat_scores(self._view)
        rates = [name for name in METRICS if any(name in record for record in records)]
        types = _types(columns.of_scores(rates))
        frame = pd.DataFrame(records)
        return frame.reindex(columns=list(dict.fromkeys([*frame.columns, *types]))).astype(types)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row per run on an open case."""
        rows = [
            dict(zip(columns.RUN, place, strict=True)) | self._of_run(place[2], run)
            for place, run in self._open_runs
        ]
        return _frame(tables.Table(columns.RUNS, rows))

    @cached_property
    def findings(self) -> pd.DataFrame:
        """A row per distinct finding of a run on an open case."""
        written = attrgetter(*FINDING_FIELDS)
        rows = [
            (*place, *written(finding), " ".join(matches), " ".join(pending), triage and triage.answer)
            for place, run in self._open_runs
            for finding, matches, pending, _, triage, _ in _counted(run)
        ]
        given = [*columns.RUN, *FINDING_FIELDS, "matches", "pending", "triage"]
        table = tables.Table({name: columns.FINDINGS[name] for name in given}, rows)
        return _frame(table)[list(columns.FINDINGS)]

    @cached_property
    def run_outcomes(self) -> pd.DataFrame:
        """The table that the figures on open cases are made from: a row per run and bug, and one per run."""
        return _frame(tables.run_outcomes(self._view))

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """A row per entry and open target, with the share of trials that succeeded."""
        return _frame(tables.outcomes(self._view))

    @cached_property
    def breakdowns(self) -> pd.DataFrame:
        """A row per entry and category, language or other label."""
        return _frame(tables.breakdowns(self._view))

    @cached_property
    def _open_runs(self) -> list[tuple[tuple[str, str, str, int, int], PublicRun]]:
        """Each with the columns that name it. Asking for a case's runs judges it, so they are kept."""
        return [
            ((self._view.entries[run.entry].board, run.entry, case.id, run.trial, run.attempt), run)
            for case in self._view.cases.values()
            for runs in (case.open.runs().values() if case.open else ())
            for run in runs
        ]

    def _of_run(self, case: str, run: PublicRun) -> dict[str, Any]:
        track, truth = self._view.entries[run.entry].submission.track, self._view.cases[case].open
        return {
            "status": run.status,
            "cost_usd": run.cost_usd,
            "seconds": run.seconds,
            "input_tokens": run.input_tokens,
            "output_tokens": run.output_tokens,
            "findings": len(_counted(run)),
            "unmatched": sum(not (public.matches or public.pending) for public in _counted(run)),
            "bugs": len(run.bugs),
            "found": sum(result.state == "found" for result in run.bugs.values()),
            "fixed": run.fixed if self._view.benchmark.tracks[track].task.takes_patches else None,
            "counts": truth and track not in truth.set_aside,
        }


def _counted(run: PublicRun) -> list[PublicFinding]:
    return run.said if run.status == "ok" else []


def _types(of_table: Columns) -> dict[str, str]:
    return {name: column.type for name, column in of_table.items()}


def _frame(table: tables.Table) -> pd.DataFrame:
    return pd.DataFrame(list(table.rows), columns=list(table.columns)).astype(_types(table.columns))
