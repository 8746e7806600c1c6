"""What a tool's output holds, whatever its format."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from needleboard.formats.bundle import Finding, Status
from needleboard.formats.paths import clean_path
from needleboard.formats.problems import DataError, Problem, quoted
from needleboard.formats.text import without_colours

# What a run used, by the name that it has here and in a row.
USAGE = ("cost_usd", "seconds", "input_tokens", "output_tokens")
STILL_UNREAD = "it is not read yet"
UNDESCRIBED = "it has no description"

_LINES = re.compile(r"(?:L|lines? ?)?(\d{1,9})(?:\.0+)?(?: ?(?:[-–]|\.\.|to) ?L?(\d{1,9}))?", re.IGNORECASE)
# A line number with a thousands mark, as a spreadsheet shows 1,041. With three digits before the mark it
# could be two lines, so that is not matched.
_GROUPED = re.compile(r"[1-9]\d?[,.'\s]\d{3}")
_PATH_WITH_LINES = re.compile(
    r"(.+?)(?:: ?|#(?=L)|,? \(?[Ll]ines? )(L?\d+(?: ?[-–] ?L?\d+)?)(?::\d+(?:-\d+)?)?\)?"
)
# How flake8, ruff and Pylint say in any format that they could not read a file.
_FILE_NOT_READ = re.compile(
    r"\[?E902[\]:]? (?:\w+Error: .*|.* \(os error \d+\))|(?:\w+Error: .*|.* \(os error \d+\)) \[E902\]"
    r"|F0\d{3}: .* \((?:fatal|astroid-error|(?:config-)?parse-error)\)|\[F0\d{3}\([a-z-]+\).*|.* \[F0001\]"
)
_RULE = re.compile(r"[\w./@:-]{1,120}")


@dataclass(frozen=True, slots=True)
class Place:
    """Where in a file something was read."""

    file: Path
    line: int | None = None
    field: str = ""

    def within(self, part: str | int) -> "Place":
        step = f"[{part}]" if isinstance(part, int) else f".{part[:60]}"
        return Place(self.file, self.line, (self.field + step).removeprefix("."))

    def problem(self, cause: str, remedy: str, severity: Literal["error", "warning"] = "error") -> Problem:
        return Problem(self.file, cause, remedy, self.line, self.field or None, severity)

    def refuse(self, cause: str, remedy: str) -> DataError:
        return DataError(self.problem(cause, remedy))

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else str(self.file)


@dataclass(frozen=True, slots=True)
class Unread:
    """An answer that no reader accounts for. A model can still split it into findings."""

    problem: Problem
    text: str


@dataclass(slots=True)
class ToolOutput:
    """One run's output on one case."""

    findings: list[Finding] = field(default_factory=list)
    status: Status = "ok"
    cost_usd: float | None = None
    # Warnings about everything that was left out, in whole or in part.
    skipped: list[Problem] = field(default_factory=list)
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    # The run's log or trajectory, as the tool wrote it.
    log: str = ""
    # A unified diff, or the path of one.
    patch: str | None = None
    # Who wrote the findings, where they are review comments.
    authors: set[str] = field(default_factory=set)
    # GitHub's records, which are read together once the run has them all.
    comments: list[tuple[Place, dict[str, Any]]] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    # Whether something other than its prose shows that the tool came to its end.
    finished: bool = False
    # Why it failed.
    failure: str = ""

    @property
    def prose(self) -> str:
        return "\n\n".join(unread.text for unread in self.unread).strip()

    @property
    def is_unread(self) -> bool:
        """Whether part of its answer is still unread. Such a run is neither clean nor a miss."""
        return bool(self.unread) and self.status == "ok"

    @property
    def reported(self) -> int:
        """How many findings it has, counting the comments that are yet to be read."""
        return len(self.findings) + len(self.comments)

    def skip(self, at: Place, cause: str, outcome: str = "skipped") -> None:
        self.skipped.append(at.problem(cause, outcome, "warning"))

    def fail(self, at: Place, cause: str, status: Status = "error") -> None:
        self.status, self.failure = status, self.failure or cause
        self.skip(at, cause, f"the run is recorded as `{status}`")

    def leave_unread(self, at: Place, cause: str, text: str) -> None:
        self.unread.append(Unread(at.problem(cause, STILL_UNREAD), text))

    def add_diagnostic(self, at: Place, *fields: Any, **named: Any) -> None:
        """Add an analyser's finding, or fail the run if it only says that a file could not be read."""
        known = len(self.findings)
        self.add(at, *fields, **named)
        if len(self.findings) > known and _FILE_NOT_READ.fullmatch(self.findings[-1].description):
            self.fail(at, f"the tool stopped: {quoted(self.findings.pop().description)}")

    def add(
        self,
        at: Place,
        description: str,
        file: str | None = None,
        line: object = None,
        end_line: object = None,
        *,
        rule: object = None,
        severity: object = None,
        **details: object,
    ) -> None:
        """Keep a finding, with as much of its place as makes sense. `details` are its other fields."""
        if not (description := description.replace("\r\n", "\n").strip()):
            self.skip(at, UNDESCRIBED)
            return
        if isinstance(rule, str) and _RULE.fullmatch(rule) and rule not in description:
            description += f" [{rule}]"
        if file and len(file) <= 1000 and (joined := _PATH_WITH_LINES.fullmatch(file.strip())):
            file, line = joined[1], line or joined[2]
        first, last = self._span(at, line, end_line)
        fields: dict[str, Any] = {
            "description": description,
            "file": clean_path(file or "") or None,
            "line": first,
            "end_line": last,
            "severity": (one_line(str(severity)) or None) if type(severity) in (str, int) else None,
        }
        for name, value in details.items():
            fields[name] = (value.replace("\r\n", "\n") or None) if isinstance(value, str) else value
        try:
            self.findings.append(Finding(**fields))
        except ValidationError as error:
            wrong = {str(detail["loc"][0]) for detail in error.errors()}
            if "description" in wrong:
                self.skip(at, "its description is not text")
                return
            fault = "too long" if error.errors()[0]["type"] == "string_too_long" else "not valid"
            self.skip(at, f"its {' and '.join(sorted(wrong))} is {fault}", "the rest of the finding is kept")
            self.findings.append(Finding(**{name: fields[name] for name in fields.keys() - wrong}))

    def _span(self, at: Place, line: object, end_line: object) -> tuple[int | None, int | None]:
        first, last = _numbers(line)
        if first is None:
            if given := [value for value in (line, end_line) if value is not None]:
                self.skip(at, f"{quoted(given[0])} is not a first line", "the finding is kept without a line")
            return None, None
        if end_line is not None:
            last = _numbers(end_line)[0] or 0
        if last is not None and last < first:
            self.skip(at, "its last line is not a line after its first", "only the first line is kept")
        return first, last if last and last > first else None

    def absorb(self, other: "ToolOutput") -> None:
        """Add another part of the same run."""
        self.findings += other.findings
        self.skipped += other.skipped
        self.authors |= other.authors
        self.comments += other.comments
        self.unread += other.unread
        self.finished |= other.finished
        self.patch = self.patch or other.patch
        if self.status == "ok":
            self.status, self.failure = other.status, other.failure
        self.log = "\n".join(filter(None, (self.log, other.log)))
        for name in USAGE:
            if (amount := getattr(other, name)) is not None:
                setattr(self, name, (getattr(self, name) or 0) + amount)

    def leave_checkout(self, checkout: Path) -> None:
        """Make paths relative, in the text too, so that a finding is the same wherever the tool ran."""
        roots = {clean_path(str(path)).rstrip("/") + "/" for path in (checkout, checkout.resolve())} - {"/"}
        for root in sorted(roots, key=len, reverse=True):
            for finding in self.findings:
                finding.file = finding.file and finding.file.removeprefix(root)
            if Path(root).is_absolute():
                self.unread = [replace(one, text=one.text.replace(root, "")) for one in self.unread]
                for finding in self.findings:
                    finding.description = finding.description.replace(root, "").strip() or root


def one_line(text: str) -> str:
    """A name, without colours, control characters or line breaks."""
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", without_colours(text)).split())


def _numbers(value: object) -> tuple[int | None, int | None]:
    """The first and last line of `41`, `L41-L45` or `[41, 42, 43]`."""
    if isinstance(value, list) and value:
        value = f"{value[0]}-{value[-1]}"
    if type(value) is int and 0 < value < 10**9:
        return value, None
    text = str(value).strip()
    if _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text)
    if not (found := _LINES.fullmatch(text)) or not int(found[1]):
        return None, None
    return int(found[1]), int(found[2]) if found[2] else None
