"""`needleboard seal`."""

from needleboard.cli.options import HERE, Held, Root
from needleboard.formats.text import counted
from needleboard.maintain.sealing import seal_held
from needleboard.public.log import say
from needleboard.store.changes import changing
from needleboard.store.loading import load_project


def command(root: Root = HERE, held: Held = None) -> None:
    """Write a salted digest of each held case's truth to benchmark/seals.yaml."""
    with changing(root, "seal") as change:
        project = load_project(root, held, bundles=False)
        changed = seal_held(change, project)
    say(
        f"Sealed {counted(len(project.held_cases()), 'held case')}."
        if changed
        else "The seals are up to date."
    )
