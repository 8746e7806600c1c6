"""`needleboard review`, which puts the queue to a person."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.text import counted
from needleboard.formats.verdict import Judge
from needleboard.public.log import Log, say
from needleboard.review.export import export as write_export
from needleboard.review.queue import Queue, queue_order, unanswered
from needleboard.review.session import Session

from .judging_options import (
    JudgeName,
    QueueOptions,
    named_judge,
    open_queue,
    say_what_is_left,
    warn_uncounted,
)
from .options import HERE, Held, OpenOnly, Root


def review(
    wanted: QueueOptions,
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    judge: JudgeName = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the questions to a .csv or .jsonl file for `record`."),
    ] = None,
) -> None:
    """Answer the open questions at the keyboard, with the tools' names hidden."""
    queue = open_queue(root, held, open_only, wanted)
    project = queue.project
    person = Judge(named_judge(judge, root))
    uncounted = warn_uncounted(project, ((person, name) for name in queue.tracks))
    if export:
        _export(queue, person, export)
        return
    if not Log(project).is_complete:
        raise typer.BadParameter(
            "held cases are shown only in your own terminal; use --export or --open-only"
        )
    session = Session(queue, person)
    if session.left:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise typer.BadParameter(
                "the queue needs a terminal; use --export FILE, then `needleboard record`"
            )
        from needleboard.review.terminal import Terminal

        warning = "Your answers will not count on every track: see `judges`."
        Terminal(session, warning if uncounted else f"Judging as {person.name}.").run()
        say(f"Saved {counted(session.saved, 'verdict')} by {person.name}.")
    if say_what_is_left(queue) and not session.left and not session.skipped:
        say(f"{person.name} has answered those, so they need another judge.")


def _export(queue: Queue, person: Judge, path: Path) -> None:
    questions = sorted(
        (question for case in queue.cases for question in unanswered(queue, person, case)), key=queue_order
    )
    rows = write_export(queue.project, questions, path)
    log = Log(queue.project)
    if not rows and log.is_complete:
        say(f"{path} lists no question for {person.name}.")
        say_what_is_left(queue)
        return
    amount = log.counted(rows, "question", otherwise="the questions")
    say(f"Wrote {amount} to {path}. Fill in `answer`, then run `needleboard record` on the file.")
