"""Results as rows of named columns, for the CSV downloads and the Python API's DataFrames."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from needleboard.formats.text import csv_text
from needleboard.scoring.figures import tidy
from needleboard.scoring.targets import dimensions

from . import columns
from .columns import Columns
from .exports import score_records
from .model import METRICS, PublicView


class Table(NamedTuple):
    """What each column means, and the rows. What is unknown is None."""

    columns: Columns
    rows: Iterable[Iterable[Any]]
    # False where every text is an id or one of our own words, so that no cell needs escaping.
    has_free_text: bool = True

    def csv(self) -> str:
        return csv_text(chain([self.columns], self.rows), escape=self.has_free_text)


def flat_scores(view: PublicView) -> list[dict[str, Any]]:
    """The fields of `score --format json`, and flat ones for those that are nested."""
    return [_flat(record, view.cited) for record in score_records(view)]


def _flat(record: dict[str, Any], revision: int | None) -> dict[str, Any]:
    flat = record | dict(zip(("best_rank", "worst_rank"), record["rank_range"] or (), strict=False))
    intervals, on_open = dict(record["intervals"]), record["open"] or {}
    # As on the board, a rate that held cases must not tell comes from the open ones.
    for name, interval in on_open.get("intervals", {}).items():
        if name in METRICS and METRICS[name].open_only:
            flat[name], intervals[name] = on_open[name], interval
    for name, (low, high) in intervals.items():
        flat |= {f"{name}_low": low, f"{name}_high": high}
    return flat | {"open_score": record["open"] and record["open"][record["rank_by"]], "revision": revision}


def scores(view: PublicView) -> Table:
    return score_table(score_records(view), view.cited)


def score_table(records: list[dict[str, Any]], revision: int | None) -> Table:
    """A row per entry, with the rates that any entry has. An old revision's records lack some fields."""
    records = [_flat(record, revision) for record in records]
    known = columns.of_scores(
        [name for name in METRICS if any(record.get(name) is not None for record in records)]
    )
    for record in records:
        record["conditions"] = "; ".join(map("=".join, record.get("conditions", {}).items()))
    return Table(known, [_tidied(map(record.get, known)) for record in records])


def breakdowns(view: PublicView) -> Table:
    """A row per entry and category, language or other label."""
    rows = [
        (board.id, standing.basis, dimension, cell.label, cell.cases, cell.targets, name, successes)
        + ((rate.value, rate.low, rate.high) if (rate := cell.rates.get(name)) else (None, None, None))
        for board in view.boards
        for standing in board.standings
        for dimension, cells in standing.breakdowns.items()
        for cell in cells
        for name, successes in cell.successes.items()
    ]
    return Table(columns.BREAKDOWNS, rows)


def run_outcomes(view: PublicView) -> Table:
    """The table that the figures on open cases are made from: a row per run and bug, and one per run."""
    known = columns.of_run_outcomes(track.task for track in view.benchmark.tracks.values())
    boards = (board.run_outcomes(list(known)) for board in view.boards if board.run_outcomes)
    return Table(known, chain.from_iterable(boards), has_free_text=False)


def outcomes(view: PublicView) -> Table:
    """A row per entry and open target, with the share of trials that succeeded."""
    further = dimensions(view.benchmark)[1:]
    return Table(columns.of_outcomes(further), _outcomes(view, further))


def _outcomes(view: PublicView, further: list[str]) -> Iterator[tuple[Any, ...]]:
    for board in view.boards:
        grid = board.grid
        for target, hits, possible in zip(grid.targets, grid.hits.T, grid.possible.T, strict=True):
            place = board.id, target.case, " ".join(bug.id for bug in target.bugs), target.labels["category"]
            labels = tuple(target.labels[name] for name in further)
            for of_entry in zip(board.headline.order, hits.tolist(), possible.tolist(), strict=True):
                yield place + of_entry + labels


def _tidied(cells: Iterable[Any]) -> list[Any]:
    """Whole numbers have no decimal point."""
    return [tidy(cell) if isinstance(cell, float) else cell for cell in cells]
