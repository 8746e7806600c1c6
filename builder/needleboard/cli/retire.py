"""`needleboard retire`."""

from typing import Annotated

import typer

from needleboard.cli.options import HERE, Held, Root
from needleboard.formats.text import counted
from needleboard.maintain.holding import retire
from needleboard.public.log import say
from needleboard.store.changes import changing
from needleboard.store.loading import load_project


def command(
    cases: Annotated[list[str], typer.Argument(help="Held cases.")], root: Root = HERE, held: Held = None
) -> None:
    """Publish held cases' truth and verdicts. `validate` then checks them against their seals."""
    names = list(dict.fromkeys(cases))
    with changing(root, "retire", once_with=names) as change:
        retire(change, load_project(root, held, bundles=False), names)
    say(f"Retired {counted(len(names), 'case')}. Run `needleboard rescore` to record the change.")
