"""Options that several commands take, and how a wrong value is refused."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from needleboard.formats.problems import quoted, suggest
from needleboard.formats.text import printable
from needleboard.store.files import spelled_as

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


def misuse(option: str, message: str) -> NoReturn:
    raise typer.BadParameter(printable(message), param_hint=f"--{option}")


def known_name(option: str, given: str, known: Collection[str]) -> str:
    """The known name that `given` is, in any letter case."""
    return spelled_as(given, known) or misuse(
        option, f"unknown value {quoted(given)}; {suggest(given, known)}"
    )


def known_names(option: str, given: list[str] | None, known: Collection[str]) -> frozenset[str]:
    return frozenset(known_name(option, value, known) for value in given or ())
