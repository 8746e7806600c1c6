"""`needleboard rescore`."""

import datetime
from typing import Annotated

import typer

from needleboard.formats.problems import raise_errors, refusal
from needleboard.formats.text import counted
from needleboard.maintain.rescoring import Rescoring, dropped_entries
from needleboard.maintain.revising import news, record_revision, rescore_to_record
from needleboard.public import wording
from needleboard.public.log import Log, print_table, say
from needleboard.public.revisions import frozen_boards, moves
from needleboard.store.project import Project
from needleboard.store.writing.transaction import transaction

from .options import HERE, Held, Reason, Root, misuse


def rescore(
    root: Root = HERE,
    held: Held = None,
    accept: Reason = None,
    update: Annotated[
        bool,
        typer.Option("--update", help="Record a revision if entries or verdicts, and nothing else, changed."),
    ] = False,
    allow_pending: Annotated[
        bool,
        typer.Option("--allow-pending", help="Record the revision even if it leaves entries provisional."),
    ] = False,
) -> None:
    """Show what has changed since the last revision and its effect on scores, or record a revision."""
    if accept and update:
        misuse("update", "it gives its own reason, so leave out --accept")
    with transaction(root, "rescore") as change:
        project, rescoring = rescore_to_record(change, root, held, records=bool(accept or update))
        differs = rescoring.is_worth_recording(accept)
        if rescoring.last and rescoring.differs:
            _show(project, rescoring)
        if rescoring.last and not differs:
            outcome = f"Nothing has changed since revision {rescoring.last.number}."
        elif accept or (update and not rescoring.corrects):
            raise_errors(dropped_entries(project, rescoring.last, may_delete=bool(accept)))
            if not allow_pending:
                _refuse_unsettled(project, rescoring)
            revision = record_revision(change, project, rescoring, accept, datetime.date.today())
            outcome = f"Recorded revision {revision.number}."
        else:
            first = "" if rescoring.last else "There is no revision to compare with yet. "
            option = '--accept "REASON"' if rescoring.corrects else "--update"
            outcome = f"{first}To record this state: needleboard rescore {option}"
    say(outcome)


def _refuse_unsettled(project: Project, rescoring: Rescoring) -> None:
    if rescoring.unsettled:
        cause = f"the change leaves {counted(len(rescoring.unsettled), 'entry', 'entries')} provisional"
        remedy = "use `settle --accept` or `review`, or pass --allow-pending"
        raise refusal(project.folder / "revisions", cause, remedy)


def _show(project: Project, rescoring: Rescoring) -> None:
    if not rescoring.corrects:
        say(f"The truth and the rules are the same, but the boards differ. {news(rescoring)}")
        return
    log = Log(project)
    changes = []
    for change in log.visible(rescoring.changes, lambda change: change.case):
        cells = change.case, change.bug, change.kind.replace("-", " "), change.before, change.after
        changes.append([cell or "" for cell in cells])
    if changes:
        print_table("Changes", ["Case", "Bug", "Change", "Before", "After"], changes)
    if any(change.kind == "rules-kept" for change in rescoring.changes):
        say("An edition with entries keeps the rules that they met. The new ones hold from the next edition.")
    if len(changes) < len(rescoring.changes):
        say("Held truth has changed. Its details are shown only in your own terminal.")
    if work := log.visible(rescoring.work, lambda work: work.case):
        print_table("Verdicts", ["Case", "Lapsed", "To judge"], work)
    if rows := _scores(rescoring, with_held=log.is_complete):
        title = "Scores" if log.is_complete else "Scores on open cases"
        print_table(
            title, ["Board", "Entry", "Score", "Rank" if any(row[3] for row in rows) else "", ""], rows
        )
    if rescoring.unsettled:
        say("Settle what is pending with `needleboard settle` or `needleboard review`.")


def _scores(rescoring: Rescoring, *, with_held: bool) -> list[list[str]]:
    """A row per entry, with its score and rank before and after."""
    before, after = frozen_boards(rescoring.before or rescoring.after), frozen_boards(rescoring.after)
    boards, rows = {board.id: board for board in after}, []
    for move in moves(before, after, held_scores=with_held):
        board, entry = boards[move.board], rescoring.after.entries[move.submission]
        is_hidden = board.basis == "held" and not with_held
        scores = (move.open_before, move.open_after) if is_hidden else (move.before, move.after)
        ranks = move.rank_before, move.rank_after
        rows.append(
            [
                f"{board.id} ({move.metric_before} → {board.metric})" if move.metric_before else board.id,
                entry.name,
                " → ".join(map(wording.percent, scores)),
                " → ".join(map(wording.rank, ranks)) if any(ranks) and not is_hidden else "",
                "" if entry.settled else "provisional",
            ]
        )
    return rows
