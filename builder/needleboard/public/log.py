"""What commands print."""

import os
import sys
from collections.abc import Iterable, Sequence

from needleboard.formats.problems import Problem
from needleboard.formats.text import printable


def may_show_held() -> bool:
    """Whether output goes to a person's own terminal rather than to a log."""
    asked = os.environ.get("NEEDLEBOARD_SHOW_HELD") == "1"
    return asked or (sys.stdout.isatty() and sys.stderr.isatty() and not os.environ.get("CI"))


def shown(problems: Iterable[Problem]) -> list[Problem]:
    """Problems in the order of their files and lines, with held details hidden from logs."""
    safe = problems if may_show_held() else (problem.redacted() for problem in problems)
    return sorted(dict.fromkeys(safe), key=lambda problem: (str(problem.file), problem.line or sys.maxsize))


def report(problems: Iterable[Problem]) -> None:
    for problem in shown(problems):
        print(problem, file=sys.stderr)


def say(message: str) -> None:
    print(printable(message))


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table whose cells are shown as plain text, and never cut short in a pipe."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(title=Text(printable(title), "bold"), title_justify="left", box=box.SIMPLE_HEAD)
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        # Any part of a cell can wrap to the start of a line, where `::` is a workflow command.
        table.add_row(*(Text(printable(cell).replace("::", ": :")) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
