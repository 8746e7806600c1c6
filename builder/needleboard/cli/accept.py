"""`needleboard accept`."""

from typing import Annotated

import typer

from needleboard.formats.text import counted
from needleboard.formats.truth import Bug
from needleboard.maintain.mining import accepting
from needleboard.maintain.mining.destination import load_with_held_truth
from needleboard.public.log import Log, say
from needleboard.store.project import Project
from needleboard.store.transaction import transaction

from .options import HERE, Held, Root

_FIX_LINES = 8


def accept(
    cases: Annotated[
        list[str] | None, typer.Argument(help="Ids of drafts. With none, they are listed.")
    ] = None,
    root: Root = HERE,
    held: Held = None,
    everything: Annotated[bool, typer.Option("--all", help="Take every draft.")] = False,
    rejecting: Annotated[
        bool,
        typer.Option("--reject", help="Delete the drafts instead; `mine` will not bring open ones back."),
    ] = False,
) -> None:
    """List draft cases, or accept them so that they count."""
    if (cases and everything) or (rejecting and not (cases or everything)):
        raise typer.BadParameter("give either the ids of drafts or --all")
    if not (cases or everything):
        _list(load_with_held_truth(root, held))
        return
    with transaction(root, "accept", once_with=cases if rejecting else None) as change:
        project = load_with_held_truth(root, held)
        names = accepting.named_cases(project, cases) if cases else accepting.drafts_of(project)
        left = counted(len(set(accepting.drafts_of(project)) - set(names)), "draft")
        if rejecting:
            accepting.reject(change, project, names)
        else:
            editions = accepting.accept(
                change, project, [name for name in names if project.cases[name].draft]
            )
    if rejecting:
        say(f"Rejected {counted(len(names), 'draft')}; {left} left.")
        return
    before = f" ({len(names) - len(editions):,} accepted before)" if len(names) > len(editions) else ""
    say(f"Accepted {counted(len(editions), 'case')}{before}; {left} left.")
    for edition in sorted(set(editions.values()) - {1}):
        joined = counted(list(editions.values()).count(edition), "case")
        say(f"Edition {edition} gains {joined}. Entries of earlier editions keep their scores.")
    if any(project.cases[name].held for name in editions):
        say("The held cases are sealed. Commit the held folder first, then this repository.")


def _list(project: Project) -> None:
    names, log = accepting.drafts_of(project), Log(project)
    for name in names:
        case, truth = project.cases[name], project.truth.get(name) if log.shows(name) else None
        scope = f", {counted(len(case.scope), 'file')} in scope" if case.scope else ""
        say(f"{name}  ({', '.join(case.tracks or project.benchmark.tracks)}; {case.language}{scope})")
        if truth is None:
            is_hidden = case.held and (project.open_only or not log.shows(name))
            say("  Its truth is held." if is_hidden else "  It has no truth yet.")
        elif not truth.bugs:
            say(f"  A clean control at {(case.commit or 'its source')[:10]}: any finding counts as false.")
        for bug in truth.bugs if truth else ():
            _describe(bug)
        say("")
    say(f"{counted(len(names), 'draft')}.")
    if not all(map(log.shows, names)):
        say("Held truth is shown only in your own terminal, or with NEEDLEBOARD_SHOW_HELD=1.")
    homes = {project.held_folder if project.cases[name].held else project.folder for name in names}
    if folders := " and ".join(sorted(str(home / "truth") if home else "the held folder" for home in homes)):
        say(f"Correct their truth in {folders}, then accept ids or --all, or --reject ids.")


def _describe(bug: Bug) -> None:
    places = [f"{at.file}:{at.line or ''}{f'-{at.end_line}' if at.end_line else ''}" for at in bug.locations]
    say(f"  {bug.id}: {bug.description or 'No description.'}")
    facts = {"at": ", ".join(places), "origin": bug.origin or "", "fixed": str(bug.fix_date or "")}
    if mined := bug.mined:
        facts["fixed"] += f", +{mined.added} -{mined.removed} lines"
        facts["tests"] = ", ".join(mined.tests) or "none added"
    for label, fact in facts.items():
        if fact:
            say(f"    {label:<7}{fact}")
    lines = (bug.fix or "").expandtabs(4).splitlines()
    changed = [line for line in lines if line[:1] in ("+", "-") and line[:4] not in ("+++ ", "--- ")]
    for line in changed[:_FIX_LINES]:
        say(f"    | {line[:160]}")
    if len(changed) > _FIX_LINES:
        say(f"    | … {len(changed) - _FIX_LINES:,} more")
