"""`needleboard accept`."""

from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.text import counted
from needleboard.formats.truth import Bug
from needleboard.maintain.mining import accepting
from needleboard.public.log import say
from needleboard.store.loading import load_project
from needleboard.store.project import Project
from needleboard.store.transaction import transaction

from .options import HERE, Root

_FIX_LINES = 8


def accept(
    cases: Annotated[
        list[str] | None, typer.Argument(help="Ids of drafts. With none, they are listed.")
    ] = None,
    root: Root = HERE,
    everything: Annotated[bool, typer.Option("--all", help="Take every draft.")] = False,
    rejecting: Annotated[
        bool, typer.Option("--reject", help="Delete the drafts instead; `mine` will not bring them back.")
    ] = False,
) -> None:
    """List draft cases, or accept them so that they count."""
    if (cases and everything) or (rejecting and not (cases or everything)):
        raise typer.BadParameter("give either the ids of drafts or --all")
    if not (cases or everything):
        _list(_load(root))
        return
    with transaction(root, "accept", once_with=cases if rejecting else None) as change:
        project = _load(root)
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


def _load(root: Path) -> Project:
    return load_project(root, open_only=True, bundles=False)


def _list(project: Project) -> None:
    names = accepting.drafts_of(project)
    for name in names:
        case, truth = project.cases[name], project.truth.get(name)
        scope = f", {counted(len(case.scope), 'file')} in scope" if case.scope else ""
        say(f"{name}  ({', '.join(case.tracks or project.benchmark.tracks)}; {case.language}{scope})")
        if truth is None:
            say("  Its truth is held." if case.held else "  It has no truth yet.")
        elif not truth.bugs:
            say(f"  A clean control at {(case.commit or 'its source')[:10]}: any finding counts as false.")
        for bug in truth.bugs if truth else ():
            _describe(bug)
        say("")
    say(f"{counted(len(names), 'draft')}.")
    if names:
        say(f"Correct their truth in {project.folder / 'truth'}, then accept ids or --all, or --reject ids.")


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
