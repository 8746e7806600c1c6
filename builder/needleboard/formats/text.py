"""Text for terminals, logs, Markdown and spreadsheets: users' text kept inert, and counts in words."""

import csv
import io
import re
from collections.abc import Iterable
from functools import cache

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub's runner obeys `::` at the start of a line and `##[` anywhere in it.
_WORKFLOW_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[)")
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def printable(text: object) -> str:
    """One line that no terminal or workflow runner will act on."""
    escaped = _CONTROL.sub(lambda control: ascii(control[0])[1:-1], str(text))
    return _WORKFLOW_COMMAND.sub(r"\g<0> ", escaped)


def printable_lines(text: str) -> str:
    """Like `printable`, keeping the line breaks."""
    return "\n".join(map(printable, text.expandtabs(4).splitlines()))


def without_colours(text: str) -> str:
    """The text without terminal escapes: colours, links and movements of the cursor."""
    return _ESCAPE_SEQUENCE.sub("", text)


def fenced(code: str, language: str) -> str:
    """Code as a Markdown block that no backticks in the code can end."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{fence}{language}\n{code}\n{fence}"


def code_span(text: object) -> str:
    """Text as one line of Markdown code, in which GitHub finds no markup, link or mention."""
    line = printable(text)
    ticks = "`" * (1 + max(map(len, re.findall("`*", line))))
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def csv_text(rows: Iterable[Iterable[object]], *, escape: bool = True) -> str:
    """CSV in which no text cell is a formula or holds a terminal escape."""
    buffer = io.StringIO()
    # Long tables repeat the same few values. The cache saves a twelfth of a build.
    escaped = cache(_text_cell)
    cells = ([escaped(value) if isinstance(value, str) else value for value in row] for row in rows)
    csv.writer(buffer, lineterminator="\n").writerows(cells if escape else rows)
    return buffer.getvalue()


def _text_cell(value: str) -> str:
    text = printable_lines(value)
    return f"'{text}" if _FORMULA.match(text) else text


def counted(number: float, noun: str, plural: str | None = None) -> str:
    return f"{digits(number)} {noun if number == 1 else plural or noun + 's'}"


def digits(number: float) -> str:
    """A count as text, with one decimal if it is fractional, as a mean over trials can be."""
    return f"{number:,.1f}".removesuffix(".0")
