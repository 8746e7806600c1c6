"""The columns of the DataFrames and the CSV downloads, each with its type and meaning."""

from collections.abc import Iterable
from typing import NamedTuple

from needleboard.formats.bundle import FINDING_FIELDS, FINDING_TYPES
from needleboard.formats.tasks import Task
from needleboard.scoring.outcomes import OF_BUG, run_columns

from .model import METRICS


class Column(NamedTuple):
    # As pandas names it.
    type: str
    meaning: str


Columns = dict[str, Column]

_BOARD = {"board": Column("string", "The board's id: one track, edition and set of conditions.")}
_ENTRY = {"submission": Column("string", "The entry's id.")}
_CASE = {"case": Column("string", "The case's id.")}
_BASIS = {"basis": Column("string", "Which cases the figures are from: `held` or `open`.")}

_SCORES = {
    **_ENTRY,
    "tool": Column("string", "The tool's name."),
    "organization": Column("string", "Who is responsible for the entry."),
    "track": Column("string", "The track's id."),
    "edition": Column("int", "The edition of the cases that it ran on."),
    "conditions": Column("object", "The conditions that it ran under."),
    **_BASIS,
    "settled": Column("bool", "False while verdicts are missing that could change its rank."),
    "withdrawn": Column("string", "Why it was withdrawn, if it was."),
    "best_rank": Column("Int64", "The best place that the results support."),
    "worst_rank": Column("Int64", "The worst place that they support."),
    "cases": Column("Int64", "How many cases the figures are from."),
    "answered": Column("float", "Cases on which its run did not fail, averaged over trials."),
    "bugs": Column("float", "On a find track, the bugs that count."),
    "found": Column("float", "Those that it found on a first attempt, averaged over trials."),
    "fixable": Column("float", "On a fix track, the cases with something to fix."),
    "fixed": Column("float", "Those that it fixed on a first attempt, averaged over trials."),
    "confirmed": Column("float", "The finds or fixes that a judge or a check has confirmed."),
    "possible": Column("float", "The most that it could reach with the missing verdicts."),
    "false": Column("float", "Distinct findings that match no known bug."),
    "reports_per_case": Column("float", "Distinct findings per case."),
    "cost_usd": Column("float", "US dollars for one trial, with all its attempts."),
    "cost_per_success": Column("float", "That cost per bug found or case fixed."),
    "seconds": Column("float", "The mean time of a first attempt that did not crash."),
    "open_score": Column("float", "Where held cases rank, the ranked figure on the open cases."),
}
_AFTER_RATES = {
    "truth_access": Column("boolean", "Whether its makers say that they could see held truth."),
    "was_public": Column("bool", "Whether anyone could read its results on held cases."),
    "barred": Column("string", "Why it takes no rank whatever its figures."),
    **_BOARD,
    "rank_by": Column("string", "The column that its board is ranked by."),
    "revision": Column("Int64", "The revision that has these figures, if one has."),
    "version": Column("string", "The tool's version."),
    "model": Column("string", "The model that it used."),
    "tokens_per_case": Column("float", "Input and output tokens of a mean first attempt that states them."),
}
RUN = {
    **_BOARD,
    **_ENTRY,
    **_CASE,
    "trial": Column("int", "The number of the independent repeat."),
    "attempt": Column("int", "The number of the try within the trial."),
}
RUNS = {
    **RUN,
    "status": Column("string", "`ok`, or why the run is a miss."),
    "cost_usd": Column("float", "What the run cost."),
    "seconds": Column("float", "How long it took."),
    "findings": Column("int", "Its distinct findings, if its status is `ok`."),
    "unmatched": Column("int", "Those that match no bug and await no verdict."),
    "bugs": Column("int", "The case's bugs that count."),
    "found": Column("int", "Those that it is confirmed to have found."),
    "fixed": Column("boolean", "On a fix track, whether its patch resolves the case."),
    "counts": Column("bool", "False where the case counts for nobody."),
    "input_tokens": Column("Int64", "Tokens sent to its model."),
    "output_tokens": Column("Int64", "Tokens that its model wrote."),
}
_PANDAS_TYPES = {str: "string", int: "Int64", float: "float", bool: "boolean"}
_OF_FINDING = {
    name: Column(_PANDAS_TYPES.get(FINDING_TYPES[name], "object"), field.description or "")
    for name, field in FINDING_FIELDS.items()
}
FINDINGS = {
    **RUN,
    **{name: _OF_FINDING[name] for name in ("file", "line", "end_line", "description", "suggested_fix")},
    "matches": Column("string", "The ids of the bugs that it describes, with spaces between."),
    "pending": Column("string", "Those on which it awaits a verdict."),
    "triage": Column("string", "Its class, if it matches no bug and a judge gave one."),
    # Later fields of a finding come last, so that no column moves.
    **_OF_FINDING,
}
_OUTCOMES = {
    **_BOARD,
    **_CASE,
    "bugs": Column("string", "The bug's id or, on a fix track, those of all the case's bugs."),
    "category": Column("string", "The bug's category; `mixed` if a fix case's bugs differ."),
    **_ENTRY,
    "success": Column("float", "The share of trials that succeeded on the first attempt."),
    "possible": Column("float", "The share that did, or still may."),
}
BREAKDOWNS = {
    **_BOARD,
    **_BASIS,
    "dimension": Column("string", "`category`, `language`, `severity` or a declared facet."),
    "label": Column("string", "Its value. Small held groups are merged into `all others`."),
    "cases": Column("int", "The cases with this label."),
    "targets": Column("int", "Their bugs or, on a fix track, fixable cases."),
    **_ENTRY,
    "successes": Column("float", "Those that the entry found or fixed, averaged over trials."),
    "rate": Column("float", "Their share. Empty for a provisional entry."),
    "low": Column("float", "The low end of its 95% interval."),
    "high": Column("float", "The high end."),
}


def of_scores(rates: list[str]) -> Columns:
    columns = dict(_SCORES)
    for name in rates:
        metric = METRICS[name]
        source = " It is from the open cases, whatever the `basis`." if metric.open_only else ""
        columns[name] = Column("float", f"{metric.title}. {metric.explanation}{source}")
        for end in ("low", "high"):
            columns[f"{name}_{end}"] = Column("float", f"The {end} end of its 95% interval.")
    return columns | _AFTER_RATES


def of_run_outcomes(tasks: Iterable[Task]) -> Columns:
    """Only a benchmark with a fix track has the columns about patches."""
    counted = OF_BUG | {name: column for task in tasks for name, column in run_columns(task).items()}
    bug = Column("string", "The bug's id. It is empty in the row of the run as a whole.")
    return {**RUN, "bug": bug} | {
        name: Column("string" if name == "status" else "float", column.meaning)
        for name, column in counted.items()
        if column.published
    }


def of_outcomes(further_labels: list[str]) -> Columns:
    columns = dict(_OUTCOMES)
    for name in further_labels:
        free = f"{name}~" if name in columns else name
        columns[free] = Column("string", f"The {'case' if name == 'language' else 'bug'}'s {name}.")
    return columns
