"""Find the runs and findings in JSON values or table rows: by a known format, or by the usual names."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from needleboard.formats.bundle import DETAILS
from needleboard.formats.problems import quoted

from . import review_comments, sarif
from .json_formats import JsonFormat, format_of
from .output import Place, ToolOutput
from .run_facts import ABOUT_RUN, RunKey, narrowed, numbering, read_facts, reported_errors
from .usual_names import is_finding, meanings, other_findings, other_place, plain, recognise
from .values import Json

Values = list[tuple[Place, Any]]
# Reads a model's answer, given as text or as JSON, into a run.
AnswerReader = Callable[[Any, Place, ToolOutput], None]

# Tools keep their own messages under these names as often as findings.
_OF_MESSAGES = {"warnings", "messages", "diagnostics", "output", "data"}
_OF_A_FINDING = {"description", "finding", "issue", "problem", "bug", "comment", "body"}
_UNKNOWN = "its fields are of no known format"


class RecordReader:
    """Collects the runs in one file. `case_named` gives the case that an id or address means, if any."""

    def __init__(
        self,
        case_named: Callable[[str], str | None],
        read_answer: AnswerReader,
        form: str | JsonFormat | None,
    ) -> None:
        self.runs: dict[RunKey, ToolOutput] = {}
        self.places: dict[RunKey, Place] = {}
        self._case_named, self._read_answer, self._form = case_named, read_answer, form

    def run(self, key: RunKey, at: Place) -> ToolOutput:
        if key not in self.runs:
            self.runs[key], self.places[key] = ToolOutput(), at
        return self.runs[key]

    def read(self, values: Values, text: str = "") -> bool:
        """Read values into runs, or return False if they lack the format that was named.

        `text` is their source, which is kept as the log.
        """
        if known := self.format_of(values):
            self._read_format(known, _records(values), RunKey(), text)
        elif isinstance(self._form, JsonFormat) and (_records(values) or not self._form.findings):
            return False
        else:
            for at, value in values:
                self._visit(value, at, RunKey(), None)
        return True

    def format_of(self, values: Values) -> JsonFormat | None:
        records = [record for _, record in _records(values)]
        if isinstance(self._form, JsonFormat):
            return self._form if any(map(self._form.marks, records)) else None
        return None if self._form else format_of(records)

    @staticmethod
    def is_sarif(values: Values) -> bool:
        return any(isinstance(value, dict) and sarif.is_log(value) for _, value in values)

    def _read_format(self, known: JsonFormat, records: Values, key: RunKey, text: str = "") -> None:
        groups: dict[RunKey, Values] = {}
        for at, record in records:
            part = narrowed(key, known.numbering(record, at), at, whole_run=False)
            groups.setdefault(part, []).append((at, record))
        for part, members in groups.items():
            # A script may write a record of its own for a case on which the tool gave none.
            if part != key and not any(known.marks(record) for _, record in members):
                for at, record in members:
                    self._visit(record, at, key, None)
                continue
            at = members[0][0] if part != key else Place(members[0][0].file)
            output = self.run(part, at)
            if (answer := known.read([record for _, record in members], at, output)) is not None:
                self._read_answer(answer, at.within("answer"), output)
            if known.is_log and part == key:
                output.log = text

    def _visit(self, value: Any, at: Place, key: RunKey, file: str | None) -> None:
        if isinstance(value, list):
            if not value:
                self.run(key, at)
            for index, item in enumerate(value):
                self._visit(item, at.within(index), key, file)
        elif not isinstance(value, dict):
            self._leave_unread(value, at, key, f"{quoted(value)} is not a finding with a `description`")
        elif sarif.is_log(value):
            sarif.read_log(value, at, self.run(narrowed(key, numbering(value), at, whole_run=False), at))
        elif review_comments.is_from_github(value) and "file" not in value:
            case = key.case or value.get("case") or self._case_named(review_comments.address(value))
            self.run(replace(key, case=case and str(case)), at).comments.append((at, value))
        else:
            self._record(value, at, key, file)

    def _visit_part(self, value: Any, at: Place, key: RunKey, file: str | None) -> None:
        """Read a value within a record, where a script may have put a tool's own output in a known format."""
        records = _records([(at, value)])
        is_own = not records or (is_finding(first := records[0][1]) and "description" in first)
        if not (is_own or self._form) and (known := format_of([record for _, record in records])):
            self._read_format(known, records, key)
        else:
            self._visit(value, at, key, file)

    def _leave_unread(self, value: Any, at: Place, key: RunKey, cause: str) -> None:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        self.run(key, at).leave_unread(at, cause, text)

    def _record(self, record: Json, at: Place, key: RunKey, file: str | None) -> None:
        fields = recognise(record)
        lists = fields.get("findings", [])
        # Linters sort findings into errors and warnings. Beside `results`, errors are the tool's own.
        errors = fields.get("errors")
        if errors and isinstance(errors, list) and all(map(is_finding, errors)):
            lists = [("errors", fields.pop("errors")), *lists] if _names(lists) <= {"warnings"} else lists
        described, located = (
            "description" in fields or "title" in fields,
            "file" in fields or "line" in fields,
        )
        # A finding may have a list of its own, such as `comments`. A file's `summary` heads its list.
        if described and ("line" in fields or (located and _is_worded(record) and not _any_filled(lists))):
            lists = []
        if not (lists or described or "line" in fields or fields.keys() & ABOUT_RUN):
            self._read_keyed(record, at, key, file)
            return
        # Outside any list, and with nothing of a finding about it, a `message` is the tool's last word.
        is_listed = at.field.endswith("]") or "case" in fields
        is_one = not lists and (located or (described and (is_listed or _is_worded(record))))
        key = narrowed(
            key, fields, at, whole_run=(bool(lists) or "answer" in fields) and "file" not in fields
        )
        output, file = self.run(key, at), fields.get("file", file)
        # On a finding, `status` and `cost` may be about the finding itself.
        about_run = not (is_one and located) or "case" in fields
        failed = about_run and read_facts(fields, at, output, strict=not is_one)
        if lists:
            self._read_lists(lists, at, key, file)
            self._check_run(record, fields, at, key, has_list=any(value is not None for _, value in lists))
        elif is_one and (located or not failed):
            self._read_finding(record, fields, at, key, file)
        elif not (failed or output.patch):
            self._read_rest(record, fields, at, key)

    def _read_lists(self, lists: list[tuple[str, Any]], at: Place, key: RunKey, file: str | None) -> None:
        for name, value in lists:
            if not file and plain(name) in _OF_MESSAGES and isinstance(value, list):
                for message in filter(_is_message, value):
                    if _names(lists) <= _OF_MESSAGES:
                        self._leave_unread(
                            message, at.within(name), key, "it may be a finding or the tool's own message"
                        )
                    else:
                        self.run(key, at).skip(at.within(name), f"{quoted(message)} names no place")
                value = [item for item in value if not _is_message(item)]
            self._visit_part(value or [], at.within(name), key, file)

    def _check_run(self, record: Json, fields: Json, at: Place, key: RunKey, *, has_list: bool) -> None:
        """Check what stands beside a list of findings: errors, warnings and lists under unknown names."""
        output = self.run(key, at)
        errors, warnings = reported_errors(fields.get("errors"))
        if warnings:
            output.skip(at, f"the tool warned: {quoted(warnings)}", "the run is kept")
        if not has_list and output.status == "ok" and not output.patch:
            output.fail(at, f"{quoted(fields['findings'][0][0])} is null, not a list")
        elif errors and not any(run.reported for run in self._runs_within(key)):
            output.fail(at, f"the tool reported errors and no findings: {quoted(errors)}")
        elif errors:
            output.skip(at, f"the tool reported errors: {quoted(errors)}", "its findings are kept")
        if fields.keys() & {"description", "title"}:
            output.skip(at, "the text beside a list of findings is not one of them")
        for name, value in record.items():
            if meanings([name]) or not isinstance(value, list | dict):
                continue
            if other_findings(value):
                self._leave_unread(
                    {name: value}, at.within(name), key, "it holds findings under an unknown name"
                )
            elif value and isinstance(value, list):
                output.skip(at.within(name), "no list of this name is read")

    def _runs_within(self, key: RunKey) -> list[ToolOutput]:
        return [self.runs[key]] if key.case else list(self.runs.values())

    def _read_finding(self, record: Json, fields: Json, at: Place, key: RunKey, file: str | None) -> None:
        title, text = fields.get("title", "").strip(), fields.get("description", "")
        if name := other_place(record, file, has_line="line" in fields):
            self._leave_unread(
                record, at.within(name), key, "it may be the finding's place, under an unknown name"
            )
            return
        if (not text and _says_more(record)) or (not file and any(map(other_findings, record.values()))):
            self._leave_unread(record, at, key, "the finding's text may be under an unknown name")
            return
        line, end_line = fields.get("line"), fields.get("end_line")
        if end_line is None and isinstance(span := fields.get("span"), list) and span:
            line, end_line = span[0], span[-1]
        text = text if title in text else f"{title}\n\n{text}"
        more = {name: fields.get(name) for name in ("rule", *DETAILS)}
        self.run(key, at).add(at, text, file, line, end_line, **more)

    def _read_rest(self, record: Json, fields: Json, at: Place, key: RunKey) -> None:
        """Read a record that is about a run, and has no list of findings."""
        output = self.run(key, at)
        if errors := fields.get("errors"):
            output.fail(at, f"the tool reported errors and no findings: {quoted(errors)}")
        elif "answer" in fields:
            self._read_answer(fields["answer"], at, output)
        elif fields.keys() & {"description", "title"} or (
            _says_more(record) and not meanings(record) & {"description", "title", "patch"}
        ):
            self._leave_unread(record, at, key, _UNKNOWN)

    def _read_keyed(self, record: Json, at: Place, key: RunKey, file: str | None) -> None:
        """Read a record with no known field, whose keys may be cases or files."""
        by_case = any(map(self._case_named, record))
        by_file = all(isinstance(value, list) and "." in name for name, value in record.items())
        if not record or not (by_case or by_file):
            self._leave_unread(record, at, key, _UNKNOWN)
            return
        for name, value in record.items():
            inner = replace(key, case=name) if by_case else key
            if value is None:
                self.run(inner, at).fail(at.within(name), "it is null, not a list")
            elif isinstance(value, str):
                self._read_answer(value, at.within(name), self.run(inner, at))
            else:
                self._visit_part(value, at.within(name), inner, file if by_case else name)


def _records(values: Values) -> Values:
    """The values, with each list replaced by its items."""
    return [
        record
        for at, value in values
        for record in ([(at, item) for item in value] if isinstance(value, list) else [(at, value)])
    ]


def _names(lists: list[tuple[str, Any]]) -> set[str]:
    return {plain(name) for name, _ in lists}


def _any_filled(lists: list[tuple[str, Any]]) -> bool:
    return any(value for _, value in lists)


def _is_worded(record: Json) -> bool:
    """Whether a field's name says that its text is a finding. A `message` may be the tool's own."""
    return not _OF_A_FINDING.isdisjoint(map(plain, record))


def _is_message(item: object) -> bool:
    if not isinstance(item, dict):
        return True
    return not _is_worded(item) and recognise(item).keys() <= {"description", "title", "severity", "rule"}


def _says_more(record: Json) -> bool:
    """Whether a field of an unknown name holds more than a word."""
    unknown = (value for name, value in record.items() if value and not meanings([name]))
    return any(isinstance(value, list | dict) or " " in str(value) for value in unknown)
