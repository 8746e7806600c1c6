"""What a record holds besides the fields that the general reader knows. None of it may be a finding."""

import re
from collections.abc import Iterator
from typing import Any

from . import mentions
from .output import Place
from .usual_names import meanings, plain, recognise
from .values import Json

WANTED = "list them under `findings`, each with a `description`, and write `[]` for none"
_UNRECOGNISED = "it may hold findings, but none are recognised"

# Where analysers keep their rules, their timings and what they were told to leave out.
_NOT_FINDINGS = re.compile(r"suppressed\w*|skipped\w*|useddeprecatedrules|rules(meta)?|paths|time|usage")
# Where a tool tells what it did. Only a place makes a finding of that.
_OF_THE_RUN = re.compile(
    r"\w*(logs?|steps|trace|checks|checked|commands)|meta(data)?|debug|stats|config|stderr"
)
_OF_A_FINDING = {"description", "finding", "issue", "problem", "bug", "comment", "body", "severity"}
_LINE_NAME = re.compile(
    r"(?!base|dead|pipe|time|max|min|total|num|count|added|removed|deleted)\w*?(line|row)s?(no|nr|num|number|start|begin|range|from)?"
)
_FILE_NAME = re.compile(r"\w*(file|filename|path|uri)")
_NUMBER = re.compile(r"L?\d+(-L?\d+)?")


def _is_sentence(value: object) -> bool:
    return isinstance(value, str) and value.count(" ") > 2


def _leaves(value: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            if not _NOT_FINDINGS.fullmatch(plain(name)):
                yield from _leaves(inner, (*path, name))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from _leaves(inner, (*path, index))
    else:
        yield path, value


def _unknown(record: Json) -> Json:
    return {name: value for name, value in record.items() if not meanings([name])}


def are_located_findings(value: object) -> bool:
    if not (isinstance(value, list) and value and all(isinstance(item, dict) for item in value)):
        return False
    return any(recognise(item).keys() >= {"description", "file", "line"} for item in value)


def message_without_place(item: object) -> str | None:
    """The text of a list's item, if nothing about it says that it is a finding."""
    if isinstance(item, dict):
        fields = recognise(item)
        is_bare = (
            fields.keys() <= {"description", "level", "rule"}
            and _OF_A_FINDING.isdisjoint({*map(plain, item)} - {"severity"})
            and not any(isinstance(part, dict | list) for part in item.values())
        )
        item = fields.get("description") if is_bare else None
    return item if isinstance(item, str) and not mentions.place_in(item).line else None


def is_remark(record: Json) -> bool:
    return _OF_A_FINDING.isdisjoint(map(plain, record))


def refuse_unread_findings(record: Json, at: Place, *, is_finding: bool) -> None:
    """Sentences in a list, or beside a file or line, under a name that is not known to hold findings."""
    fields = recognise(record)
    read = {name for name, _ in fields.get("findings", ())}
    others = {
        name: value
        for name, value in record.items()
        if name not in read and isinstance(value, list | dict) and not meanings([name]) & {"error", "errors"}
    }
    worded, located = set(), set()
    for path, value in _leaves(others):
        known = meanings([path[-1]]) if isinstance(path[-1], str) else set()
        if _is_sentence(value) or (value and known & {"description", "title"} and isinstance(value, str)):
            worded.add(path[0])
            of_the_run = any(isinstance(step, str) and _OF_THE_RUN.fullmatch(plain(step)) for step in path)
            listed = any(isinstance(step, int) for step in path) and not of_the_run
            if not is_finding and (listed or mentions.places_in(value)):
                located.add(path[0])
        elif known & ({"file"} if is_finding else {"file", "line"}):
            located.add(path[0])
    if suspects := worded & located:
        raise at.within(min(map(str, suspects))).refuse(_UNRECOGNISED, WANTED)


def refuse_unread_text(record: Json, at: Place) -> None:
    """A record with no finding must not pass for a clean run while it says something."""
    for path, value in _leaves(_unknown(record)):
        if _is_sentence(value) or (len(path) == 2 and isinstance(path[1], int)):
            raise at.within(path[0]).refuse(_UNRECOGNISED, WANTED)


def refuse_unread_place(record: Json, fields: Json, at: Place, file: str | None) -> None:
    """A finding must not lose its file or line to a name that is not known."""
    has_line = "line" in fields or bool(file and re.search(r"\d\)?$", file))
    if file and has_line:
        return
    for path, value in _leaves(record):
        names = [plain(step) for step in path if isinstance(step, str)]
        if isinstance(value, bool) or not value or meanings([".".join(names)]):
            continue
        text = str(value)
        is_line = _NUMBER.fullmatch(text) and any(map(_LINE_NAME.fullmatch, names[-2:]))
        is_file = _FILE_NAME.fullmatch(names[-1]) and mentions.is_path(text)
        if (is_file and not file) or (not has_line and (is_line or mentions.is_place(text))):
            for step in path:
                at = at.within(step)
            remedy = "name them `file` and `line`, counted from 1, or have the tool write SARIF"
            raise at.refuse("it looks like the finding's place, under a name that is not known", remedy)


def unread_text(record: Json, fields: Json, at: Place) -> str:
    """What a finding with only a title says under other names."""
    if "title" not in fields:
        refuse_unread_text(record, at)
    return "\n\n".join(filter(_is_sentence, _unknown(record).values()))
