"""Refuse an option's value, with exit code 2."""

from collections.abc import Collection
from typing import NoReturn

import typer

from needleboard.load.names import spelled_as
from needleboard.plain_text import printable
from needleboard.problems import quoted, suggest


def misuse(option: str, message: str) -> NoReturn:
    raise typer.BadParameter(printable(message), param_hint=f"--{option}")


def known_name(option: str, given: str, known: Collection[str]) -> str:
    """The known name that `given` is, in any letter case."""
    return spelled_as(given, known) or misuse(
        option, f"unknown value {quoted(given)}; {suggest(given, known)}"
    )


def known_names(option: str, given: list[str] | None, known: Collection[str]) -> frozenset[str]:
    return frozenset(known_name(option, value, known) for value in given or ())
