"""Tell a tool's output format from its content, and read it. Text in no format is prose, left for a model."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from needleboard.formats.problems import DataError, quoted
from needleboard.formats.text import counted, without_colours
from needleboard.store.parsing.json_file import json_values, parse_json
from needleboard.store.parsing.table_file import parse_table

from . import checkstyle, text_lines
from .embedded_json import final_answer, values_on_own_lines
from .json_formats import JsonFormat
from .output import UNDESCRIBED, Place, ToolOutput, Unread
from .records import RecordReader, Values
from .review_comments import read_comments
from .run_facts import RunKey, is_usage, read_usage
from .usual_names import meanings, recognise

# What `--format` may name beside the formats that are described as data.
BUILT_IN = {
    "json": "JSON or JSON Lines with the usual field names, SARIF, or GitHub's comments",
    "csv": "A table with the usual field names",
    "checkstyle": "Checkstyle's XML",
    "lines": "`file:line: message` lines and GitHub's annotations. Other lines are skipped",
    "prose": "Text for a model to split",
}
# A name from `BUILT_IN`, a described format, or None to tell the format by the content.
Format = str | JsonFormat | None

_JSON_START = re.compile(r'\s*(\{|\[\s*[\[\]{"])')
_FENCE = re.compile(r"\s*```\w*(?=\n)((?:(?!\n```).)*)\n```\s*", re.DOTALL)
_THOUGHTS = re.compile(r"\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
_MARKDOWN_TABLE = re.compile(r"^[ |:]{0,99}-+[ :]*\|[ |:-]*$", re.MULTILINE)


def read_output(text: str, origin: Path, *, checkout: Path | None = None, form: Format = None) -> ToolOutput:
    """One run's output on one case, in any supported format. Blank text is no findings.

    `origin` names the text in messages.
    What is unreadable is left in `unread`, beside the run's cost.
    """
    try:
        output = _joined(read_runs(text, origin, form=form))
        read_comments(output.comments, output)
    except DataError as error:
        output = ToolOutput(unread=[Unread(error.problems[0], text)])
    if output.unread and output.cost_usd is None:
        # A script may print its cost after anything.
        for part in (text, text.strip().rpartition("\n")[2]):
            with suppress(DataError):
                if isinstance(record := parse_json(part, origin), dict):
                    read_usage(recognise(record), Place(origin), output)
    if checkout:
        output.leave_checkout(checkout)
    return output


def read_runs(
    text: str,
    origin: Path,
    case_named: Callable[[str], str | None] = lambda _name: None,
    form: Format = None,
) -> RecordReader:
    """Every run in a text that may cover many cases."""
    return _Text(origin, case_named, form, is_answer=False).read(text)


def _joined(reader: RecordReader) -> ToolOutput:
    output = ToolOutput()
    for part in reader.runs.values():
        output.absorb(part)
    return output


def _read_answer(answer: Any, at: Place, output: ToolOutput, *, within_answer: bool) -> None:
    """Read an agent's last reply, which was found inside its JSON output, into the run."""
    text = answer if isinstance(answer, str) else json.dumps(answer)
    if not text.strip():
        output.leave_unread(at, "the answer is empty", "")
        return
    if within_answer:
        output.leave_unread(at, "it is prose", text)
        return
    try:
        read = _joined(_Text(at.file, lambda _name: None, None, is_answer=True).read(text))
    except DataError as error:
        read = ToolOutput(unread=[Unread(error.problems[0], text)])
    # Problems are placed where the answer is, since its own line numbers are not the file's.
    moved = partial(replace, line=at.line, field=at.field or None)
    output.findings += read.findings
    output.comments += [(at, comment) for _, comment in read.comments]
    output.skipped += map(moved, read.skipped)
    output.unread += [Unread(moved(unread.problem), unread.text) for unread in read.unread]
    output.patch = output.patch or read.patch
    if output.status == "ok":
        output.status, output.failure = read.status, read.failure


