"""What a command prints. Only this module decides whether that may tell of held cases."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from needleboard.formats.problems import Problem
from needleboard.formats.text import counted, printable

if TYPE_CHECKING:
    from needleboard.store.project import Project

T = TypeVar("T")


def is_private() -> bool:
    """Whether output goes to a person's own terminal rather than to a log."""
    asked = os.environ.get("NEEDLEBOARD_SHOW_HELD") == "1"
    return asked or (sys.stdout.isatty() and sys.stderr.isatty() and not os.environ.get("CI"))


class Log:
    """Prints what is known of a project, leaving out its held cases where others could read it."""

    def __init__(self, project: "Project") -> None:
        held = (name for name, case in project.cases.items() if case.held)
        self._hidden = frozenset(() if is_private() else held)
        # Whether the log may cover every case. If not, even a count over all cases would tell of held truth.
        self.is_complete = project.open_only or not self._hidden

    def shows(self, *cases: str | None) -> bool:
        return self._hidden.isdisjoint(cases)

    def visible(self, items: Iterable[T], case_of: Callable[[T], str | None] = str) -> list[T]:
        return [item for item in items if self.shows(case_of(item))]

    def counted(self, number: int, noun: str, otherwise: str) -> str:
        """A count over all cases, or words in its place."""
        return counted(number, noun) if self.is_complete else otherwise

    def say(self, message: str | None, *cases: str, otherwise: str | None = None) -> None:
        """Print what is known of some cases or, with none named, of them all."""
        if text := message if (self.shows(*cases) if cases else self.is_complete) else otherwise:
            say(text)

    def say_if_incomplete(self, message: str) -> None:
        self.say(None, otherwise=message)


def shown(problems: Iterable[Problem], *, of_named_cases: bool = False) -> list[Problem]:
    """Problems in the order of their files and lines, with held details hidden from logs.

    With `of_named_cases`, private problems are left out of a log: the command line names the cases, so even a
    redacted problem would show which one it is about.
    """
    if not is_private():
        problems = (problem.redacted() for problem in problems if not (problem.private and of_named_cases))
    safe = dict.fromkeys(
        replace(problem, private=False) if problem.private else problem for problem in problems
    )
    return sorted(safe, key=lambda problem: (str(problem.file), problem.line or sys.maxsize))


def report(problems: Iterable[Problem]) -> None:
    for problem in shown(problems):
        print(problem, file=sys.stderr)


def say(message: str) -> None:
    print(printable(message), flush=True)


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
