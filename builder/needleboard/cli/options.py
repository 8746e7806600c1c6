"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

HERE = Path()

Root = Annotated[Path, typer.Option("--root", metavar="DIR", help="The benchmark's repository.")]
Held = Annotated[
    Path | None,
    typer.Option(
        "--held", metavar="DIR", help="The held folder. Default: NEEDLEBOARD_HELD, then benchmark.yaml."
    ),
]
OpenOnly = Annotated[
    bool, typer.Option("--open-only", help="Use the open cases alone; no held folder is needed.")
]
