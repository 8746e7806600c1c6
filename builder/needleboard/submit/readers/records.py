"""Find the runs and findings in JSON values or table rows, by their fields' usual names."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from needleboard.formats.problems import quoted

from . import analysers, leftovers, mentions, review_comments, statements, transcripts
from .output import UNDESCRIBED, Place, ToolOutput
from .run_facts import ABOUT_RUN, RunKey, http_error, narrowed, numbering, read_facts, reported_errors
from .usual_names import plain, recognise
from .values import laid_out_as

# Tools keep their own messages under these names as often as findings.
_OF_MESSAGES = {"warnings", "messages", "diagnostics", "output", "data"}
# Reads a model's answer, given as text or as JSON, into a run.
AnswerReader = Callable[[Any, Place, ToolOutput], None]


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
                raise at.refuse(f"{quoted(value)} is not a finding or a list of them", leftovers.WANTED)
            self._visit(value, at, RunKey(), None)
        # With none of its findings read, it must not pass for a clean run.
        if self._undescribed and not any(run.reported for run in self.runs.values()):
            raise self._undescribed.refuse("no findings were recognised", leftovers.WANTED)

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
            if not _is_about_review(value, at, self.run(key, at), file):
                self.run(key, at).add(at, value, *((file,) if file else mentions.place_in(value)))
        elif not isinstance(value, dict):
            self.run(key, at).skip(at, f"{quoted(value)} is not a finding")
            self._undescribed = self._undescribed or at
        elif known := analysers.format_of(value):
            with laid_out_as(known.name, at):
                known.read(value, at, self.run(narrowed(key, numbering(value), at, whole_run=False), at))
        elif transcripts.is_transcript([value]):
            output = self.run(narrowed(key, numbering(value), at, whole_run=True), at)
            transcripts.read_transcript([value], at, output, self._read_answer)
        elif review_comments.is_from_github(value) and "file" not in value:
            case = key.case or value.get("case") or self._case_named(review_comments.address(value))
            self.run(replace(key, case=case and str(case)), at).comments.append((at, value))
        else:
            self._record(value, at, key, file)

    def _record(self, record: dict[str, Any], at: Place, key: RunKey, file: str | None) -> None:
        fields = recognise(record)
        # Linters sort findings into errors and warnings. Beside `results`, errors are the tool's own.
        others = fields.get("findings", [])
        by_level = all(plain(name) == "warnings" for name, _ in others)
        if by_level and leftovers.are_located_findings(fields.get("errors")):
            fields["findings"] = [("errors", fields.pop("errors")), *others]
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
        if not (lists or described or fields.keys() & ABOUT_RUN):
            self._unnamed(record, at, key, file)
            return
        # Outside any list, and with nothing of a finding about it, a `message` is the tool's last word.
        stands_alone = not (located or at.field.endswith("]") or "case" in fields)
        remark = stands_alone and leftovers.is_remark(record)
        is_finding = described and not (lists or remark)
        key = narrowed(
            key, fields, at, whole_run=(bool(lists) or "answer" in fields) and "file" not in fields
        )
        output = self.run(key, at)
        is_reply = not (located or any(value for _, value in lists)) and (
            stands_alone or leftovers.is_remark(record)
        )
        if is_reply and (error := http_error(record)):
            fields["error"] = fields.pop("description", error)
            fields.pop("status", None)
        # On a finding, `status` and `cost` may be about the finding itself.
        failed = (not (is_finding and located) or "case" in fields) and read_facts(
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
            _read_finding(record, fields, at, output, file)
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
        before, runs = output.reported, len(self.runs)
        filled = [(name, value) for name, value in fields["findings"] if value is not None]
        messages: list[tuple[Place, str]] = []
        for name, value in filled:
            if file or plain(name) not in _OF_MESSAGES or not isinstance(value, list):
                self._visit(value or [], at.within(name), key, file)
                continue
            for index, item in enumerate(value):
                if text := leftovers.message_without_place(item):
                    messages.append((at.within(name).within(index), text))
                else:
                    self._visit(item, at.within(name).within(index), key, file)
        is_empty = output.reported == before and len(self.runs) == runs
        if messages and is_empty and all(plain(name) in _OF_MESSAGES for name, _ in filled):
            raise messages[0][0].refuse(
                "it may be a finding or a message of the tool's own", leftovers.WANTED
            )
        for place, text in messages:
            if is_empty and statements.is_failure(text):
                output.fail(place, f"the tool did not finish: {quoted(text)}")
            else:
                output.skip(place, f"{quoted(text)} names no place, and is taken for a log message")
        errors, warnings = reported_errors(fields.get("errors"))
        if warnings:
            output.skip(at, f"the tool warned: {quoted(warnings)}", "the run is kept")
        if not filled and output.status == "ok" and not output.patch:
            output.fail(at, f"{quoted(fields['findings'][0][0])} is null, not a list")
        elif errors and is_empty:
            output.fail(at, f"the tool reported errors and no findings: {quoted(errors)}")
        elif errors:
            output.skip(at, f"the tool reported errors: {quoted(errors)}", "its findings are kept")

    def _unnamed(self, record: dict[str, Any], at: Place, key: RunKey, file: str | None) -> None:
        """A record with no known field may be keyed by case or by file."""
        cases = {name: self._case_named(name) for name in record}
        by_case = any(cases.values())
        by_file = all(isinstance(value, list) and "." in name for name, value in record.items())
        if not record or not (by_case or by_file):
            leftovers.refuse_unread_findings(record, at, is_finding=False)
            leftovers.refuse_unread_text(record, at)
            self.run(key, at).skip(at, UNDESCRIBED)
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
    said = [value for value in record.values() if isinstance(value, str)]
    if not has_findings and (notice := next(filter(statements.is_failure, said), None)):
        output.fail(at, f"the tool did not finish: {quoted(notice)}")
    elif text or any(map(mentions.places_in, said)):
        output.skip(at, "the text beside a list of findings is a summary")


def _is_about_review(text: str, at: Place, output: ToolOutput, file: str | None) -> bool:
    """Takes an item such as "No bugs found", which some tools put in place of a finding."""
    if statements.is_clean(text):
        output.skip(at, "it says that nothing was found")
    elif not file and statements.could_not_review(text) and statements.is_failure(text):
        output.fail(at, f"the tool did not finish: {quoted(text)}")
    else:
        return False
    return True


def _read_finding(
    record: dict[str, Any], fields: dict[str, Any], at: Place, output: ToolOutput, file: str | None
) -> None:
    title = fields.get("title", "").strip()
    text = fields.get("description") or leftovers.unread_text(record, fields, at)
    if not fields.get("line") and _is_about_review(f"{title}\n{text}", at, output, file):
        return
    # Pylint's own failure.
    if record.get("type") == "fatal" and "symbol" in record:
        output.fail(at, f"the tool stopped: {quoted(text)}")
        return
    line, end_line = fields.get("line"), fields.get("end_line")
    if line is None and fields.get("place", file) != file:
        _, line, end_line = mentions.place_in(fields["place"])
    if end_line is None and isinstance(span := fields.get("span"), list) and span:
        line, end_line = span[0], span[-1]
    text = text if title in text else f"{title}\n\n{text}"
    output.add(at, text, file, line, end_line, fields.get("fix"), fields.get("rule"))
