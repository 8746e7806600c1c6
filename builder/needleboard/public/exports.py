"""Scores as records and JSON: the same for `score`, the downloads and the Python API."""

import json
from dataclasses import is_dataclass
from typing import Any

from .model import Board, PublicView, Standing, metrics_of

_NOT_EXPORTED = ("rates", "estimates", "fractions", "alarms_are_estimated")


def score_records(view: PublicView) -> list[dict[str, Any]]:
    """One record per entry, board by board, in each board's order."""
    return [_record(view, board, name) for board in view.boards for name in board.headline.order]


def scores_json(view: PublicView) -> str:
    header = {"benchmark": view.benchmark.name, "revision": view.cited, "open_only": view.open_only}
    body = {"entries": score_records(view), "not_scored": sorted(view.not_scored)}
    return json.dumps(header | body, indent=2, allow_nan=False) + "\n"


def _record(view: PublicView, board: Board, name: str) -> dict[str, Any]:
    entry = view.entries[name]
    submission, by_tests = entry.submission, board.track.judging == "tests"
    return {
        "submission": name,
        "tool": submission.tool,
        "organization": submission.organization,
        "version": submission.version,
        "model": submission.model,
        "kind": submission.kind,
        "run_by": entry.record.run_by,
        "withdrawn": submission.withdrawn,
        "truth_access": submission.truth_access,
        "was_public": entry.was_public,
        "may_know_fixes": entry.may_know_fixes,
        "board": board.id,
        "track": board.track_id,
        "edition": board.edition,
        "conditions": board.conditions,
        "rank_by": board.track.metric,
        "beta": board.track.beta,
        "judging": None if board.track.task.takes_patches and not by_tests else board.track.judging,
        "settled": entry.settled,
        "barred": entry.barred,
        "rank_range": board.headline.rank_range(name),
        **_on(board, board.headline, name, entry.settled),
        "open": None if board.headline is board.open else _on(board, board.open, name, entry.settled),
        "source_rates": entry.record.source_rates,
    }


def _on(board: Board, standing: Standing, name: str, settled: bool) -> dict[str, Any]:
    figures = standing.figures[name]
    plain = {key: value for key, value in _plain(figures).items() if key not in _NOT_EXPORTED}
    task = board.track.task
    rates = figures.rates if settled else {}
    return {
        "basis": standing.basis,
        task.targets_field: plain.pop("targets"),
        task.success_verb: plain.pop("successes"),
        **{metric: figures.value(metric) for metric in metrics_of(task)},
        "intervals": {metric: [rate.low, rate.high] for metric, rate in rates.items()},
        **plain,
    }


def _plain(value: Any) -> Any:
    fields = vars(value) if is_dataclass(value) else value
    return {key: _plain(item) for key, item in fields.items()} if isinstance(fields, dict) else value
