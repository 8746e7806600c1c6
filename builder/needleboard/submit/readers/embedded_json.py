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
# The placeholder in the form that the prompt shows.
_FORM = re.compile(r'"file":\s*"PATH"')
_ASKED_FOR = re.compile(r'\{\s*"findings":\s*\[\s*\{')
_FENCE_BEFORE = re.compile(r"(?:```\w*|`)?\s*\Z")
_SHOWS_DATA = re.compile(
    r"\b(?:return|print|emit|yield|produce|give|write|send|receive|contain|respond)(?:s|ed)"
    r"(?: (?:with|this|only|just|back))?:?\Z|\b(?:outputs|e\.g\.|such as|for example|like this),?:?\Z"
)
_SENTENCE_GOES_ON = re.compile(r"\s*`*\s*(?:[,;)]|[a-z]+ [a-z])")


class Embedded(NamedTuple):
    value: Any
    line: int
    # Whether it has its lines to itself.
    stands_alone: bool
    # Whether it is part of what a sentence says.
    is_quoted: bool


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
            is_form = _FORM.search(text, start, position)
            if not (broken or is_form) and _OF_A_REPORT.search(text, start, position):
                try:
                    parse_json(text[start:], origin, line + text.count("\n", taken, start))
                except DataError as fault:
                    broken = (
                        fault if _begins_line(text, start) or '"findings"' in text[start:position] else None
                    )
            continue
        line += text.count("\n", taken, start)
        alone = _begins_line(text, start) and not text[position : position + 80].partition("\n")[0].strip()
        quoted = _is_quoted(text, start, position, alone=alone)
        values.append(Embedded(parse_json(text[start:position], origin, line), line, alone, quoted))
        inside = text.count("\n", start, position)
        rest += [text[taken:start], "\n" * inside]
        line, taken = line + inside, position
    return values, "".join([*rest, text[taken:]]), broken


def _begins_line(text: str, start: int) -> bool:
    return not text[max(0, start - 80) : start].rpartition("\n")[2].strip()


def _is_quoted(text: str, start: int, end: int, *, alone: bool) -> bool:
    before, after = _FENCE_BEFORE.sub("", text[max(0, start - 80) : start]).rstrip(), text[end : end + 80]
    if _FORM.search(text, start, end):
        return True
    if alone and _ASKED_FOR.match(text, start):
        return bool(_SHOWS_DATA.search(before) and after.strip("`\n "))
    if _SHOWS_DATA.search(before):
        return True
    if not before or before.endswith((":", ".", "!", "*")):
        return False
    return bool(_SENTENCE_GOES_ON.match(after)) or (not alone and bool(after.strip()))


def reports_among(found: list[Embedded]) -> list[Embedded]:
    """Each different report. Beside one that is only quoted, the answer must have its lines to itself."""
    quotes_one = any(one.is_quoted and is_report(one._replace(is_quoted=False)) for one in found)
    reports = (one for one in found if is_report(one) and (one.stands_alone or not quotes_one))
    return list({repr(one.value): one for one in reports}.values())


def is_report(found: Embedded) -> bool:
    """Whether a value is the answer, and not some JSON that the answer talks about."""
    value = found.value
    if found.is_quoted:
        return False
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
