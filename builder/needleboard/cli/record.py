"""`needleboard record` and `promote`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.problems import refusal
from needleboard.formats.text import counted
from needleboard.formats.verdict import Judge, JudgeKind
from needleboard.public.log import Log, report, say
from needleboard.review.evidence import EvidenceReader
from needleboard.review.promotion import accepted_new_bugs, add_promoted_bug, choose
from needleboard.review.queue import Queue
from needleboard.review.recording import AnswerRow, read_rows, save, understand
from needleboard.review.subjects import SUBJECTS
from needleboard.store.loading import load_project
from needleboard.store.writing.transaction import transaction

from .judging_options import JudgeName, named_judge, warn_uncounted
from .options import HERE, Held, OpenOnly, Root, panel_option

_field = partial(panel_option, "One verdict")


def record(
    file: Annotated[Path | None, typer.Argument(help="Answers, as CSV or JSON Lines.")] = None,
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    judge: JudgeName = None,
    kind: Annotated[JudgeKind, typer.Option(help="What the judge is.")] = "person",
    question: Annotated[str | None, _field(f"One of: {', '.join(SUBJECTS)}.", "KIND")] = None,
    case: Annotated[str | None, _field("The case.", "ID")] = None,
    submission: Annotated[str | None, _field("The entry.", "ID")] = None,
    trial: Annotated[str | None, _field("Default: 1.", "N")] = None,
    attempt: Annotated[str | None, _field("Default: 1.", "N")] = None,
    finding: Annotated[str | None, _field("The finding's place in the run's row, from 1.", "N")] = None,
    bug: Annotated[str | None, _field("The bug. Without it, `no` holds for every bug.", "ID")] = None,
    name: Annotated[
        str | None, _field("An exported id, in place of the options above.", "ID", "--id")
    ] = None,
    answer: Annotated[str | None, _field("Such as yes, no, new-bug or a grade.", "WORD")] = None,
    repeats: Annotated[str | None, _field("For `repeat`, the finding that is repeated.", "N")] = None,
    reason: Annotated[str | None, _field("Why.", "TEXT")] = None,
) -> None:
    """Record one verdict from options, or many from a file. All are recorded, or none."""
    given = {"question": question, "case": case, "submission": submission, "trial": trial, "attempt": attempt}
    given |= {"finding": finding, "bug": bug, "id": name}
    given |= {"answer": answer, "repeats": repeats, "reason": reason}
    cells = {field: text.encode(errors="replace").decode().strip() for field, text in given.items() if text}
    if (file and cells) or not (file or cells.get("answer")):
        raise typer.BadParameter("give either a file, or --answer with the options that name its question")
    rows = read_rows(file) if file else [AnswerRow("record", None, cells)]
    filled = [row for row in rows if row.cells["answer"]]
    if file and not filled:
        raise refusal(file, "no row has an answer", "fill in the `answer` column, and save the file")
    with transaction(root, "record") as change:
        project = load_project(root, held, open_only=open_only)
        replies = understand(project, filled, Judge(named_judge(judge, root), kind))
        warn_uncounted(project, ((reply.judge, reply.question.case.track) for reply in replies))
        added = save(change, project, replies)
    known, blank = len(replies) - added, len(rows) - len(filled)
    Log(project).say(
        f"Recorded {counted(added, 'verdict')}."
        + (f" {known:,} recorded before." if known else "")
        + (f" {counted(blank, 'row')} without an answer." if blank else ""),
        *{reply.question.case.id for reply in replies},
        otherwise="Recorded.",
    )


def promote(
    finding: Annotated[
        str | None, typer.Argument(help="The id of an accepted new bug. Without it, they are listed.")
    ] = None,
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    judge: JudgeName = None,
    fields: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="FIELD=VALUE",
            help="The bug's id, description, file, line, category or another facet; repeatable.",
        ),
    ] = None,
) -> None:
    """Add a finding that was accepted as a new bug to the truth, so that it counts for every entry."""
    if not all(finding and "=" in field for field in fields or ()):
        raise typer.BadParameter("give a finding's id, and each field as FIELD=VALUE", param_hint="--set")
    if finding is None:
        _list(Queue(load_project(root, held, open_only=open_only)))
        return
    given = {name.strip(): value for name, _, value in (field.partition("=") for field in fields or ())}
    with transaction(root, "promote", once_with=(finding, given, judge, held)) as change:
        project = load_project(root, held, open_only=open_only)
        question, person = choose(Queue(project), finding), Judge(named_judge(judge, root))
        warn_uncounted(project, [(person, question.case.track)])
        bug, kept_comments, listings = add_promoted_bug(change, project, question, person, given)
    case = question.case.id
    Log(project).say(
        f"Added bug {bug.id} to {project.truth_file(case)}, and matched the finding to it.",
        case,
        otherwise="Added the bug to the held truth, and matched the finding to it.",
    )
    report(listings.problems)
    if others := Log(project).visible(listings.by_case):
        Log(project).say(
            f"It stands in {counted(len(others), 'other case')} too, and does not count there.", case
        )
    if not kept_comments:
        say("The file's layout had to be rewritten, without its comments.")
    say("Run `needleboard review` for the other entries' findings, then `needleboard rescore`.")


def _list(queue: Queue) -> None:
    log, evidence_for = Log(queue.project), EvidenceReader(queue.project)
    listed = log.visible(accepted_new_bugs(queue), lambda question: question.case.id)
    for question in listed:
        place, text = evidence_for(question).work[0]
        say(f"{question.id}  {question.case.id}  {place}".rstrip())
        say(f"    {' '.join(text.split())}")
    log.say_if_incomplete("Held cases are listed only in your own terminal.")
    if listed:
        say("Promote one with `needleboard promote ID`.")
    else:
        say("No accepted new bug to list. `needleboard review --ask triage` classes unmatched findings.")
