"""`needleboard hold`, `seal` and `retire`."""

from typing import Annotated

import typer

from needleboard.formats.text import counted
from needleboard.maintain import holding
from needleboard.public.log import Log, say
from needleboard.store.loading import load_project
from needleboard.store.project import require_held_folder
from needleboard.store.transaction import transaction

from .options import HERE, Held, Root


def hold(
    cases: Annotated[list[str], typer.Argument(help="Cases that were never committed or run.")],
    root: Root = HERE,
    held: Held = None,
) -> None:
    """Give cases opaque ids and snapshots, move their truth to the held folder, and seal it."""
    names = list(dict.fromkeys(cases))
    with transaction(root, "hold", once_with=names) as change:
        project = load_project(root, held)
        project.held_folder = require_held_folder(project, held)
        sources = {project.cases[name].source for name in cases if name in project.cases}
        renamed = holding.hold(change, project, names)
    log = Log(project)
    for old, new in renamed.items():
        log.say(f"{old} is now {new}", new)
    for source in sorted(path for path in sources if path and (project.folder / path).exists()):
        say(f"Kept benchmark/{source}: another case uses it, or it has links or history of its own.")
    say(f"Held {counted(len(renamed), 'case')}. Commit the held folder first, then this repository.")


def seal(root: Root = HERE, held: Held = None) -> None:
    """Write a salted digest of each held case's truth to benchmark/seals.yaml."""
    with transaction(root, "seal") as change:
        project = load_project(root, held, bundles=False)
        changed = holding.seal_held(change, project)
    say(
        f"Sealed {counted(len(project.held_cases()), 'held case')}."
        if changed
        else "The seals are up to date."
    )


def retire(
    cases: Annotated[list[str], typer.Argument(help="Held cases.")], root: Root = HERE, held: Held = None
) -> None:
    """Publish held cases' truth and verdicts. `validate` then checks them against their seals."""
    names = list(dict.fromkeys(cases))
    with transaction(root, "retire", once_with=names) as change:
        holding.retire(change, load_project(root, held, bundles=False), names)
    say(f"Retired {counted(len(names), 'case')}. Run `needleboard rescore` to record the change.")
