"""A parsed file, or one line of one, that can say where each of its fields is."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from needleboard.formats.problems import Problem

FieldPath = tuple[str | int, ...]


@dataclass(slots=True)
class Document:
    path: Path
    data: Any
    line: int = 1
    lines: dict[FieldPath, int] = field(default_factory=dict)
    # YAML scalars are kept as text, and take their type from the field that they fill.
    untyped: bool = False
    # The text that was parsed, if the document is a line of JSON Lines.
    text: str = ""
    # Whether `data` has been corrected since it was read.
    respelled: bool = False

    def problem(
        self, at: FieldPath, cause: str, remedy: str, severity: Literal["error", "warning"] = "error"
    ) -> Problem:
        nearest = next((at[:depth] for depth in range(len(at), 0, -1) if at[:depth] in self.lines), ())
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:60]}" for part in at)
        line = self.lines.get(nearest, self.line)
        return Problem(self.path, cause, remedy, line, name.removeprefix(".") or None, severity)

    def get(self, *at: str | int) -> Any:
        """The raw value of a field, or None."""
        value = self.data
        for part in at:
            try:
                value = value[part]
            except (KeyError, IndexError, TypeError):
                return None
        return value
