"""Find the runs and findings in JSON values or table rows, by their fields' usual names."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from needleboard.formats.bundle import Status
from needleboard.formats.problems import quoted

from . import analysers, leftovers, mentions, review_comments, statements, transcripts
from .output import Place, ToolOutput
from .usual_names import plain, recognise
from .values import laid_out_as

_STATUS_WORDS: dict[Status, str] = {
    "ok": "ok success succeeded successful complete completed done finished passed pass clean",
    "error": "error errored failed failure fail crash crashed cancelled canceled aborted killed skipped",
    "timeout": "timeout timedout",
}
_STATUSES = {word: status for status, words in _STATUS_WORDS.items() for word in words.split()}
_NO = {"false", "no", "0", "none", "null", "{}", "[]"}
_ABOUT_RUN = {
    *("case", "status", "error", "errors", "success", "timed_out", "patch", "answer"),
    *("cost", "seconds", "milliseconds", "input_tokens", "output_tokens"),
}
_WANTED = leftovers.WANTED
# Reads a model's answer, given as text or as JSON, into a run.
AnswerReader = Callable[[Any, Place, ToolOutput], None]


@dataclass(frozen=True, slots=True)
class RunKey:
    """Which run a record is part of, as far as the records say."""

    case: str | None = None
    trial: int | None = None
    attempt: int | None = None
    # Where the run's own record is. Findings that each name their case have none, and add up.
    record: Place | None = None


class RecordReader:
    """Collects the runs in one file. `case_named` gives the case that an id or address means, if any."""

    def __init__(self, case_named: Callable[[str], str | None], read_answer: AnswerReader) -> None:
        self.runs: dict[RunKey, ToolOutput] = {}
        self.places: dict[RunKey, Place] = {}
        self._case_named = case_named
        self._read_answer = read_answer
        self._undescribed: Place | None = None

    def read(self, values: list[tuple[Place, Any]]) -> None:
        for at, value in values:
            if not isinstance(value, list | dict):
                raise at.refuse(f"{quoted(value)} is not a finding or a list of them", _WANTED)
            self._visit(value, at, RunKey(), None)
        # With none of its findings read, it must not pass for a clean run.
        if self._undescribed and not any(run.findings or run.comments for run in self.runs.values()):
            raise self._undescribed.refuse("no findings were recognised", _WANTED)

    def run(self, key: RunKey, at: Place) -> ToolOutput:
        if key not in self.runs:
            self.runs[key], self.places[key] = ToolOutput(), at
        return self.runs[key]

    def _visit(self, value: Any, at: Place, key: RunKey, file: str | None) -> None:
        if isinstance(value, list):
            if not value:
                self.run(key, at)
            for index, item in enumerate(value):
                self._visit(item, at.within(index), key, file)
        elif isinstance(value, str):
            self.run(key, at).add(at, value, *((file,) if file else mentions.place_in(value)))
        elif not isinstance(value, dict):
            self.run(key, at).skip(at, f"{quoted(value)} is not a finding")
            self._undescribed = self._undescribed or at
        elif known := analysers.format_of(value):
            with laid_out_as(known.name, at):
                known.read(value, at, self.run(_narrowed(key, _numbering(value), at, whole_run=False), at))
        elif transcripts.is_transcript([value]):
            output = self.run(_narrowed(key, _numbering(value), at, whole_run=True), at)
            transcripts.read_transcript([value], at, output, self._read_answer)
        elif review_comments.is_from_github(value):
            case = key.case or value.get("case") or self._case_named(review_comments.address(value))
            self.run(replace(key, case=case and str(case)), at).comments.append((at, value))
        else:
            self._record(value, at, key, file)

    def _record(self, record: dict[str, Any], at: Place, key: RunKey, file: str | None) -> None:
        fields = recognise(record)
        if "findings" not in fields and leftovers.are_located_findings(fields.get("errors")):
            fields["findings"] = [("errors", fields.pop("errors"))]
        lists = fields.get("findings", [])
        described = "description" in fields or "title" in fields
        located = "file" in fields or "line" in fields
        # A finding may have a list of its own, such as `comments`. A file's `summary` heads its list.
        is_worded = (
            "description" in fields or not leftovers.is_remark(record) or "title" in map(plain, record)
        )
        if described and (
            "line" in fields or (located and is_worded and not any(value for _, value in lists))
        ):
            lists = []
        if not (lists or described or fields.keys() & _ABOUT_RUN):
            self._unnamed(record, at, key, file)
            return
        # Outside any list, and with nothing of a finding about it, a `message` is the tool's last word.
        stands_alone = not (located or at.field.endswith("]") or "case" in fields)
        remark = stands_alone and leftovers.is_remark(record)
        is_finding = described and not (lists or remark)
        key = _narrowed(
            key, fields, at, whole_run=(bool(lists) or "answer" in fields) and "file" not in fields
        )
        output = self.run(key, at)
        if not (located or any(value for _, value in lists)) and (error := statements.http_error(record)):
            fields["error"] = fields.pop("description", error)
            fields.pop("status", None)
        # On a finding, `status` and `cost` may be about the finding itself.
        failed = (not (is_finding and located) or "case" in fields) and _read_facts(
            fields, at, output, strict=not is_finding
        )
        file, text = fields.get("file", file), fields.get("description") or fields.get("title")
        if not (failed or (located and not lists)):
            leftovers.refuse_unread_findings(record, at, is_finding=is_finding and not stands_alone)
        if lists:
            if not failed:
                _note_summary(record, text, at, output, has_findings=any(value for _, value in lists))
            self._read_lists(fields, at, key, file)
        elif located or (is_finding and not failed):
            leftovers.refuse_unread_place(record, fields, at, file)
            _read_finding(fields, at, output, file, leftovers.unread_text(record, fields, at))
            self._undescribed = self._undescribed or (None if described else at)
        elif not (failed or output.patch):
            self._read_rest(record, fields, at, output)

    def _read_rest(
        self, record: dict[str, Any], fields: dict[str, Any], at: Place, output: ToolOutput
    ) -> None:
        """A record about a run, with no list of findings."""
        answer = fields.get("answer", fields.get("description") or fields.get("title"))
        if errors := fields.get("errors"):
            output.fail(at, f"the tool reported errors and no findings: {quoted(errors)}")
        elif answer is not None:
            self._read_answer(answer, at, output)
        else:
            leftovers.refuse_unread_text(record, at)

    def _read_lists(self, fields: dict[str, Any], at: Place, key: RunKey, file: str | None) -> None:
        output = self.run(key, at)
        before, runs = len(output.findings), len(self.runs)
        filled = [(name, value) for name, value in fields["findings"] if value is not None]
        for name, value in filled:
            self._visit(value or [], at.within(name), key, file)
        if not filled and output.status == "ok" and not output.patch:
            output.fail(at, f"{quoted(fields['findings'][0][0])} is null, not a list")
        elif errors := fields.get("errors"):
            if len(output.findings) == before and len(self.runs) == runs:
                output.fail(at, f"the tool reported errors and no findings: {quoted(errors)}")
            else:
                output.skip(at, f"the tool reported errors: {quoted(errors)}", "its findings are kept")

    def _unnamed(self, record: dict[str, Any], at: Place, key: RunKey, file: str | None) -> None:
        """A record with no known field may be keyed by case or by file."""
        cases = {name: self._case_named(name) for name in record}
        by_case = any(cases.values())
        by_file = all(isinstance(value, list) and "." in name for name, value in record.items())
        if not record or not (by_case or by_file):
            leftovers.refuse_unread_findings(record, at, is_finding=False)
            leftovers.refuse_unread_text(record, at)
            self.run(key, at).skip(at, "it has no description")
            self._undescribed = self._undescribed or at
            return
        for name, value in record.items():
            inner = replace(key, case=name) if by_case else key
            if value is None:
                self.run(inner, at).fail(at.within(name), "it is null, not a list")
            elif isinstance(value, str):
                self._read_answer(value, at.within(name), self.run(inner, at))
            else:
                self._visit(value, at.within(name), inner, file if by_case else name)


def _note_summary(
    record: dict[str, Any], text: str | None, at: Place, output: ToolOutput, *, has_findings: bool
) -> None:
    """What is said beside a list of findings is not one of them."""
    if text and not has_findings and statements.is_failure(text):
        output.fail(at, f"the tool did not finish: {quoted(text)}")
    elif text or any(isinstance(value, str) and mentions.places_in(value) for value in record.values()):
        output.skip(at, "the text beside a list of findings is a summary")


def _numbering(record: dict[str, Any]) -> dict[str, Any]:
    """The fields that a script may have added to a known format, to say which run it is."""
    return {name: record[name] for name in ("case", "trial", "attempt") if record.get(name) is not None}


def _narrowed(key: RunKey, fields: dict[str, Any], at: Place, *, whole_run: bool) -> RunKey:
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


def _read_finding(fields: dict[str, Any], at: Place, output: ToolOutput, file: str | None, more: str) -> None:
    title, text, level = fields.get("title", "").strip(), fields.get("description", more), fields.get("level")
    if level == "fatal" and "rule" in fields:
        output.fail(at, f"the tool stopped: {quoted(text)}")
        return
    line, end_line = fields.get("line"), fields.get("end_line")
    if line is None and fields.get("place", file) != file:
        _, line, end_line = mentions.place_in(fields["place"])
    if end_line is None and isinstance(span := fields.get("span"), list) and span:
        line, end_line = span[0], span[-1]
    text = text if title in text else f"{title}\n\n{text}"
    output.add(at, text, file, line, end_line, fields.get("fix"), fields.get("rule"))


def _read_facts(fields: dict[str, Any], at: Place, output: ToolOutput, *, strict: bool) -> bool:
    """Take the run's status, cost, time and patch. Returns whether the record says that it failed."""
    read_usage(fields, at, output)
    output.patch = fields.get("patch", output.patch)
    status = _STATUSES.get(plain(str(fields.get("status", "ok"))), None if strict else "ok")
    if status is None:
        raise at.refuse(f"unknown status {quoted(fields['status'])}", "use `ok`, `error` or `timeout`")
    said = {name: str(fields[name]).strip().lower() not in _NO for name in fields.keys() & _ABOUT_RUN}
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
    text = str(fields.get(name)).strip().strip("$ ")
    if text.lower() in ("none", "null", "nan", "n/a", "na", "unknown", "-"):
        return None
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
