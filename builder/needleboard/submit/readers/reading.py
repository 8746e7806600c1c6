"""Tell a tool's output format from its content, and read it."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from needleboard.formats.problems import DataError
from needleboard.store.json_file import json_values, parse_json
from needleboard.store.table_file import parse_table

from .output import Place, ToolOutput
from .records import RecordReader, amount
from .usual_names import meanings, recognise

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
        reader.read([(Place(origin, line), value) for line, value in json_values(text, origin)])
    elif text.strip():
        reader.read(_table_rows(text, origin) or [(Place(origin), [])])
    return reader


def _table_rows(text: str, origin: Path) -> list[tuple[Place, Any]]:
    wanted = "a `description` column, or give SARIF, GitHub review comments, JSON or JSON Lines"
    return [(Place(origin, line), row) for line, row in parse_table(text, origin, _is_header, wanted)]


def _is_header(names: set[str]) -> bool:
    known = meanings(names)
    return bool(known & {"description", "title"}) and (len(known) > 1 or names == {"description"})
