"""`needleboard promote`."""

from typing import Annotated

import typer

from needleboard.cli import judging_options as shared
from needleboard.cli.options import HERE, Held, OpenOnly, Root
from needleboard.public.log import may_show_held, say
from needleboard.review.exhibits import Exhibits
from needleboard.review.promotion import accepted_new_bugs, choose, promote
from needleboard.review.questions import Judge
from needleboard.review.queue import Docket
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
    project = load_project(root, held, open_only=open_only)
    docket = Docket(project)
    if finding is None:
        _list(docket)
        return
    question, person = choose(docket, finding), Judge(shared.named_judge(judge, root))
    case = question.case.id
    shared.warn_uncounted(project, [(person, question.case.track)])
    given = {name.strip(): value for name, _, value in (field.partition("=") for field in fields or ())}
    bug, kept_comments = promote(project, question, person, given)
    if may_show_held() or not project.cases[case].held:
        say(f"Added bug {bug.id} to {project.truth_file(case)}, and matched the finding to it.")
    else:
        say("Added the bug to the held truth, and matched the finding to it.")
    if not kept_comments:
        say("The file's layout had to be rewritten, without its comments.")
    say("Run `needleboard review` for the other entries' findings, then `needleboard rescore`.")


def _list(docket: Docket) -> None:
    project, exhibits = docket.project, Exhibits(docket.project)
    listed = [q for q in accepted_new_bugs(docket) if may_show_held() or not project.cases[q.case.id].held]
    for question in listed:
        place, text = exhibits(question).work[0]
        say(f"{question.id}  {question.case.id}  {place}".rstrip())
        say(f"    {' '.join(text.split())}")
    if not shared.may_count(project):
        say("Held cases are listed only in your own terminal.")
    if listed:
        say("Promote one with `needleboard promote ID`.")
    else:
        say("No accepted new bug to list. `needleboard review --ask triage` classes unmatched findings.")
