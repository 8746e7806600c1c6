"""`needleboard judge`."""

import json
import os
import sys
from collections.abc import Sequence
from typing import Annotated
from urllib.parse import urlsplit

import typer

from needleboard.cli import judging_options as shared
from needleboard.cli.options import HERE, Held, OpenOnly, Root, with_options
from needleboard.formats.fields import fold
from needleboard.formats.text import counted
from needleboard.public.log import Log, say
from needleboard.review import prompt
from needleboard.review.batches import Batch, make_batches
from needleboard.review.endpoint import Settings
from needleboard.review.panel import Panel
from needleboard.review.questions import Judge
from needleboard.review.queue import Queue
from needleboard.review.subjects import FOUND, MATCH

_CHARACTERS_PER_TOKEN = 4


@with_options("wanted", shared.QueueOptions)
def command(
    wanted: shared.QueueOptions,
    model: Annotated[list[str], typer.Option(metavar="NAME", help="A model to ask; repeat it for a panel.")],
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The API's address, which receives the truth. There is no default."),
    ] = None,
    key_env: Annotated[
        str | None,
        typer.Option(metavar="VARIABLE", help="The environment variable with its key. Default: send no key."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the calls and their size; send nothing.")
    ] = False,
    batch_size: Annotated[int, typer.Option(min=1, max=200, help="Questions in one call.")] = 20,
    concurrency: Annotated[int, typer.Option(min=1, max=256, help="Calls at once.")] = 4,
    retries: Annotated[int, typer.Option(min=0, max=20, help="Further tries of a failed call.")] = 3,
    timeout: Annotated[float, typer.Option(min=0.1, max=86_400, help="Seconds to wait for one try.")] = 180,
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
) -> None:
    """Put the open questions to one or more models."""
    names = {fold(name): shared.named_judge(name, root, "--model") for name in model}
    models = [Judge(name, "model", prompt.VERSION) for name in names.values()]
    settings = None if dry_run else Settings(_address(endpoint), _key(key_env), timeout, retries, concurrency)
    queue = shared.open_queue(root, held, open_only, wanted)
    project = queue.project
    shared.warn_uncounted(project, ((judge, name) for judge in models for name in queue.tracks))
    if settings is None:
        _say_size(queue, make_batches(project, queue.questions(), models, batch_size))
        return
    panel = Panel(project, settings)
    try:
        # Matches go first, since they decide which findings are unmatched and which fixes are graded.
        for matching in (True, False):
            questions = [
                question for question in queue.questions() if (question.subject in (MATCH, FOUND)) == matching
            ]
            _ask(panel, make_batches(project, questions, models, batch_size))
            for name in {question.case.id for question in questions}:
                queue.refresh(name)
            queue.redraw()
    except KeyboardInterrupt:
        say("Interrupted. Run the same command to go on.")
        raise typer.Exit(130) from None
    finally:
        _say_outcome(panel)
    left = shared.say_what_is_left(queue)
    if left and panel.failures:
        say("Run the same command to ask again what failed.")
        raise typer.Exit(1)
    if left:
        Log(project).say("Those need another judge: `needleboard review` puts them to you.")


def _address(endpoint: str | None) -> str:
    try:
        parts = urlsplit(endpoint or "")
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not (endpoint and usable and endpoint.isprintable()) or "@" in parts.netloc or parts.query:
        remedy = "name the API that may see the truth, as http(s)://HOST/v1, with no key or query in it"
        raise typer.BadParameter(remedy, param_hint="--endpoint")
    return endpoint


def _key(variable: str | None) -> str | None:
    key = os.environ.get(variable, "").strip() if variable else None
    if key is not None and not (key and key.isascii() and key.isprintable()):
        # The value is not echoed, in case it is the key itself.
        raise typer.BadParameter("name an environment variable that holds the key", param_hint="--key-env")
    return key


def _ask(panel: Panel, batches: Sequence[Batch]) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    if not batches:
        return
    hidden = not (sys.stderr.isatty() and Log(panel.project).is_complete)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), disable=hidden) as progress:
        task = progress.add_task("Calls", total=sum(len(batch.models) for batch in batches))
        panel.ask(batches, lambda: progress.advance(task))


def _say_size(queue: Queue, batches: Sequence[Batch]) -> None:
    cases, log = queue.project.cases, Log(queue.project)
    shown = log.visible(batches, lambda batch: batch.questions[0].case.id)
    questions, calls = sum(len(batch.questions) for batch in shown), sum(len(batch.models) for batch in shown)
    size = sum(
        len(json.dumps(batch.prompt.request(), ensure_ascii=False)) * len(batch.models) for batch in shown
    )
    say(
        f"Would send {counted(questions, 'question')} in {counted(calls, 'call')}: "
        f"{counted(size, 'character')}, roughly {counted(size // _CHARACTERS_PER_TOKEN, 'token')}."
    )
    log.say_if_incomplete("That leaves out the held cases, which are counted only in your own terminal.")
    if any(cases[batch.questions[0].case.id].held for batch in shown):
        say("Held truth would go to the endpoint.")


def _say_outcome(panel: Panel) -> None:
    log = Log(panel.project)
    say(f"Saved {log.counted(panel.answered, 'answer', otherwise='the answers received')}.")
    for (model, why), count in sorted(panel.failures.items()):
        say(f"{model} failed on {log.counted(count, 'question', otherwise='some questions')}: {why}.")
