"""`needleboard seal`."""

from needleboard.cli.options import HERE, Held, Root
from needleboard.cli.output import say
from needleboard.counting import counted
from needleboard.load.whole import load_project
from needleboard.maintain.sealing import seal_held
from needleboard.storage import locked


def command(root: Root = HERE, held: Held = None) -> None:
    """Write a salted digest of each held case's truth to benchmark/seals.yaml."""
    with locked(root):
        project = load_project(root, held, bundles=False)
        changed = seal_held(project)
    say(
        f"Sealed {counted(len(project.held_cases()), 'held case')}."
        if changed
        else "The seals are up to date."
    )
