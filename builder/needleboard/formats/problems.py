"""Problems with users' files, collected as data and rendered later."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from .text import printable


@dataclass(frozen=True, slots=True)
class Problem:
    """One thing wrong with one file, and what to do about it."""

    file: Path | str
    cause: str
    remedy: str
    line: int | None = None
    field: str | None = None
    severity: Literal["error", "warning"] = "error"
    # True when the details would tell something of a held case's truth.
    private: bool = False

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.severity}: {self.message}")

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else str(self.file)

    @property
    def message(self) -> str:
        return f"{self.field + ': ' if self.field else ''}{self.cause}; {self.remedy}"

    def redacted(self) -> "Problem":
        """The problem as a public log may show it."""
        if not self.private:
            return self
        return Problem(
            "held folder",
            "a held file has a problem, hidden here because logs can be public",
            "run the command in your own terminal, or with NEEDLEBOARD_SHOW_HELD=1, to see it",
            severity=self.severity,
        )


class DataError(Exception):
    """Bad data. `problems` lists what is wrong; a command prints them and exits with 1."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(str(problem.redacted()) for problem in self.problems)


class ResumedError(Exception):
    """The command had been interrupted, and finishing that left it nothing to do."""


def refusal(file: Path | str, cause: str, remedy: str, line: int | None = None, **details: Any) -> DataError:
    """An error with one problem."""
    return DataError(Problem(file, cause, remedy, line, **details))


def system_problem(error: OSError) -> Problem:
    remedy = "check the path, its permissions and the free space, then run the command again"
    return Problem(error.filename or "needleboard", error.strerror or repr(error), remedy)


def has_errors(problems: Iterable[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)


def raise_errors(problems: Iterable[Problem]) -> None:
    """Stop if any problem is an error."""
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise DataError(*errors)


def as_private(problems: Iterable[Problem]) -> list[Problem]:
    return [replace(problem, private=True) for problem in problems]


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = str(value)
    return f"`{text if len(text) <= 60 else text[:57] + '…'}`"


def suggest(wrong: object, choices: Iterable[str], otherwise: str | None = None) -> str:
    """A remedy for a name that is not one of `choices`."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(str(wrong)[:200].casefold(), by_folded, n=1):
        return f"did you mean {quoted(by_folded[close[0]])}?"
    listed = ", ".join(map(quoted, list(by_folded.values())[:12]))
    return otherwise or f"use one of {listed}{', …' if len(by_folded) > 12 else ''}"
