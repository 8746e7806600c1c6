"""JSON and JSON Lines, with repeated keys refused."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jiter

from needleboard.formats import limits
from needleboard.formats.problems import DataError, Problem, refusal

from .document import Document
from .files import read_text

_FILLED = re.compile(r"\S")


def read_json(path: Path) -> Any:
    """A whole file's value."""
    return parse_json(read_text(path, limits.DATA_FILE_BYTES), path)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        # NaN is let through so that the models can refuse it by its field's name.
        return jiter.from_json(text.encode(), catch_duplicate_keys=True, allow_inf_nan=True)
    except ValueError as error:
        raise DataError(_explain(str(error), text, path, first_line)) from None


def json_values(text: str, path: Path) -> list[tuple[int | None, Any]]:
    """One JSON value, or several in a row with their lines, as `gh api --paginate` prints pages."""
    try:
        return [(None, parse_json(text, path))]
    except DataError as error:
        if "trailing characters" not in error.problems[0].cause:
            raise
    find_end = json.JSONDecoder().raw_decode
    values: list[tuple[int | None, Any]] = []
    line, start, end = 1, 0, 0
    while following := _FILLED.search(text, end):
        line += text.count("\n", start, following.start())
        start = following.start()
        try:
            end = find_end(text, start)[1]
        except (ValueError, RecursionError):
            # `parse_json` explains what is wrong.
            end = len(text)
        values.append((line, parse_json(text[start:end], path, line)))
    return values


def read_json_lines(path: Path, problems: list[Problem]) -> Iterator[Document]:
    return parse_json_lines(read_text(path, limits.DATA_FILE_BYTES), path, problems)


def parse_json_lines(text: str, path: Path, problems: list[Problem]) -> Iterator[Document]:
    """A document for each line that parses. It stops early in a file that is wrong throughout."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    before, number, end = len(problems), 1, 0
    while filled := _FILLED.search(text, end):
        start = filled.start()
        number += text.count("\n", end, start)
        if (end := text.find("\n", start)) < 0:
            end = len(text)
        if len(problems) - before >= limits.PROBLEMS_PER_FILE:
            raise refusal(path, "too many problems to go on", "fix those above first", number)
        if end - start > limits.LINE_BYTES:
            cause = f"the line is longer than the limit of {limits.LINE_BYTES // limits.MIB} MiB"
            raise refusal(path, cause, "write one run per line", number)
        if (line := text[start:end].rstrip()) in ("[", "{"):
            cause = "this is indented JSON, not JSON Lines"
            raise refusal(path, cause, "write each object on one line (`jq -c` does)", number)
        try:
            data = parse_json(line, path, number)
        except DataError as error:
            problems.extend(error.problems)
            continue
        # Each value could become an error of its own. A short line cannot hold that many.
        if len(line) > limits.LINE_VALUES and _size(data) > limits.LINE_VALUES:
            cause = f"the line holds more than the limit of {limits.LINE_VALUES:,} values"
            raise refusal(path, cause, "report fewer findings", number)
        yield Document(path, data, number, text=line)


def _size(value: Any) -> int:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return len(inside) if len(inside) > limits.LINE_VALUES else 1 + sum(map(_size, inside))


def _explain(message: str, text: str, path: Path, first_line: int) -> Problem:
    what, _, where = message.rpartition(" at line ")
    line, _, column = where.partition(" column ")
    number = first_line + int(line) - 1 if line.isdigit() else first_line
    if what.startswith("Detected duplicate key"):
        return Problem(
            path, f"repeated key {what.removeprefix('Detected duplicate key ')[:60]}", "keep one", number
        )
    if "recursion" in what:
        return Problem(path, "nested deeper than the limit of 200", "flatten it", number)
    if text.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return Problem(path, "a git conflict marker", "delete the markers and keep both sides' lines", number)
    remedy = "write standard JSON, with double quotes and no comments or trailing commas"
    return Problem(path, f"not valid JSON: {what or message} at column {column or 1}", remedy, number)
