"""Results as tidy DataFrames, for the Python API and the CSV downloads."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from needleboard.formats.text import csv_text
from needleboard.scoring.figures import tidy
from needleboard.scoring.targets import dimensions

from . import columns
from .columns import Columns
from .exports import score_records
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
        records = score_records(self._view)
        rates = [name for name in METRICS if any(name in record for record in records)]
        types = _types(columns.of_scores(rates))
        frame = pd.DataFrame(
            [record | _flattened(record) | {"revision": self._view.cited} for record in records]
        )
        return frame.reindex(columns=list(dict.fromkeys([*frame.columns, *types]))).astype(types)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row per run on an open case."""
        return _frame(
            columns.RUNS, [place | self._of_run(place["case"], run) for place, run in self._open_runs()]
        )

    @cached_property
    def findings(self) -> pd.DataFrame:
        """A row per distinct finding of a run on an open case."""
        rows = [
            place
            | {name: getattr(public.finding, name) for name in public.finding.__dataclass_fields__}
            | {"matches": " ".join(public.matches), "pending": " ".join(public.pending)}
            | {"triage": public.triage.answer if public.triage else None}
            for place, run in self._open_runs()
            for public in _counted(run)
        ]
        return _frame(columns.FINDINGS, rows)

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """A row per entry and open target, with the share of trials that succeeded."""
        rows, further = [], dimensions(self._view.benchmark)[1:]
        for board in self._view.boards:
            grid = board.grid
            for target, hits, possible in zip(grid.targets, grid.hits.T, grid.possible.T, strict=True):
                place = (
                    board.id,
                    target.case,
                    " ".join(bug.id for bug in target.bugs),
                    target.labels["category"],
                )
                shares = zip(board.headline.order, hits.tolist(), possible.tolist(), strict=True)
                labels = [target.labels[name] for name in further]
                rows += [(*place, *of_entry, *labels) for of_entry in shares]
        return _frame(columns.of_outcomes(further), rows)

    @cached_property
    def breakdowns(self) -> pd.DataFrame:
        """A row per entry and category, language or other label."""
        rows = [
            {"board": board.id, "basis": standing.basis, "dimension": dimension, "label": cell.label}
            | {"cases": cell.cases, "targets": cell.targets, "submission": name}
            | {"successes": successes}
            | (
                {"rate": rate.value, "low": rate.low, "high": rate.high}
                if (rate := cell.rates.get(name))
                else {}
            )
            for board in self._view.boards
            for standing in board.standings
            for dimension, cells in standing.breakdowns.items()
            for cell in cells
            for name, successes in cell.successes.items()
        ]
        return _frame(columns.BREAKDOWNS, rows)

    def _open_runs(self) -> Iterator[tuple[dict[str, Any], PublicRun]]:
        for case in self._view.cases.values():
            for runs in case.open.runs().values() if case.open else ():
                for run in runs:
                    place = self._view.entries[run.entry].board, run.entry, case.id, run.trial, run.attempt
                    yield dict(zip(columns.RUN, place, strict=True)), run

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


class Table(NamedTuple):
    """A CSV file, and what its columns mean."""

    text: str
    columns: Columns


def scores_csv(view: PublicView) -> Table:
    scores = Results(view).scores
    known = columns.of_scores([name for name in METRICS if name in scores and scores[name].notna().any()])
    conditions = ["; ".join(map("=".join, chosen.items())) for chosen in scores["conditions"]]
    return Table(_csv(scores[list(known)].assign(conditions=conditions)), known)


def breakdowns_csv(view: PublicView) -> Table:
    return Table(_csv(Results(view).breakdowns), columns.BREAKDOWNS)


def outcomes_csv(view: PublicView) -> Table:
    outcomes = Results(view).outcomes
    text = csv_text([outcomes.columns, *outcomes.to_numpy(object).tolist()])
    return Table(text, columns.of_outcomes(dimensions(view.benchmark)[1:]))


def _counted(run: PublicRun) -> list[PublicFinding]:
    return run.said if run.status == "ok" else []


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    flat = dict(zip(("best_rank", "worst_rank"), record["rank_range"] or (), strict=False))
    for name, (low, high) in record["intervals"].items():
        flat |= {f"{name}_low": low, f"{name}_high": high}
    return flat | {"open_score": record["open"] and record["open"][record["rank_by"]]}


def _types(of_table: Columns) -> dict[str, str]:
    return {name: column.type for name, column in of_table.items()}


def _frame(of_table: Columns, rows: list[Any]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(of_table)).astype(_types(of_table))


def _csv(frame: pd.DataFrame) -> str:
    """Whole numbers have no decimal point, and what is unknown is blank."""
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return csv_text(
        [frame.columns, *([tidy(cell) if type(cell) is float else cell for cell in row] for row in rows)]
    )
