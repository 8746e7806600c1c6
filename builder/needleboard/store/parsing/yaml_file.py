"""YAML, read from parser events: scalars stay as typed, and repeated keys and alias bombs are refused."""

from pathlib import Path
from typing import Any

import yaml

from needleboard.formats import limits
from needleboard.formats.problems import DataError, Problem, quoted, refusal

from .document import Document, FieldPath

_NULLS = {"", "~", "null", "Null", "NULL"}
_TOO_DEEP = f"nested deeper than the limit of {limits.NESTING}"


def parse_yaml(text: str, path: Path, problems: list[Problem]) -> Document:
    """Repeated and stray keys go to `problems`; what cannot be parsed raises DataError."""
    reader = _Reader(Document(path, None, untyped=True), text, problems)
    try:
        return reader.read()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        # The parser looks ahead, and may meet its own, higher limit first.
        if "depth" in str(error.problem):
            raise refusal(path, _TOO_DEEP, "flatten it", line) from None
        remedy = "use plain spaces (no tabs or no-break spaces), and put quotes around text with `: ` in it"
        raise refusal(path, f"not valid YAML: {error.problem}", remedy, line) from None
    except (yaml.YAMLError, UnicodeError) as error:
        line = text.encode()[: getattr(error, "position", 0)].count(b"\n") + 1
        raise refusal(path, "not valid YAML: it holds a control character", "remove it", line) from None


class _Reader:
    def __init__(self, document: Document, text: str, problems: list[Problem]) -> None:
        self.document = document
        self.problems = problems
        self.next_event: Any = yaml.CBaseLoader(text).get_event
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.values = 0
        self.characters = 0

    def read(self) -> Document:
        self.next_event()
        while isinstance(start := self.next_event(), yaml.DocumentStartEvent):
            value = self.value(self.next_event(), ())
            self.next_event()
            if value is not None and self.document.data is not None:
                raise self.refuse(start, "the file holds several YAML documents", "remove the `---` line")
            self.document.data = self.document.data if value is None else value
        return self.document

    def value(self, event: Any, at: FieldPath) -> Any:
        values, characters = self.values, self.characters
        self.values += 1
        kind = type(event)
        result: Any
        if kind is yaml.ScalarEvent:
            self.characters += len(event.value)
            result = None if event.implicit[0] and event.value in _NULLS else event.value
        elif kind is yaml.AliasEvent:
            result = self.alias(event)
        elif len(at) >= limits.NESTING:
            raise self.refuse(event, _TOO_DEEP, "flatten it")
        else:
            result = self.mapping(at, event) if kind is yaml.MappingStartEvent else self.sequence(at)
        if self.values > limits.YAML_VALUES or self.characters > limits.YAML_TEXT:
            cause = f"past the limit of {limits.YAML_VALUES:,} values or {limits.YAML_TEXT // limits.MIB} MiB"
            raise self.refuse(event, f"{cause}, with aliases expanded", "shorten it, or use fewer aliases")
        if event.anchor and kind is not yaml.AliasEvent:
            self.anchors[event.anchor] = (result, self.values - values, self.characters - characters)
        return result

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self.refuse(
                event, f"unknown alias {quoted(event.anchor)}", "quote text that starts with `*`"
            )
        result, values, characters = self.anchors[event.anchor]
        self.values += values
        self.characters += characters
        return result

    def sequence(self, at: FieldPath) -> list[Any]:
        items: list[Any] = []
        event: Any
        while type(event := self.next_event()) is not yaml.SequenceEndEvent:
            here = (*at, len(items))
            self.document.lines[here] = event.start_mark.line + 1
            items.append(self.value(event, here))
        return items

    def mapping(self, at: FieldPath, start: Any) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        lines = self.document.lines
        event: Any
        while type(event := self.next_event()) is not yaml.MappingEndEvent:
            kind = type(event)
            if kind is not yaml.ScalarEvent:
                raise self.refuse(
                    event, "a key is not plain text", "put quotes around text that holds braces"
                )
            here = (*at, event.value)
            first = lines.get(here) if event.value in fields else None
            lines[here] = event.start_mark.line + 1
            if first:
                cause = f"repeated key, first given on line {first}"
                self.problems.append(self.document.problem(here, cause, "keep one of them"))
            given = self.next_event()
            # In `{description: slow, then wrong}`, the text after the comma is a key of its own.
            if start.flow_style and type(given) is yaml.ScalarEvent and not (given.value or given.style):
                remedy = "put quotes around text that holds a comma, or leave the field out"
                self.problems.append(self.document.problem(here, "it has no value", remedy))
            fields[event.value] = self.value(given, here)
        merged = fields.pop("<<", None) or []
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise self.refuse(
                    event, "`<<` merges something that is not a mapping", "give it an alias of one"
                )
            fields = defaults | fields
        return fields

    def refuse(self, event: Any, cause: str, remedy: str) -> DataError:
        return refusal(self.document.path, cause, remedy, event.start_mark.line + 1)
