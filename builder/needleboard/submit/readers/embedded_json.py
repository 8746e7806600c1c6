"""JSON among other text: in a fence, in a sentence, or between a program's other lines."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from needleboard.formats.problems import DataError
from needleboard.store.json_file import parse_json

from .usual_names import recognise

_START = re.compile(r'\{\s*["}]|\[\s*[{\]]')
_OF_A_REPORT = re.compile(r'"(?:findings|description|message)"\s*:')
_MOST_FALSE_STARTS = 200


class Embedded(NamedTuple):
    value: Any
    line: int
    # Whether it has its lines to itself.
    stands_alone: bool


def split_json(text: str, origin: Path) -> tuple[list[Embedded], str, DataError | None]:
    """A text's JSON objects and lists, the rest with its lines in place, and the fault of a broken report."""
    broken = None
    decode = json.JSONDecoder().raw_decode
    values, rest = [], []
    line, taken, position, false_starts = 1, 0, 0, 0
    while false_starts < _MOST_FALSE_STARTS and (found := _START.search(text, position)):
        start = found.start()
        try:
            position = decode(text, start)[1]
        except (ValueError, RecursionError) as error:
            position = max(getattr(error, "pos", len(text)), start + 1)
            false_starts += 1
            # The whole findings of a report that was cut off must not pass for all of it.
            if not broken and _OF_A_REPORT.search(text, start, position):
                try:
                    parse_json(text[start:], origin, line + text.count("\n", taken, start))
                except DataError as fault:
                    broken = (
                        fault if _begins_line(text, start) or '"findings"' in text[start:position] else None
                    )
            continue
        line += text.count("\n", taken, start)
        alone = _begins_line(text, start) and not text[position : position + 80].partition("\n")[0].strip()
        values.append(Embedded(parse_json(text[start:position], origin, line), line, alone))
        inside = text.count("\n", start, position)
        rest += [text[taken:start], "\n" * inside]
        line, taken = line + inside, position
    return values, "".join([*rest, text[taken:]]), broken


def _begins_line(text: str, start: int) -> bool:
    return not text[max(0, start - 80) : start].rpartition("\n")[2].strip()


def is_report(found: Embedded) -> bool:
    """Whether a value is the answer, and not some JSON that the answer talks about."""
    value = found.value
    if isinstance(value, list):
        return any(map(is_finding, value)) or (found.stands_alone and not value)
    lists = recognise(value).get("findings", ())
    return is_finding(value) or any(
        name.lower() in ("findings", "bugs", "issues")
        or (isinstance(items, list) and any(map(is_finding, items)))
        for name, items in lists
    )


def is_finding(value: object) -> bool:
    fields = recognise(value).keys() if isinstance(value, dict) else {}.keys()
    return bool(fields & {"description", "title"} and fields & {"file", "line"})
