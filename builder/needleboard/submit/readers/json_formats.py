"""Read the JSON formats that are described as data: those in json_formats.yaml, and a vendor's own."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field, ValidationInfo, create_model, field_validator, model_validator

from needleboard.formats.bundle import DETAILS, TEXT_FIELDS
from needleboard.formats.fields import Model, invalid
from needleboard.formats.problems import DataError, quoted

from .expressions import compiled
from .output import Place, ToolOutput
from .run_facts import read_usage
from .values import Json

_USAGE = ("seconds", "milliseconds", "input_tokens", "output_tokens")
# What an expression raises if it is wrong, or meets values that it does not expect.
_FAULTS = (AttributeError, TypeError, LookupError, ValueError, RecursionError, re.error)


def _of_record(text: str, default: str) -> Any:
    return Field(default, description=f"Applied to each record: {text}")


def _of_run(text: str) -> Any:
    return Field(None, description=f"Applied to a run's records: {text}")


def _of_finding(text: str) -> Any:
    return Field(None, description=f"Applied to each finding: {text}")


class _Expressions(Model):
    title: str = Field("", description="What writes the format. It is not an expression.")
    is_log: bool = Field(
        False, description="Whether to attach the output as the log. It is not an expression."
    )
    lines_from: int = Field(1, ge=0, le=1, description="The number of the first line and column: 0 or 1.")
    marker: str = Field(description="Applied to each record: true if the output has this format.")
    case: str | None = _of_record("its case.", "case")
    trial: str | None = _of_record("its trial.", "trial")
    attempt: str | None = _of_record("its attempt.", "attempt")
    run: str | None = _of_run("what the fields below are given in their place. Default: the list of them.")
    runs: str | None = _of_run("how many of the tool's runs they are. More than one is refused.")
    finished: str | None = _of_run("whether they reach the run's end. If not, it failed.")
    failure: str | None = _of_run("why it failed, if it did.")
    warning: str | None = _of_run("what the user should be told.")
    findings: str | None = _of_run("the list of findings.")
    answer: str | None = _of_run("a model's last reply, which is read as JSON or as prose.")
    patch: str | None = _of_run("a unified diff.")
    cost_usd: str | None = _of_run("the cost.")
    seconds: str | None = _of_run("the time.")
    milliseconds: str | None = _of_run("the time, in place of `seconds`.")
    input_tokens: str | None = _of_run("the tokens sent, cached ones included.")
    output_tokens: str | None = _of_run("the tokens written.")
    description: str | None = _of_finding("what is wrong.")
    file: str | None = _of_finding("its path, which may end in `:LINE`.")
    line: str | None = _of_finding("its first line.")
    end_line: str | None = _of_finding("its last line.")
    end_column: str | None = _of_finding(
        "the column that it ends before. At the first, that line is left out."
    )
    rule: str | None = _of_finding("the id of its rule, which is added to the description.")


_DETAILS: dict[str, Any] = {name: (str | None, _of_finding(f"its [`{name}`](#finding).")) for name in DETAILS}
_WithDetails = create_model("_WithDetails", __base__=_Expressions, **_DETAILS)


class JsonFormat(_WithDetails):
    """A JSON format, in JMESPath expressions. A record is a line of JSON Lines, or an item of a list."""

    @field_validator("*")
    @classmethod
    def _is_expression(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, str) and info.field_name != "title":
            try:
                compiled(value)
            except (ValueError, RecursionError) as error:
                cause = f"is not JMESPath ({str(error).splitlines()[0].rstrip(':')})"
                raise invalid(cause, "see https://jmespath.org") from None
        return value

    @model_validator(mode="after")
    def _reads_something(self) -> Self:
        if not (self.answer or self.patch or self.findings) or bool(self.findings) != bool(self.description):
            raise invalid("reads nothing", "give `findings` with `description`, or `answer`, or `patch`")
        return self

    def marks(self, record: Any) -> bool:
        try:
            return isinstance(record, dict) and _is_true(compiled(self.marker)(record))
        except _FAULTS:
            return False

    def numbering(self, record: Any, at: Place) -> Json:
        """What a record says about which run it is part of."""
        fields = (("case", self.case), ("trial", self.trial), ("attempt", self.attempt))
        try:
            return {name: value for name, path in fields if (value := _value(path, record)) is not None}
        except _FAULTS as error:
            raise self._misfit(error, at) from None

    def read(self, records: list[Any], at: Place, output: ToolOutput) -> Any:
        """Read one run. Returns its answer, or None if there is none to read."""
        try:
            records = _value(self.run or "@", records)
            if (_value(self.runs, records) or 0) > 1:
                raise at.refuse("it holds several of the tool's runs", "give each a file of its own")
            used = {name: _total(_value(getattr(self, name), records)) or None for name in _USAGE}
            used["cost"] = _total(_value(self.cost_usd, records))
            read_usage(used, at, output)
            output.patch = _text(_value(self.patch, records)) or None
            if failure := _text(_value(self.failure, records)):
                output.fail(at, f"the tool failed: {quoted(failure)}")
            elif self.finished and not _is_true(_value(self.finished, records)):
                output.fail(at, "its output stops before its result")
            elif warning := _text(_value(self.warning, records)):
                output.skip(at, f"the tool warned: {quoted(warning)}", "the run is kept")
            if self.findings:
                self._read_findings(records, at, output)
            return (_value(self.answer, records) or "") if self.answer and output.status == "ok" else None
        except _FAULTS as error:
            raise self._misfit(error, at) from None

    def _misfit(self, error: Exception, at: Place) -> DataError:
        name = self.title or "the format's description says"
        remedy = "give the tool's output as it was written, or correct the description"
        return at.refuse(f"not laid out as {name} ({quoted(error)})", remedy)

    def _read_findings(self, records: list[Any], at: Place, output: ToolOutput) -> None:
        if not isinstance(findings := _value(self.findings, records), list):
            raise at.refuse("the format's `findings` gives no list", "correct that expression")
        # A mistyped path gives an empty list, which must not pass for a clean run.
        if not findings and output.status == "ok" and self._holds_a_finding(records):
            raise at.refuse(
                "it holds findings that the format's `findings` misses", "correct that expression"
            )
        within = at.within("findings")
        for index, found in enumerate(findings):
            output.add_diagnostic(
                within.within(index),
                _text(_value(self.description, found), "\n\n").replace("\xa0", " "),
                _text(_value(self.file, found)),
                *self._lines(found),
                rule=_value(self.rule, found),
                **{name: self._detail(name, found) for name in DETAILS},
            )

    def _detail(self, name: str, found: Any) -> Any:
        value = _value(getattr(self, name), found)
        return _text(value) if name in TEXT_FIELDS else value

    def _lines(self, found: Any) -> tuple[Any, Any]:
        line, last = _value(self.line, found), _value(self.end_line, found)
        if self.end_column and last and last > line and _value(self.end_column, found) == self.lines_from:
            last -= 1
        if self.lines_from == 0 and line is not None:
            return line + 1, None if last is None else last + 1
        # Line 0 stands for the whole file.
        return line or None, last or None

    def _holds_a_finding(self, value: Any) -> bool:
        if isinstance(value, dict):
            with suppress(*_FAULTS):
                if _text(_value(self.description, value)) and _text(_value(self.file, value)):
                    return True
            value = list(value.values())
        return isinstance(value, list) and any(map(self._holds_a_finding, value))


@cache
def known_formats() -> dict[str, JsonFormat]:
    """The formats in json_formats.yaml. The tests validate them, as doing so here would slow each command."""
    table = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    return {name: JsonFormat.model_construct(**fields) for name, fields in table.items()}


def format_of(records: list[Any]) -> JsonFormat | None:
    """The known format that marks the first record or the last."""
    ends = records[:1] + records[1:][-1:]
    return next((known for record in ends for known in known_formats().values() if known.marks(record)), None)


def _value(expression: str | None, data: Any) -> Any:
    return compiled(expression)(data) if expression else None


def _is_true(value: Any) -> bool:
    """Whether JMESPath takes a value for true. Unlike Python, it does so for 0."""
    return not (value is None or value is False or value in ("", [], {}))


def _items(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _items(item)
    elif _is_true(value):
        yield value


def _text(value: Any, separator: str = "\n") -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else separator.join(map(str, _items(value)))


def _total(value: Any) -> Any:
    """The sum of a list, or any other value as it is. `read_usage` checks the result."""
    if not isinstance(value, list):
        return value
    amounts = list(_items(value))
    return round(sum(amounts), 9) if amounts else None
