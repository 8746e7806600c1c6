"""Tell a tool's output format from its content, and read it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from needleboard.convert.output import Place, ToolOutput
from needleboard.convert.records import RecordReader, amount
from needleboard.convert.usual_names import meanings, recognise
from needleboard.load.json_file import parse_json
from needleboard.load.table_file import parse_table
from needleboard.problems import DataError

_FILLED = re.compile(r"\S")
_JSON_START = re.compile(r'\s*(\{|\[\s*[\[\]{"])')
_FENCE = re.compile(r"\s*```\w*(?=\n)(.*)\n```\s*", re.DOTALL)


def read_findings(text: str, origin: Path, *, checkout: Path | None = None) -> ToolOutput:
    """One run's output on one case, in any supported format. Blank text is no findings.

    `origin` names the text in messages. Raises DataError when the text is unreadable.
    """
    output = ToolOutput()
    for part in read_runs(text, origin).runs.values():
        output.absorb(part)
    if checkout:
        output.leave_checkout(checkout)
    return output


def read_cost(text: str, origin: Path) -> float | None:
    """The cost in a JSON object that is the whole text or its last line, whatever else the text says."""
    for part in (text, text.strip().rpartition("\n")[2]):
        with suppress(DataError):
            if isinstance(record := parse_json(part, origin), dict):
                return amount(recognise(record), "cost", Place(origin))
    return None


def read_runs(
    text: str,
    origin: Path,
    case_named: Callable[[str], str | None] = lambda _name: None,
    author: str | None = None,
) -> RecordReader:
    """Every run in a text that may cover many cases."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # Language models like to wrap their answer in one.
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1]
    reader = RecordReader(case_named, author)
    if _JSON_START.match(text):
        reader.read(json_values(text, origin))
    elif text.strip():
        reader.read(_table_rows(text, origin) or [(Place(origin), [])])
    return reader


def json_values(text: str, origin: Path) -> list[tuple[Place, Any]]:
    """One JSON value, or several in a row: JSON Lines, or pages as `gh api --paginate` prints them."""
    try:
        return [(Place(origin), parse_json(text, origin))]
    except DataError as error:
        if "trailing characters" not in error.problems[0].cause:
            raise
    find_end = json.JSONDecoder().raw_decode
    values, line, start, end = [], 1, 0, 0
    while following := _FILLED.search(text, end):
        line += text.count("\n", start, following.start())
        start = following.start()
        try:
            end = find_end(text, start)[1]
        except (ValueError, RecursionError):
            # `parse_json` explains what is wrong.
            end = len(text)
        values.append((Place(origin, line), parse_json(text[start:end], origin, line)))
    return values


def _table_rows(text: str, origin: Path) -> list[tuple[Place, Any]]:
    wanted = "a `description` column, or give SARIF, GitHub review comments, JSON or JSON Lines"
    return [(Place(origin, line), row) for line, row in parse_table(text, origin, _is_header, wanted)]


def _is_header(names: set[str]) -> bool:
    known = meanings(names)
    return bool(known & {"description", "title"}) and (len(known) > 1 or names == {"description"})
