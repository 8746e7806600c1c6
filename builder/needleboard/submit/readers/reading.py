"""Tell a tool's output format from its content, and read it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from needleboard.formats.problems import DataError, quoted
from needleboard.formats.text import counted
from needleboard.store.json_file import json_values, parse_json
from needleboard.store.table_file import parse_table
from needleboard.system.colours import without_colours

from . import analysers, cargo, checkstyle, mentions, statements, text_lines, transcripts
from .embedded_json import Embedded, is_finding, is_report, reports_among, split_json
from .output import PROSE_REMEDY, UNDESCRIBED, Place, ToolOutput, Unread
from .records import RecordReader
from .review_comments import read_comments
from .run_facts import RunKey, is_usage, read_usage
from .usual_names import meanings, recognise
from .values import nested

_JSON_START = re.compile(r'\s*(\{|\[\s*[\[\]{"])')
_FENCE = re.compile(r"\s*```\w*(?=\n)((?:(?!\n```).)*)\n```\s*", re.DOTALL)
_GO_PACKAGE = re.compile(r"^# \S+(?: \[\S+\])?$", re.MULTILINE)
_MARKDOWN_TABLE = re.compile(r"^[ |:]{0,99}-+[ :]*\|[ |:-]*$", re.MULTILINE)


def read_output(text: str, origin: Path, *, checkout: Path | None = None) -> ToolOutput:
    """One run's output on one case, in any supported format. Blank text is no findings.

    `origin` names the text in messages.
    What is unreadable is left in `unread`, beside the run's cost.
    """
    try:
        output = _joined(read_runs(text, origin))
        read_comments(output.comments, output)
    except DataError as error:
        output = ToolOutput(unread=[Unread(error.problems[0], text)])
    if (output.unread or output.status != "ok") and output.cost_usd is None:
        # A script may print its cost after anything.
        for part in (text, text.strip().rpartition("\n")[2]):
            with suppress(DataError):
                if isinstance(record := parse_json(part, origin), dict):
                    read_usage(recognise(record), Place(origin), output)
    if checkout:
        output.leave_checkout(checkout)
    return output


def read_runs(
    text: str, origin: Path, case_named: Callable[[str], str | None] = lambda _name: None
) -> RecordReader:
    """Every run in a text that may cover many cases."""
    return _Text(origin, case_named, is_answer=False).read(text)


def _joined(reader: RecordReader) -> ToolOutput:
    output = ToolOutput()
    for part in reader.runs.values():
        output.absorb(part)
    return output


def _read_answer(answer: Any, at: Place, output: ToolOutput, *, within_answer: bool) -> None:
    """What an agent said at last, within its envelope or a record."""
    text = answer if isinstance(answer, str) else json.dumps(answer)
    if not text.strip():
        output.unread.append(Unread(at.problem("the answer is empty", "run the tool again"), ""))
        return
    try:
        if within_answer:
            raise at.refuse("no findings were recognised", PROSE_REMEDY)
        read = _joined(_Text(at.file, lambda _name: None, is_answer=True).read(text))
    except DataError as error:
        read = ToolOutput(unread=[Unread(error.problems[0], text)])
    # Lines within the answer are not the file's.
    moved = partial(replace, line=at.line, field=at.field or None)
    output.findings += read.findings
    output.comments += [(at, comment) for _, comment in read.comments]
    output.skipped += map(moved, read.skipped)
    output.unread += [Unread(moved(unread.problem), text) for unread in read.unread[:1]]
    output.patch = output.patch or read.patch
    if output.status == "ok":
        output.status, output.failure = read.status, read.failure


class _Text:
    def __init__(self, origin: Path, case_named: Callable[[str], str | None], *, is_answer: bool) -> None:
        self._origin, self._at, self._is_answer = origin, Place(origin), is_answer
        self._answer = partial(_read_answer, within_answer=is_answer)
        self._records = RecordReader(case_named, self._answer)

    @property
    def _output(self) -> ToolOutput:
        return self._records.run(RunKey(), self._at)

    def read(self, text: str) -> RecordReader:
        text = without_colours(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        text = self._without_usage(text)
        # Language models like to wrap their answer in one.
        if fenced := _FENCE.fullmatch(text):
            text = fenced[1]
        if xml := checkstyle.split_document(text):
            checkstyle.read_document(xml[0], self._origin, self._output)
            self._leave_out("\n" * xml[0].count("\n") + xml[1])
        elif text.strip() and not self._read_json(text):
            self._read_text(text)
        runs = self._records.runs.values()
        wordless = [problem for run in runs for problem in run.skipped if problem.cause == UNDESCRIBED]
        # With none of its findings read, it must not pass for a clean run.
        if wordless and not any(run.findings for run in runs):
            raise DataError(replace(wordless[0], severity="error", remedy="give each finding its text"))
        return self._records

    def _without_usage(self, text: str) -> str:
        """A script may print its cost on a last line, after text of any format."""
        body, _, last = text.rstrip().rpartition("\n")
        if body.strip() and last.startswith("{") and not (self._is_answer or _JSON_START.match(text)):
            at = Place(self._origin, body.count("\n") + 2)
            with suppress(DataError):
                if is_usage(record := parse_json(last, self._origin)):
                    read_usage(recognise(record), at, self._output)
                    return body
        return text

    def _read_json(self, text: str) -> bool:
        """Read a text that is all JSON, or a program's JSON between its other lines."""
        broken = None
        if _JSON_START.match(text):
            try:
                whole = json_values(text, self._origin)
            except DataError as error:
                broken = error
            else:
                self._read_values([(Place(self._origin, line), value) for line, value in whole], text)
                return True
        found, rest, cut_off = split_json(text, self._origin)
        values = [(Place(self._origin, one.line), one.value) for one in found if one.stands_alone]
        plain = [value for _, value in values]
        # An agent that is killed stops in the middle of an event, and its reader notices.
        if cut_off and not transcripts.is_transcript(plain):
            raise cut_off
        known = any(isinstance(value, dict) and analysers.format_of(value) for value in plain)
        rest = _GO_PACKAGE.sub("", rest)
        if values and (
            known
            or transcripts.is_transcript(plain)
            or cargo.is_from_cargo(plain)
            or all(map(text_lines.is_chatter, rest.split("\n")))
        ):
            self._read_values(values, text)
            self._leave_out(rest)
            return True
        if broken and not any(map(is_report, found)):
            raise broken
        return False

    def _read_values(self, values: list[tuple[Place, Any]], text: str) -> None:
        plain = [value for _, value in values]
        events = plain[0] if len(plain) == 1 and isinstance(plain[0], list) else plain
        if transcripts.is_transcript(events) and not any(nested(event, "case") for event in events):
            transcripts.read_transcript(events, self._at, self._output, self._answer)
            self._output.log = text
        elif cargo.is_from_cargo(plain):
            cargo.read_messages(values, self._output)
        elif all(value == {} for value in plain) and not self._is_answer:
            self._output.skip(self._at, "it holds only `{}`", "read as a clean run of `go vet`")
        else:
            # `go vet` writes one for each clean package.
            self._records.read([(at, value) for at, value in values if value != {}] or values)

    def _leave_out(self, rest: str) -> None:
        """The lines around a report."""
        lines = [(n, line) for n, line in enumerate(rest.split("\n"), 1) if not text_lines.is_chatter(line)]
        # An agent's events say for themselves whether it finished.
        is_empty = not any(run.reported or run.log for run in self._records.runs.values())
        crashes = [
            (n, line)
            for n, line in lines
            if text_lines.is_crash(line) or (is_empty and text_lines.is_logged_error(line))
        ]
        if crashes:
            since = (line for n, line in lines if n >= crashes[0][0])
            self._output.fail(Place(self._origin, crashes[0][0]), text_lines.why_stopped(since))
        elif lines:
            cause = f"{counted(len(lines), 'line')} outside the report, from {quoted(lines[0][1])}"
            self._output.skip(Place(self._origin, lines[0][0]), cause)

    def _read_text(self, text: str) -> None:
        if not _MARKDOWN_TABLE.search(text) and (rows := self._table_rows(text)) is not None:
            self._records.read(rows or [(self._at, [])])
            return
        found, rest, _ = split_json(text, self._origin)
        reports = reports_among(found)
        # A list that is asked for by name outweighs whatever is said around it.
        named = any(nested(one.value, "findings") is not None for one in reports)
        spaced = text.replace("\xa0", " ")
        read = None if named else text_lines.read_lines(spaced, self._origin)
        # An agent's own failure is in its envelope. An error in its answer is one that it quotes.
        if read and read.status != "ok" and self._is_answer:
            read = None
        if read is None and not (reports and (named or not mentions.places_in(rest))):
            from .markdown import read_markdown

            read = read_markdown(spaced, self._origin)
            reports = [one for one in reports if one.value]
        if read and not (read.unread and reports):
            self._output.absorb(read)
        elif reports:
            self._read_reports(reports, rest, text)
        elif statements.is_failure(text):
            self._output.fail(self._at, f"the tool did not finish: {quoted(text.strip())}")
        elif not statements.is_clean(text):
            self._leave_unread(text, "it is in no format that is read")
        else:
            # A clean run is still a run.
            self._records.run(RunKey(), self._at)

    def _read_reports(self, reports: list[Embedded], rest: str, text: str) -> None:
        if len(reports) > 1 and not all(is_finding(one.value) for one in reports):
            self._leave_unread(text, "it holds several lists of findings that differ")
            return
        self._records.read([(Place(self._origin, one.line), one.value) for one in reports])
        runs = self._records.runs.values()
        findings = [finding for run in runs for finding in run.findings]
        is_empty = not any(run.reported for run in runs)
        lines, files = {one.line for one in findings}, {one.file for one in findings}
        places = mentions.places_in(rest)
        if is_empty and (cause := self._failure_in(rest)):
            self._output.fail(self._at, cause)
        elif is_empty and statements.claims_bugs(rest):
            self._leave_unread(text, "it speaks of bugs, and its JSON lists none")
        elif places and is_finding(reports[0].value) and not any(place.file in files for place in places):
            self._output.findings.clear()
            self._leave_unread(text, "its JSON is about other files than its text, and may be an example")
        elif not self._is_answer and "Traceback (most recent call last):" in rest and "```" not in rest:
            self._output.fail(self._at, "the tool crashed")
        elif others := [place for place in places if place.line not in lines]:
            cause = f"the text around the JSON also names {quoted(f'{others[0].file}:{others[0].line}')}"
            self._output.skip(self._at, cause, "only the JSON is read")

    def _failure_in(self, rest: str) -> str | None:
        """What the text around an empty report says went wrong."""
        if statements.could_not_review(rest) or statements.is_failure(rest):
            return f"the tool did not finish: {quoted(rest.strip())}"
        for line in () if self._is_answer or "```" in rest else rest.split("\n"):
            if text_lines.is_crash(line) or text_lines.is_logged_error(line):
                return f"the tool stopped: {quoted(line)}"
        return None

    def _leave_unread(self, text: str, cause: str) -> None:
        self._output.unread.append(Unread(self._at.problem(cause, PROSE_REMEDY), text))

    def _table_rows(self, text: str) -> list[tuple[Place, Any]] | None:
        try:
            rows = parse_table(text, self._origin, _is_header, "")
        except DataError as error:
            if error.problems[0].cause == "no header row found":
                return None
            raise
        return [(Place(self._origin, line), row) for line, row in rows]


def _is_header(names: set[str]) -> bool:
    known = meanings(names)
    return bool(known & {"description", "title"}) and (len(known) > 1 or names == {"description"})
