"""Scores as JSON and CSV: the same for `score` and for the site's downloads."""

import json
from dataclasses import is_dataclass
from typing import Any

from needleboard.formats.text import csv_text
from needleboard.public.model import METRICS, Board, Figures, PublicView, Rate, Standing

_CSV_COLUMNS = (
    *(
        "submission",
        "tool",
        "organization",
        "track",
        "edition",
        "conditions",
        "basis",
        "settled",
        "withdrawn",
    ),
    *(
        "best_rank",
        "worst_rank",
        "cases",
        "answered",
        "bugs",
        "found",
        "fixable",
        "fixed",
        "confirmed",
        "possible",
    ),
    *("false", "reports_per_case", "cost_usd", "cost_per_success", "seconds", "open_score"),
)


def score_records(view: PublicView) -> list[dict[str, Any]]:
    """One record per entry, board by board, in each board's order."""
    return [_record(view, board, name) for board in view.boards for name in board.headline.order]


def scores_json(view: PublicView) -> str:
    revision = view.revisions[-1].number if view.revisions else None
    about = {"benchmark": view.benchmark.name, "revision": revision, "open_only": view.open_only}
    return json.dumps(about | {"entries": score_records(view)}, indent=2, allow_nan=False) + "\n"


def scores_csv(view: PublicView) -> str:
    records = score_records(view)
    metrics = [name for name in METRICS if any(record.get(name) is not None for record in records)]
    headings = [*_CSV_COLUMNS, *(name + end for name in metrics for end in ("", "_low", "_high"))]
    rows = []
    for record in records:
        flat = record | dict(zip(("best_rank", "worst_rank"), record["rank_range"] or (), strict=False))
        flat["conditions"] = "; ".join(map("=".join, record["conditions"].items()))
        flat["open_score"] = record["open"] and record["open"][record["rank_by"]]
        for name, (low, high) in record["intervals"].items():
            flat |= {f"{name}_low": low, f"{name}_high": high}
        rows.append([flat.get(heading) for heading in headings])
    return csv_text([headings, *rows])


def breakdowns_csv(view: PublicView) -> str:
    headings = ("board", "basis", "dimension", "label", "cases", "targets", "submission", "successes")
    rows: list[tuple[object, ...]] = [(*headings, "rate", "low", "high")]
    for board in view.boards:
        for standing in (board.open,) if board.headline is board.open else (board.headline, board.open):
            rows += [
                (
                    board.id,
                    standing.basis,
                    dimension,
                    cell.label,
                    cell.cases,
                    cell.targets,
                    name,
                    cell.successes[name],
                    *rate,
                )
                for dimension, cells in standing.breakdowns.items()
                for cell in cells
                for name, rate in cell.rates.items()
            ]
    return csv_text(rows)


def outcomes_csv(view: PublicView) -> str:
    """The share of trials in which each entry succeeded on each open bug or case."""
    rows: list[tuple[object, ...]] = [
        ("board", "case", "bugs", "category", "submission", "success", "possible")
    ]
    for board in view.boards:
        grid = board.grid
        for target, hits, possible in zip(
            grid.targets, grid.hits.T.tolist(), grid.possible.T.tolist(), strict=True
        ):
            about = (
                board.id,
                target.case,
                " ".join(bug.id for bug in target.bugs),
                target.labels["category"],
            )
            rows += [(*about, *outcome) for outcome in zip(board.headline.order, hits, possible, strict=True)]
    return csv_text(rows)


def _record(view: PublicView, board: Board, name: str) -> dict[str, Any]:
    entry = view.entries[name]
    about = entry.submission
    rank_range = board.headline.rank_ranges.get(name)
    return {
        "submission": name,
        "tool": about.tool,
        "organization": about.organization,
        "version": about.version,
        "model": about.model,
        "kind": about.kind,
        "run_by": entry.record.run_by,
        "withdrawn": about.withdrawn,
        "board": board.id,
        "track": board.track_id,
        "edition": board.edition,
        "conditions": board.conditions,
        "rank_by": board.track.metric,
        "settled": entry.settled,
        "rank_range": list(rank_range) if rank_range else None,
        **_on(board, board.headline, name),
        "open": None if board.headline is board.open else _on(board, board.open, name),
        "source_rates": entry.record.source_rates,
    }


def _on(board: Board, standing: Standing, name: str) -> dict[str, Any]:
    figures: Figures = standing.figures[name]
    plain = {key: value for key, value in _plain(figures).items() if key != "rates"}
    targets, successes = ("bugs", "found") if board.track.task == "find" else ("fixable", "fixed")
    rates = {
        metric: figures.rates.get(metric)
        for metric, about in METRICS.items()
        if board.track.task in about.tasks
    }
    return {
        "basis": standing.basis,
        targets: plain.pop("targets"),
        successes: plain.pop("successes"),
        **{metric: rate.value if rate else None for metric, rate in rates.items()},
        "intervals": {metric: [rate.low, rate.high] for metric, rate in rates.items() if rate},
        **plain,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Rate):
        return value._asdict()
    fields = vars(value) if is_dataclass(value) else value
    return {key: _plain(item) for key, item in fields.items()} if isinstance(fields, dict) else value
