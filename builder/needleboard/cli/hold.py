"""`needleboard hold`."""

from typing import Annotated

import typer

from needleboard.cli.options import HERE, Held, Root
from needleboard.formats.text import counted
from needleboard.maintain.holding import hold
from needleboard.public.log import Log, say
from needleboard.store.changes import changing
from needleboard.store.loading import load_project
from needleboard.store.project import require_held_folder


def command(
    cases: Annotated[list[str], typer.Argument(help="Cases that were never committed or run.")],
    root: Root = HERE,
    held: Held = None,
) -> None:
    """Give cases opaque ids and snapshots, move their truth to the held folder, and seal it."""
    names = list(dict.fromkeys(cases))
    with changing(root, "hold", once_with=names) as change:
        project = load_project(root, held)
        project.held_folder = require_held_folder(project, held)
        sources = {project.cases[name].source for name in cases if name in project.cases}
        renamed = hold(change, project, names)
    log = Log(project)
    for old, new in renamed.items():
        log.say(f"{old} is now {new}", new)
    for source in sorted(path for path in sources if path and (project.folder / path).exists()):
        say(f"Kept benchmark/{source}: another case uses it, or it has links or history of its own.")
    say(f"Held {counted(len(renamed), 'case')}. Commit the held folder first, then this repository.")
