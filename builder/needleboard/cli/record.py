"""`needleboard record`."""

from pathlib import Path
from typing import Annotated

import typer

from needleboard.cli import judging_options as shared
from needleboard.cli.options import HERE, Held, OpenOnly, Root
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.text import counted
from needleboard.formats.verdict import JudgeKind
from needleboard.public.log import Log
from needleboard.review.questions import Judge
from needleboard.review.recording import AnswerRow, read_rows, save, understand
from needleboard.review.subjects import SUBJECTS
from needleboard.store.changes import changing
from needleboard.store.loading import load_project


def _field(metavar: str, text: str, *names: str) -> object:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="One verdict")


def command(
    file: Annotated[Path | None, typer.Argument(help="Answers, as CSV or JSON Lines.")] = None,
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    judge: shared.JudgeName = None,
    kind: Annotated[JudgeKind, typer.Option(help="What the judge is.")] = "person",
    question: Annotated[str | None, _field("KIND", f"One of: {', '.join(SUBJECTS)}.")] = None,
    case: Annotated[str | None, _field("ID", "The case.")] = None,
    submission: Annotated[str | None, _field("ID", "The entry.")] = None,
    trial: Annotated[str | None, _field("N", "Default: 1.")] = None,
    attempt: Annotated[str | None, _field("N", "Default: 1.")] = None,
    finding: Annotated[str | None, _field("N", "The finding's place in the run's row, from 1.")] = None,
    bug: Annotated[str | None, _field("ID", "The bug. Without it, `no` holds for every bug.")] = None,
    name: Annotated[
        str | None, _field("ID", "An exported id, in place of the options above.", "--id")
    ] = None,
    answer: Annotated[str | None, _field("WORD", "Such as yes, no, new-bug or a grade.")] = None,
    repeats: Annotated[str | None, _field("N", "For `repeat`, the finding that is repeated.")] = None,
    reason: Annotated[str | None, _field("TEXT", "Why.")] = None,
) -> None:
    """Record one verdict from options, or many from a file. All are recorded, or none."""
    given = {"question": question, "case": case, "submission": submission, "trial": trial, "attempt": attempt}
    given |= {"finding": finding, "bug": bug, "id": name}
    given |= {"answer": answer, "repeats": repeats, "reason": reason}
    cells = {field: text.encode(errors="replace").decode().strip() for field, text in given.items() if text}
    if bool(cells) if file else not cells.get("answer"):
        raise typer.BadParameter("give either a file, or --answer with the options that name its question")
    rows = read_rows(file) if file else [AnswerRow("record", None, cells)]
    filled = [row for row in rows if row.cells["answer"]]
    if file and not filled:
        raise DataError(
            Problem(file, "no row has an answer", "fill in the `answer` column, and save the file")
        )
    with changing(root, "record") as change:
        project = load_project(root, held, open_only=open_only)
        replies = understand(project, filled, Judge(shared.named_judge(judge, root), kind))
        shared.warn_uncounted(project, ((reply.judge, reply.question.case.track) for reply in replies))
        added = save(change, project, replies)
    known, blank = len(replies) - added, len(rows) - len(filled)
    Log(project).say(
        f"Recorded {counted(added, 'verdict')}."
        + (f" {known:,} recorded before." if known else "")
        + (f" {counted(blank, 'row')} without an answer." if blank else ""),
        *{reply.question.case.id for reply in replies},
        otherwise="Recorded.",
    )
