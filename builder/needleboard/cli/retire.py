"""`needleboard retire`."""

from typing import Annotated

import typer

from needleboard.cli.options import HERE, Held, Root
from needleboard.cli.output import say
from needleboard.counting import counted
from needleboard.load.whole import load_project
from needleboard.maintain.retiring import retire
from needleboard.storage import locked


def command(
    cases: Annotated[list[str], typer.Argument(help="Held cases.")], root: Root = HERE, held: Held = None
) -> None:
    """Publish held cases' truth and verdicts. `validate` then checks them against their seals."""
    names = list(dict.fromkeys(cases))
    with locked(root):
        project = load_project(root, held, bundles=False, retiring=names)
        with locked(project.held_folder or root):
            retire(project, names)
    say(f"Retired {counted(len(names), 'case')}. Run `needleboard rescore` to record the change.")
