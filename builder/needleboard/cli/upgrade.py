"""`needleboard upgrade`."""

from typing import Annotated

import typer

from needleboard.maintain.upgrading.steps import Upgrade
from needleboard.public.log import say
from needleboard.store.writing.transaction import transaction

from .options import HERE, Held, Root

_AFTERWARDS = (
    "Read docs/upgrading.md in Needleboard's manual, since some benchmarks need a further step.",
    'Run `needleboard validate --held DIR`, and then `needleboard settle --accept "Upgraded Needleboard"`.',
    "Commit the held folder first, and then the repository.",
    "If the benchmark is on GitHub, run `needleboard publish OWNER/NAME`.",
)


def upgrade(
    root: Root = HERE,
    held: Held = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
) -> None:
    """Bring a benchmark that an earlier release made up to date, and keep your edits to its files."""
    with transaction(root, "upgrade") as change:
        upgrading = Upgrade(change, root, held)
        planned = {name: lines for name, step in upgrading.steps().items() if (lines := list(step()))}
        for name, lines in planned.items():
            say(f"{name}:")
            for line in lines:
                say(f"  {line}")
        if planned and dry_run:
            say("Nothing was changed. Leave out --dry-run to make these changes.")
            # Leaving the block early drops what the steps have staged.
            raise typer.Exit
    say("Made these changes. Left for you:" if planned else "Nothing needs to change.")
    for line in (*upgrading.to_do, *(_AFTERWARDS if planned else ())):
        say(f"  {line}")