class _Text:
    def __init__(
        self, origin: Path, case_named: Callable[[str], str | None], form: Format, *, is_answer: bool
    ) -> None:
        self._origin, self._at, self._form, self._is_answer = origin, Place(origin), form, is_answer
        self._records = RecordReader(case_named, partial(_read_answer, within_answer=is_answer), form)

    @property
    def _output(self) -> ToolOutput:
        return self._records.run(RunKey(), self._at)

    def read(self, text: str) -> RecordReader:
        text = without_colours(text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        if not text.strip():
            return self._records
        text = self._without_usage(text)
        # What a model thought before it answered is not its answer.
        if thoughts := _THOUGHTS.match(text):
            text = "\n" * thoughts[0].count("\n") + text[thoughts.end() :]
        if fenced := _FENCE.fullmatch(text):
            text = fenced[1]
        if not text.strip():
            self._output.leave_unread(self._at, "the answer is empty", "")
        elif not any(read(text) for read in self._readers()):
            cause = (
                "it is prose" if self._form in (None, "prose") else "it is not in the format that was named"
            )
            self._output.leave_unread(self._at, cause, text.strip())
        runs = self._records.runs.values()
        wordless = [problem for run in runs for problem in run.skipped if problem.cause == UNDESCRIBED]
        # With none of its findings read, it must not pass for a clean run.
        if wordless and not any(run.findings or run.unread for run in runs):
            raise DataError(replace(wordless[0], severity="error", remedy="give each finding its text"))
        return self._records

    def _readers(self) -> list[Callable[[str], bool]]:
        """The readers to try, in order. Each returns whether the text has its format."""
        readers = {
            "checkstyle": self._read_checkstyle,
            "json": self._read_json,
            "csv": self._read_table,
            "lines": self._read_lines,
        }
        chosen = "json" if isinstance(self._form, JsonFormat) else self._form
        return [read for name, read in readers.items() if chosen in (None, name)]

    def _without_usage(self, text: str) -> str:
        """Read and remove a last line that gives the cost, which a script may print after any format."""
        body, _, last = text.rstrip().rpartition("\n")
        if body.strip() and last.startswith("{") and not (self._is_answer or _JSON_START.match(text)):
            at = Place(self._origin, body.count("\n") + 2)
            with suppress(DataError):
                if is_usage(record := parse_json(last, self._origin)):
                    read_usage(recognise(record), at, self._output)
                    return body
        return text

    def _read_checkstyle(self, text: str) -> bool:
        if xml := checkstyle.split_document(text):
            checkstyle.read_document(xml[0], self._origin, self._output)
            self._take_other_lines("\n" * xml[0].count("\n") + xml[1])
        return bool(xml)

    def _read_json(self, text: str) -> bool:
        broken = None
        if _JSON_START.match(text):
            try:
                whole = json_values(text, self._origin)
            except DataError as error:
                broken = error
            else:
                return self._read_values([(Place(self._origin, line), value) for line, value in whole], text)
        if self._read_among_lines(text) or self._read_final_answer(text):
            return True
        if broken:
            raise broken
        return False

    def _read_among_lines(self, text: str) -> bool:
        """Read JSON that stands between a program's other lines. JSON in Markdown is only a quotation."""
        if self._is_answer or "\n```" in text:
            return False
        values, parts, line, taken = Values(), [], 1, 0
        for _, start, end in values_on_own_lines(text):
            line += text.count("\n", taken, start)
            values.append((Place(self._origin, line), parse_json(text[start:end], self._origin, line)))
            parts += [text[taken:start], "\n" * (inside := text.count("\n", start, end))]
            line, taken = line + inside, end
        if not values:
            return False
        rest, known = "".join([*parts, text[taken:]]), self._records.format_of(values)
        # An agent that is killed stops in the middle of an event, and its format's `finished` notices.
        whole = "".join(parts) if known and known.finished else rest
        if any(map(_JSON_START.match, whole.split("\n"))):
            return False
        is_named = self._form or known or self._records.is_sarif(values)
        if not (is_named or all(map(text_lines.is_chatter, rest.split("\n")))):
            return False
        if is_read := self._read_values(values, text):
            self._take_other_lines(rest)
        return is_read

    def _read_final_answer(self, text: str) -> bool:
        found = None if isinstance(self._form, JsonFormat) else final_answer(text)
        # A record that names its case is one of many.
        if not found or ("case" in recognise(found.value) and '"findings"' in text[: found.start]):
            return False
        at = Place(self._origin, text.count("\n", 0, found.start) + 1)
        self._records.read([(at, parse_json(text[found.start : found.end], self._origin, at.line or 1))])
        if not self._is_answer:
            self._output.skip(self._at, "text comes before its JSON", "only the JSON is read")
        return True

    def _read_values(self, values: Values, text: str) -> bool:
        if all(value == {} for _, value in values) and not self._is_answer:
            self._output.skip(self._at, "it holds only `{}`", "read as a clean run of `go vet`")
            return True
        # `go vet` writes `{}` for each clean package.
        return self._records.read([(at, value) for at, value in values if value != {}] or values, text)

    def _take_other_lines(self, rest: str) -> None:
        """Deal with the lines around a report: skip them with a warning, or leave them unread."""
        lines = [(n, line) for n, line in enumerate(rest.split("\n"), 1) if not text_lines.is_chatter(line)]
        if not lines:
            return
        at = Place(self._origin, lines[0][0])
        cause = f"{counted(len(lines), 'line')} outside the report, from {quoted(lines[0][1])}"
        # An agent's events say for themselves whether it finished. An empty report does not.
        if self._form or any(run.reported or run.log for run in self._records.runs.values()):
            self._output.skip(at, cause)
        else:
            self._output.finished = True
            self._output.leave_unread(at, f"it has no findings, and {cause}", rest.strip())

    def _read_table(self, text: str) -> bool:
        is_named = self._form == "csv" or self._origin.suffix.lower() in (".csv", ".tsv")
        if self._is_answer or (not is_named and _MARKDOWN_TABLE.search(text)):
            return False

        def is_header(names: set[str]) -> bool:
            known = meanings(names)
            return bool(known & {"description", "title"} and (is_named or known & {"case", "file", "line"}))

        try:
            rows = parse_table(text, self._origin, is_header, "")
        except DataError as error:
            if error.problems[0].cause == "no header row found":
                return False
            raise
        return self._records.read(
            [(Place(self._origin, line), row) for line, row in rows] or [(self._at, [])]
        )

    def _read_lines(self, text: str) -> bool:
        read = text_lines.read_lines(text.replace("\xa0", " "), self._origin, skip_others=bool(self._form))
        if read:
            self._output.absorb(read)
        return bool(read)
