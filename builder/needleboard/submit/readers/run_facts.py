"""What a record says about its run: which one it is, how it ended and what it used."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from needleboard.formats.bundle import Status
from needleboard.formats.problems import quoted

from .output import Place, ToolOutput
from .usual_names import plain, recognise

_STATUS_WORDS: dict[Status, str] = {
    "ok": "ok success succeeded successful complete completed done finished passed pass clean",
    "error": "error errored failed failure fail crash crashed cancelled canceled aborted killed skipped",
    "timeout": "timeout timedout",
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in words.split()}
_NO = {"false", "no", "0", "none", "null", "{}", "[]"}
_USED = {"cost", "seconds", "milliseconds", "input_tokens", "output_tokens"}
ABOUT_RUN = {"case", "status", "error", "errors", "success", "timed_out", "patch", "answer", *_USED}


@dataclass(frozen=True, slots=True)
class RunKey:
    """Which run a record is part of, as far as the records say."""

    case: str | None = None
    trial: int | None = None
    attempt: int | None = None
    # Where the run's own record is. Findings that each name their case have none, so they join one run.
    record: Place | None = None


def numbering(record: dict[str, Any]) -> dict[str, Any]:
    """The fields that a script may have added to a known format, to say which run it is."""
    return {name: record[name] for name in ("case", "trial", "attempt") if record.get(name) is not None}


def narrowed(key: RunKey, fields: dict[str, Any], at: Place, *, whole_run: bool) -> RunKey:
    if not fields.keys() & {"case", "trial", "attempt"}:
        return key
    named = RunKey(
        str(fields["case"]).strip() if "case" in fields else key.case,
        _ordinal(fields, "trial", at) or key.trial,
        _ordinal(fields, "attempt", at) or key.attempt,
    )
    if named == replace(key, record=None):
        return key
    return replace(named, record=at) if whole_run or "patch" in fields else named


def _ordinal(fields: dict[str, Any], name: str, at: Place) -> int | None:
    if name not in fields:
        return None
    if not (whole := re.fullmatch(r"0*([1-9]\d{0,2})(\.0+)?", str(fields[name]).strip())):
        raise at.refuse(f"{name} {quoted(fields[name])} is not a whole number from 1", "number them from 1")
    return int(whole[1])


def read_facts(fields: dict[str, Any], at: Place, output: ToolOutput, *, strict: bool) -> bool:
    """Take the run's status, cost, time and patch. Returns whether the record says that it failed."""
    read_usage(fields, at, output)
    output.patch = fields.get("patch", output.patch)
    status = _STATUSES.get(plain(str(fields.get("status", "ok"))), None if strict else "ok")
    if status is None:
        raise at.refuse(f"unknown status {quoted(fields['status'])}", "use `ok`, `error` or `timeout`")
    said = {name: str(fields[name]).strip().lower() not in _NO for name in fields.keys() & ABOUT_RUN}
    if said.get("timed_out"):
        status = "timeout"
    elif status == "ok" and (said.get("error") or said.get("success") is False):
        status = "error"
    if status != "ok" and output.status == "ok":
        detail = f": {quoted(fields['error'])}" if said.get("error") else ""
        output.fail(at, f"the tool did not finish{detail}", status)
    return status != "ok"


def read_usage(fields: dict[str, Any], at: Place, output: ToolOutput) -> None:
    """Take the run's cost, time and tokens."""
    seconds = _amount(fields, "seconds", at)
    if seconds is None and (milliseconds := _amount(fields, "milliseconds", at)) is not None:
        seconds = milliseconds / 1000
    used = {"cost_usd": _amount(fields, "cost", at), "seconds": seconds}
    for name in ("input_tokens", "output_tokens"):
        used[name] = None if (count := _amount(fields, name, at)) is None else round(count)
    for name, value in used.items():
        if value is not None:
            if getattr(output, name) not in (None, value):
                cause = f"one run has two values of {name}, {getattr(output, name):g} and {value:g}"
                raise at.refuse(cause, "state the run's total, or number the runs with `trial`")
            setattr(output, name, value)


def _amount(fields: dict[str, Any], name: str, at: Place) -> float | None:
    """A cost or time among recognised fields, or None if it is unknown."""
    if fields.get(name) is None:
        return None
    text = str(fields[name]).strip().strip("$ ")
    if text.lower() in ("none", "null", "nan", "n/a", "na", "unknown", "-"):
        return None
    # A spreadsheet shows a count as 12,345 or 12.345.
    if name.endswith("tokens") and text == fields[name] and re.fullmatch(r"\d{1,3}([,.'\s]\d{3})+", text):
        text = re.sub(r"\D", "", text)
    # A decimal comma, unless it could be marking thousands.
    if re.fullmatch(r"0,\d+|\d+,(\d\d?|\d{4,})", text):
        text = text.replace(",", ".")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1e12:
        cause = f"{name} {quoted(fields[name])} is not a plain number from 0"
        raise at.refuse(cause, "write it like 1234.5, or leave it out if it is unknown")
    return number


def is_usage(value: object) -> bool:
    """Whether a value says only what a run used. One with a `type` is an event of a stream."""
    fields = recognise(value).keys() if isinstance(value, dict) and "type" not in value else set()
    return bool(fields) and fields <= _USED


def reported_errors(errors: object) -> tuple[object, object]:
    """A record's `errors`, and apart from them the entries that call themselves warnings."""
    if not isinstance(errors, list):
        return errors, None
    warnings = [entry for entry in errors if _is_warning(entry)]
    return [entry for entry in errors if not _is_warning(entry)], warnings


def _is_warning(entry: object) -> bool:
    level = entry.get("level", entry.get("severity")) if isinstance(entry, dict) else None
    return str(level).lower() in ("warn", "warning", "info", "note")
