"""`needleboard settle`: all that stands between a merge and a rank."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from needleboard.formats.problems import DataError
from needleboard.public.log import say
from needleboard.review.panel import model_judges
from needleboard.review.spending import Budget
from needleboard.settle.settling import Settling
from needleboard.settle.standings import Report
from needleboard.store.writing.atomic import write_atomic
from needleboard.store.writing.transaction import finish_interrupted

from .model_options import ModelOptions, Models, for_models, model_names
from .options import HERE, Held, Reason, Root, panel_option

_for_workflows = partial(panel_option, "For workflows")


def _cap(variable: str, text: str) -> Any:
    return for_models(text, envvar=variable, min=1, metavar="TOKENS")


def settle(
    asking: ModelOptions,
    accept: Reason = None,
    model: Models = None,
    entry_cap: Annotated[int, _cap("NEEDLEBOARD_ENTRY_CAP", "The most to spend on one entry.")] = 3_000_000,
    run_cap: Annotated[int, _cap("NEEDLEBOARD_RUN_CAP", "The most to spend in all.")] = 10_000_000,
    push: Annotated[
        bool, _for_workflows("Commit and push the verdicts and the revision.", None, "--push")
    ] = False,
    verified: Annotated[
        Path | None, _for_workflows("Run no patch; read what `verify --export` wrote.", "DIR")
    ] = None,
    report: Annotated[
        Path | None, _for_workflows("Write the outcome, for `needleboard report`.", "FILE")
    ] = None,
    root: Root = HERE,
    held: Held = None,
) -> None:
    """Test new patches, have the model judge new entries, and record the boards as a revision."""
    models = model_judges(model_names(model))
    settling = Settling(
        root=root,
        held=held,
        reason=accept,
        verified=verified,
        models=models,
        settings=asking.settings(len(models)) if models else None,
        budget=Budget(entry_cap, run_cap),
    )
    finish_interrupted(root)
    try:
        settling.run(push=push)
    except KeyboardInterrupt:
        say("Interrupted. Run the same command to go on.")
        raise typer.Exit(130) from None
    except DataError:
        _write(settling.report, report)
        raise
    _write(settling.report, report)
    for line in (*settling.news, *settling.report.to_do):
        say(line)
    raise typer.Exit(1 if settling.report.to_do else 0)


def _write(report: Report, path: Path | None) -> None:
    if path:
        write_atomic(path, report.model_dump_json())
