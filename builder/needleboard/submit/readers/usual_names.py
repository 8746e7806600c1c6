"""The names that tools give their fields, best first. They match in any letter case and spacing."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from needleboard.formats.bundle import DETAILS

NAMES = {
    "case": "case case_id instance_id task_id",
    "trial": "trial",
    "attempt": "attempt",
    "status": "status",
    "error": "error is_error error_message error_msg failure_reason",
    "errors": "errors",
    "success": "success ok",
    "timed_out": "timed_out",
    "cost": "cost_usd total_cost_usd cost total_cost usage.cost_usd usage.cost",
    "seconds": "seconds time_seconds duration_seconds duration_s elapsed_seconds",
    "milliseconds": "duration_ms time_ms elapsed_ms",
    "input_tokens": "input_tokens prompt_tokens usage.input_tokens usage.prompt_tokens",
    "output_tokens": "output_tokens completion_tokens usage.output_tokens usage.completion_tokens",
    "answer": "result response output answer review report",
    "patch": "patch model_patch",
    "findings": "findings issues results comments messages bugs diagnostics violations defects "
    "problems vulnerabilities warnings reports items files cases structured_output "
    "bugs_found issues_found result output review report data",
    "description": "description message message.text body comment issue_text text extra.message "
    "details explanation finding issue problem bug what_goes_wrong msg",
    "title": "title summary",
    "file": "file path file_path file_name location.file location.path pos.filename "
    "code_location.absolute_file_path location file:line where",
    "line": "line start_line line_start line_number line_no begin_line first_line location.row "
    "location.line location.start_line location.start.line location.lines.begin start.line pos.line "
    "code_location.line_range.start line_range.start lines.start location.lines "
    "lines line_numbers line_range",
    "end_line": "end_line line_end last_line end_location.row location.end_line location.end.line "
    "location.lines.end end.line code_location.line_range.end line_range.end lines.end stop_line",
    "span": "line_range",
    "suggested_fix": "suggested_fix suggestion fix fix.message extra.fix recommendation hint",
    "rule": "rule_id check_id test_id symbol rule code code.value",
    "severity": "severity level priority",
}
# Any other field of a finding goes by its own name.
NAMES |= {name: name for name in DETAILS if name not in NAMES}
_NOT_TEXT = {"findings", "errors", "error"}
# The words of a name in any style: `startLine`, `start_line`.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_PLACE = re.compile(r"\S+\.\w+:\d+\S*")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    return re.sub(r"[\s_()-]", "", name.casefold())


_MEANINGS: dict[str, list[tuple[str, int]]] = {}
for _meaning, _names in NAMES.items():
    for _rank, _name in enumerate(_names.split()):
        _MEANINGS.setdefault(plain(_name), []).append((_meaning, _rank))
_PARENTS = {name[:dot] for name in _MEANINGS for dot, letter in enumerate(name) if letter == "."}


def meanings(names: Iterable[str]) -> set[str]:
    return {meaning for name in names for meaning, _ in _MEANINGS.get(plain(name), ())}


def recognise(record: dict[str, Any]) -> dict[str, Any]:
    """A record's filled fields by meaning. `findings` is every list that may hold some, with its name."""
    found: dict[str, tuple[int, Any]] = {}
    lists = []
    pending = [("", record)]
    for prefix, mapping in pending:
        for key, value in mapping.items():
            name = prefix + plain(key)
            if isinstance(value, dict) and name in _PARENTS:
                pending.append((name + ".", value))
            for meaning, rank in _MEANINGS.get(name, ()):
                if meaning == "findings":
                    if _holds_findings(name, value):
                        lists.append((key, value))
                elif _fits(meaning, value) and rank < found.get(meaning, (len(_MEANINGS),))[0]:
                    found[meaning] = rank, value
    return {meaning: value for meaning, (_, value) in found.items()} | ({"findings": lists} if lists else {})


def _holds_findings(name: str, value: object) -> bool:
    # These two are as often lists of paths or ids.
    if name in ("files", "cases") and isinstance(value, list):
        return bool(value) and isinstance(value[0], dict)
    if name in ("result", "output", "review", "report", "data", "structuredoutput") and not value:
        return value == []
    return value is None or isinstance(value, list | dict)


def _fits(meaning: str, value: object) -> bool:
    if meaning == "answer":
        return isinstance(value, str)
    if value is None or (isinstance(value, str) and not value.strip()):
        return False
    if meaning in ("description", "title", "file", "suggested_fix", "patch"):
        return isinstance(value, str)
    return meaning in _NOT_TEXT or not isinstance(value, dict)


def is_finding(value: object) -> bool:
    """Whether a value has a text and a place."""
    fields = recognise(value).keys() if isinstance(value, dict) else {}.keys()
    return bool(fields & {"description", "title"} and fields & {"file", "line"})


def other_findings(value: object) -> bool:
    """Whether there is a finding anywhere in a value."""
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return is_finding(value) or any(map(other_findings, inside))


def other_place(record: dict[str, Any], file: str | None, *, has_line: bool) -> str | None:
    """The field of an unknown name that may hold a finding's missing file or line."""
    has_line = has_line or bool(file and re.search(r"\d\)?$", file))
    for name, value in () if file and has_line else _leaves(record):
        if not value or meanings([name]):
            continue
        words = set(map(str.lower, _WORD.findall(name)))
        is_line = words & {"line", "lineno", "row"} and str(value).isdigit()
        is_file = words & {"file", "filename", "path", "uri"} and isinstance(value, str)
        if (is_file and not file) or (not has_line and (is_line or _PLACE.fullmatch(str(value)))):
            return name
    return None


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{name}.{key}".removeprefix("."))
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, name)
    else:
        yield name, value
