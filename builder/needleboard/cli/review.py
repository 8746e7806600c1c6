"""`needleboard review`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from needleboard.cli import judging_options as shared
from needleboard.cli.options import HERE, Held, OpenOnly, Root
from needleboard.formats.text import counted
from needleboard.public.log import say
from needleboard.review.export import export as write_export
from needleboard.review.questions import Judge
from needleboard.review.queue import Docket, turn
from needleboard.review.session import Session, unanswered
from needleboard.store.loading import load_project


def command(
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    judge: shared.JudgeName = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the questions to a .csv or .jsonl file for `record`."),
    ] = None,
    ask: shared.Ask = None,
    pairs: shared.Pairs = "ranked",
    again: shared.Again = False,
    sample: shared.Sample = None,
    seed: shared.Seed = None,
    track: shared.Only = None,
    submission: shared.Only = None,
    case: shared.Only = None,
) -> None:
    """Answer the open questions at the keyboard, with the tools' names hidden."""
    project = load_project(root, held, open_only=open_only)
    docket = shared.open_docket(project, ask, pairs, again, sample, seed, track, submission, case)
    person = Judge(shared.named_judge(judge, root))
    uncounted = shared.warn_uncounted(project, ((person, name) for name in docket.tracks))
    if export:
        _export(docket, person, export)
        return
    if not shared.may_count(project):
        raise typer.BadParameter(
            "held cases are shown only in your own terminal; use --export or --open-only"
        )
    session = Session(docket, person)
    if session.left:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise typer.BadParameter(
                "the queue needs a terminal; use --export FILE, then `needleboard record`"
            )
        from needleboard.review.terminal import Terminal

        warning = "Your answers will not count on every track: see `judges`."
        Terminal(session, warning if uncounted else f"Judging as {person.name}.").run()
        say(f"Saved {counted(session.answered, 'verdict')} by {person.name}.")
    if shared.say_what_is_left(docket) and not session.left and session.answered == len(session.steps):
        say(f"{person.name} has answered those, so they need another judge.")


def _export(docket: Docket, person: Judge, path: Path) -> None:
    questions = sorted((q for case in docket.cases for q in unanswered(docket, person, case)), key=turn)
    write_export(docket.project, questions, path)
    amount = counted(len(questions), "question") if shared.may_count(docket.project) else "the questions"
    say(f"Wrote {amount} to {path}. Fill in `answer`, then run `needleboard record` on the file.")
