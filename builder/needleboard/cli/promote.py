"""`needleboard promote`."""

from typing import Annotated

import typer

from needleboard.cli import judging_options as shared
from needleboard.cli.options import HERE, Held, OpenOnly, Root
from needleboard.public.log import Log, say
from needleboard.review.evidence import EvidenceReader
from needleboard.review.promotion import accepted_new_bugs, choose, promote
from needleboard.review.questions import Judge
from needleboard.review.queue import Queue
from needleboard.store.changes import changing
from needleboard.store.loading import load_project


def command(
    finding: Annotated[
        str | None, typer.Argument(help="The id of an accepted new bug. Without it, they are listed.")
    ] = None,
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    judge: shared.JudgeName = None,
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
    with changing(root, "promote", once_with=finding) as change:
        project = load_project(root, held, open_only=open_only)
        question, person = choose(Queue(project), finding), Judge(shared.named_judge(judge, root))
        shared.warn_uncounted(project, [(person, question.case.track)])
        bug, kept_comments = promote(change, project, question, person, given)
    case = question.case.id
    Log(project).say(
        f"Added bug {bug.id} to {project.truth_file(case)}, and matched the finding to it.",
        case,
        otherwise="Added the bug to the held truth, and matched the finding to it.",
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
