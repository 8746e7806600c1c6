"""`needleboard import`."""

import datetime
import shlex
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.text import counted
from needleboard.importers import bugbench, martian, sm100, swebench, sweeper
from needleboard.importers.imported import Imported, import_into
from needleboard.public.log import say
from needleboard.store.parsing.parse import readings

app = typer.Typer(no_args_is_help=True, help="Make a benchmark from another benchmark's published files.")


def _day(text: str) -> datetime.date:
    if len(days := readings(text)) != 1:
        raise typer.BadParameter("write it as YYYY-MM-DD")
    return days[0]


def _beta(text: str) -> float:
    with suppress(ValueError):
        if 0.01 <= float(text) <= 100:
            return float(text)
    raise typer.BadParameter("write a number from 0.01 to 100, such as 2 or 0.5")


Source = Annotated[str, typer.Argument(metavar="SOURCE", help="The source's folder or git address.")]
Into = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the benchmark.")]
Date = Annotated[
    datetime.date | None,
    typer.Option("--date", parser=_day, metavar="DATE", help="When the tools ran. Default: the source's."),
]


@app.command("martian")
def import_martian(
    source: Source,
    into: Into,
    judge: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Whose findings and verdicts count: a folder under results/. Default: the source's.",
        ),
    ] = None,
    profile: Annotated[
        martian.Profile | None,
        typer.Option(
            help="Which categories count. strict: bug, security, concurrency, data and api. "
            "core, the default, adds perf, test_gap and doc_defect. all adds style and speculative."
        ),
    ] = None,
    beta: Annotated[
        float | None,
        typer.Option(
            parser=_beta, metavar="NUMBER", help="Rank by this F-beta. Default: 2 with categories, else 1."
        ),
    ] = None,
    hidden_tools: Annotated[
        bool, typer.Option("--hidden-tools", help="Keep the tools that the source's dashboard hides.")
    ] = False,
    date: Date = None,
) -> None:
    """Martian's Code Review Bench, with its findings and verdicts."""
    read = partial(
        martian.read, judge=judge, date=date, profile=profile, beta=beta, hidden_tools=hidden_tools
    )
    _run(into, [source], read)


@app.command("sm100")
def import_sm100(source: Source, into: Into, date: Date = None) -> None:
    """SM-100, from SM-100.json and results.json."""
    _run(into, [source], partial(sm100.read, date=date))


@app.command("bugbench")
def import_bugbench(
    source: Source,
    into: Into,
    runs: Annotated[
        list[Path] | None,
        typer.Option("--run", metavar="DIR", help="A run's folder, with results/ and scores/. Repeatable."),
    ] = None,
    date: Date = None,
) -> None:
    """bugbench's cases, and the results and scores of its runs."""
    _run(into, [source], partial(bugbench.read, runs=runs or [], date=date))


@app.command("swebench")
def import_swebench(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Files, folders or git addresses.")
    ],
    into: Into,
    date: Date = None,
) -> None:
    """SWE-bench's per-task results, or its harness's predictions and reports; and its tasks, if given."""
    _run(into, sources, partial(swebench.read, date=date))


@app.command("sweeper")
def import_sweeper(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="Runs' folders or git addresses.")],
    into: Into,
    predictions: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run with the patches, if it is a separate one.")
    ] = None,
    tool: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the harness and model that made the patches.")
    ] = None,
    date: Date = None,
) -> None:
    """SWEeper-Bench runs. Their hidden tests are never copied."""
    if len(runs) > 1 and (predictions or tool):
        raise typer.BadParameter("--predictions and --tool describe one run, so name one")
    _run(into, runs, partial(sweeper.read, predictions=predictions, tool=tool, date=date))


def _run(into: Path, sources: list[str], importer: partial[Imported]) -> None:
    imported = import_into(into, sources, importer)
    for remark, count in imported.remarks.items():
        if count:
            say(f"{remark[0].upper()}{remark[1:]}: {count:,}.")
    sizes = (
        counted(len(imported.cases), "case"),
        counted(sum(len(truth.bugs) for truth in imported.truth.values()), "bug"),
        counted(len(imported.bundles), "entry", "entries"),
        counted(sum(map(len, imported.verdicts.values())), "verdict"),
    )
    say(f"Imported {', '.join(sizes)} into {into}.")
    say(f"Next: needleboard serve --root {shlex.quote(str(into))}")
