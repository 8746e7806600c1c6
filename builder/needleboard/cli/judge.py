"""`needleboard judge`, which puts the queue to models."""

from collections.abc import Sequence
from typing import Annotated

import typer

from needleboard.formats.text import counted
from needleboard.public.log import Log, say
from needleboard.review.batches import BATCH_SIZE, Batch, make_batches
from needleboard.review.panel import Panel, model_judges
from needleboard.review.queue import Queue
from needleboard.system.model_variables import HOW_TO_SET

from .judging_options import QueueOptions, open_queue, say_what_is_left, warn_uncounted
from .model_options import ModelOptions, Models, for_models, model_names
from .options import HERE, Held, OpenOnly, Root, misuse

# A shell's exit code for a command that Ctrl-C stopped.
_EXIT_INTERRUPTED = 130


def judge(
    asking: ModelOptions,
    wanted: QueueOptions,
    model: Models = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the calls and their size; send nothing.")
    ] = False,
    batch_size: Annotated[int, for_models("Questions in one call.", min=1, max=200)] = BATCH_SIZE,
    max_tokens: Annotated[
        int | None, for_models("The cap on one reply. Default: as much as the model needs.", min=1)
    ] = None,
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
) -> None:
    """Put the open questions to one or more models."""
    models = model_judges(model_names(model))
    if not models:
        misuse("model", f"name one, or {HOW_TO_SET}; or answer yourself with `needleboard review`")
    settings = None if dry_run else asking.settings(len(models), max_tokens)
    queue = open_queue(root, held, open_only, wanted)
    project = queue.project
    warn_uncounted(project, ((judge, name) for judge in models for name in queue.tracks))
    if settings is None:
        _say_size(queue, make_batches(project, queue.questions(), models, batch_size))
        return
    panel = Panel(project, settings, models, batch_size)
    try:
        panel.answer(queue)
    except KeyboardInterrupt:
        say("Interrupted. Run the same command to go on.")
        raise typer.Exit(_EXIT_INTERRUPTED) from None
    finally:
        panel.say_outcome()
    if panel.stopped:
        raise typer.Exit(1)
    left = say_what_is_left(queue)
    if left and panel.failures:
        say("Run the same command to ask again what failed.")
        raise typer.Exit(1)
    if left:
        Log(project).say("Those need another judge: `needleboard review` puts them to you.")


def _say_size(queue: Queue, batches: Sequence[Batch]) -> None:
    cases, log = queue.project.cases, Log(queue.project)
    shown = [batch for batch in batches if log.shows(*batch.prompt.cases)]
    questions = sum(len(batch.prompt.questions) for batch in shown)
    calls = sum(len(batch.models) for batch in shown)
    size = sum(batch.prompt.characters * len(batch.models) for batch in shown)
    cost = sum(batch.prompt.tokens * len(batch.models) for batch in shown)
    say(
        f"Would send {counted(questions, 'question')} in {counted(calls, 'call')}: "
        f"{counted(size, 'character')}, roughly {counted(cost, 'token')}."
    )
    log.say_if_incomplete("That leaves out the held cases, which are counted only in your own terminal.")
    if any(cases[name].held for batch in shown for name in batch.prompt.cases):
        say("Held truth would go to the endpoint.")
