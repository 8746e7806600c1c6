"""JSON among other text: at the end of a reply, or between a program's other lines."""

import json
import re
from typing import Any, NamedTuple

_decode = json.JSONDecoder().raw_decode
_AT_LINE_START = re.compile(r'^[ \t]*(?=\{\s*["}]|\[\s*[{\]])', re.MULTILINE)
_REST_OF_LINE = re.compile(r"[ \t]*$", re.MULTILINE)
_OBJECT = re.compile(r'\{\s*"')
_FINDINGS = re.compile(r'"findings"\s*:')
_WITHIN_JSON = re.compile(r'(?:"\s*:|\[|[}\]"]\s*,)\s*\Z')
_MOST_FALSE_STARTS = 200


class Embedded(NamedTuple):
    value: Any
    start: int
    end: int


def values_on_own_lines(text: str) -> list[Embedded]:
    """The objects and lists that share no line with other text. Nothing inside a broken one is taken."""
    values, position, false_starts = [], 0, 0
    while false_starts < _MOST_FALSE_STARTS and (found := _AT_LINE_START.search(text, position)):
        try:
            value, position = _decode(text, found.end())
        except (ValueError, RecursionError) as error:
            position = max(getattr(error, "pos", len(text)), found.end() + 1)
            false_starts += 1
            continue
        if _REST_OF_LINE.match(text, position):
            values.append(Embedded(value, found.end(), position))
    return values


def final_answer(text: str) -> Embedded | None:
    """The object with a list of `findings` that ends a reply, in a fence or not."""
    end = len(text.rstrip("`~. \t\n"))
    keys = [key.start() for key in _FINDINGS.finditer(text)] if text.endswith("}", 0, end) else []
    starts = [found.start() for found in _OBJECT.finditer(text, 0, keys[-1] + 1)] if keys else []
    for start in reversed(starts[-_MOST_FALSE_STARTS:]):
        try:
            value, stop = _decode(text, start)
        except (ValueError, RecursionError):
            continue
        if stop == end and isinstance(value.get("findings"), list):
            # An object inside a report that was cut off must not pass for the whole report.
            is_part = _WITHIN_JSON.search(text[max(0, start - 200) : start])
            return None if is_part else Embedded(value, start, end)
    return None
