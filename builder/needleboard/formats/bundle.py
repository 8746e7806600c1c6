"""`submissions/<id>/`: what a vendor submits. It never holds a score or a verdict."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate, chain, pairwise
from typing import Annotated, Literal, get_args, get_type_hints

import pydantic.dataclasses
from pydantic import Field, StringConstraints, TypeAdapter
from pydantic.fields import FieldInfo

from . import limits
from .encrypted import Manifest
from .fields import (
    SHOWN,
    UNLESS_DENIED,
    Amount,
    Count,
    Date,
    Format,
    Id,
    InnerPath,
    Label,
    Line,
    Model,
    Name,
    Ordinal,
    Text,
    Url,
)

Status = Literal["ok", "error", "timeout"]
Note = Annotated[Text, StringConstraints(max_length=4000)]
# Marks a detail of a finding that a judge reads when grading the whole run. Editing it lapses that grade.
JUDGED = object()


class Submission(Model):
    """`submission.yaml`: one tool configuration on one track."""

    format: Format = Field(description="The version of the file formats.")
    tool: Annotated[Name, *SHOWN] = Field(
        description="The tool's name, spelled the same in all of its entries."
    )
    organization: Annotated[Name, *SHOWN] = Field(
        description="Who makes the tool, or is responsible for the entry."
    )
    track: Id = Field(description="The track's id.")
    date: Date | None = Field(description="When the tool was run, as YYYY-MM-DD. Null only in an import.")
    conditions: dict[Id, Label] = Field({}, description="A value for each condition that the track declares.")
    edition: Ordinal = Field(1, description="The edition of the cases that it ran on.")
    version: Annotated[Label, *SHOWN] | None = Field(None, description="The tool's version.")
    model: Annotated[Label, *SHOWN] | None = Field(None, description="The language model behind it, if any.")
    effort: Annotated[Label, *SHOWN] | None = Field(
        None, description="The model's reasoning setting, such as `high`."
    )
    knowledge_cutoff: Date | None = Field(
        None, description="The last day of the model's training data. For a month, give its last day."
    )
    open_weights: bool | None = Field(None, description="Whether anyone can download and run the model.")
    url: Url | None = Field(None, description="The tool's home page.")
    kind: Literal["tool", "human"] = Field(
        "tool",
        description="`human` marks the results of people. It takes effect only if the maintainers or an "
        "imported benchmark supplied them.",
    )
    network: bool | Literal["model"] | None = Field(
        None, description="Whether the tool could reach the network. `model`: only its model's endpoint."
    )
    extracted_with: Label | None = Field(
        None, description="The model that split the tool's prose into findings, if one did."
    )
    truth_access: bool | None = Field(
        None,
        description="Whether the tool's makers or tuners could see held truth. If so, it has no held rank.",
    )
    mean_cost_usd: Amount | None = Field(
        None,
        description="The mean cost of a run. It is used for every row that states no cost, including "
        "encrypted rows.",
    )
    notes: Note | None = Field(None, description="Settings, and anything else needed to repeat the run.")
    withdrawn: Annotated[Note | None, UNLESS_DENIED] = Field(
        None, description="Why it was withdrawn. It stays listed, without a rank."
    )


# Not a `Model`: a benchmark can hold millions, and a dataclass with slots takes a seventh of the memory.
@pydantic.dataclasses.dataclass(slots=True, config=pydantic.ConfigDict(extra="forbid"))
class Finding:
    """One reported bug."""

    description: Text = Field(description="What is wrong.")
    file: Annotated[str, StringConstraints(min_length=1, max_length=1000)] | None = Field(
        default=None, description="The file's path, preferably relative to the code's root."
    )
    line: Line | None = Field(default=None, description="The first line, counted from 1.")
    end_line: Line | None = Field(default=None, description="The last line. Default: `line`.")
    suggested_fix: Annotated[Annotated[str, StringConstraints(max_length=50_000)] | None, JUDGED] = Field(
        default=None, description="A fix, as code or in words."
    )
    severity: Annotated[str, StringConstraints(min_length=1, max_length=40)] | None = Field(
        default=None, description="The tool's own word for how bad it is. It is shown, and changes no score."
    )


# Readers, digests and tables go through these, so a new field of `Finding` needs no other Python.
FINDING_FIELDS: dict[str, FieldInfo] = Finding.__pydantic_fields__  # type: ignore[attr-defined]
# Such as `str` for `str | None`.
FINDING_TYPES = {name: (*get_args(hint), hint)[0] for name, hint in get_type_hints(Finding).items()}
TEXT_FIELDS = tuple(name for name, kind in FINDING_TYPES.items() if kind is str)
# The fields beside the words and the place, which alone make two findings the same.
DETAILS = tuple(name for name in FINDING_FIELDS if name not in ("description", "file", "line", "end_line"))
_JUDGED_DETAILS = tuple(name for name in DETAILS if JUDGED in FINDING_FIELDS[name].metadata)


def judged_details(finding: Finding) -> dict[str, str]:
    """The details marked `JUDGED` that a finding states, as text by name."""
    values = {name: getattr(finding, name) for name in _JUDGED_DETAILS}
    return {name: str(value) for name, value in values.items() if value not in (None, "")}


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """The findings that a track's cap counts: one of each with the same place and text."""
    return list({(one.file, one.line, one.end_line, one.description): one for one in findings}.values())


class Row(Model):
    """One line of `results.jsonl`: one run on one case."""

    case: str = Field(description="The case's id.")
    trial: Ordinal = Field(1, description="The number of an independent repeat.")
    attempt: Ordinal = Field(1, description="The number of a retry after feedback, within the trial.")
    status: Status = Field("ok", description="A run that failed or timed out is a miss.")
    cost_usd: Amount | None = Field(None, description="What the run cost. Omit it if unknown.")
    seconds: Amount | None = Field(None, description="How long the run took. Omit it if unknown.")
    input_tokens: Count | None = Field(None, description="Tokens sent to its model, cached ones included.")
    output_tokens: Count | None = Field(None, description="Tokens that its model wrote.")
    findings: list[Finding] = Field(
        default_factory=list, max_length=limits.FINDINGS_PER_ROW, description="What the tool reported."
    )
    patch: InnerPath | None = Field(
        None, description="On a fix track, a unified diff in the bundle, such as `patches/c1.diff`."
    )
    log: InnerPath | None = Field(
        None, description="The run's log or trajectory, as a text file in the bundle, such as `logs/c1.txt`."
    )

    @property
    def files(self) -> list[str]:
        """The bundle's files that it names."""
        return [path for path in (self.patch, self.log) if path]

    def numbered(self, name: str) -> str:
        """A name, followed by the trial and attempt where they are not the first."""
        numbers = (("trial", self.trial), ("attempt", self.attempt))
        return " ".join([name, *(f"{word} {number}" for word, number in numbers if number > 1)])


@dataclass(frozen=True, slots=True)
class PackedRows:
    """Rows that have been checked, kept as their JSON until a case's are needed.

    As objects they take four times the memory, and are slow to pass between processes.
    """

    # A JSON list for each case, and where it starts and ends.
    text: bytes
    spans: dict[str, tuple[int, int]]
    count: int
    trials: int
    attempts: int

    @classmethod
    def of(cls, rows: Sequence[Row], lines: Iterable[str] | None = None) -> "PackedRows":
        """Pack the rows. `lines` are the rows as JSON, where that is at hand."""
        by_case: dict[str, list[str]] = {}
        for row, line in zip(rows, lines or map(_as_json, rows), strict=True):
            by_case.setdefault(row.case, []).append(line)
        parts = [f"[{','.join(of_case)}]".encode() for of_case in by_case.values()]
        spans = pairwise(accumulate(map(len, parts), initial=0))
        trials = max((row.trial for row in rows), default=1)
        attempts = max((row.attempt for row in rows), default=1)
        return cls(b"".join(parts), dict(zip(by_case, spans, strict=True)), len(rows), trials, attempts)

    def on(self, case: str) -> list[Row]:
        return _row_parser()(self.text[slice(*self.spans[case])]) if case in self.spans else []

    def joined(self, other: "PackedRows") -> "PackedRows":
        """These rows, followed by the rows of further cases."""
        shift = len(self.text)
        return PackedRows(
            self.text + other.text,
            self.spans | {case: (start + shift, end + shift) for case, (start, end) in other.spans.items()},
            self.count + other.count,
            max(self.trials, other.trials),
            max(self.attempts, other.attempts),
        )

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(map(self.on, self.spans))

    def __len__(self) -> int:
        return self.count


def _as_json(row: Row) -> str:
    return row.model_dump_json(exclude_defaults=True)


@cache
def _row_parser() -> Callable[[bytes], list[Row]]:
    return TypeAdapter(list[Row]).validator.validate_json


@dataclass(frozen=True, slots=True)
class Bundle:
    """A submission's folder, in memory."""

    id: str
    submission: Submission
    # The rows are packed where all of a benchmark's bundles are loaded.
    rows: list[Row] | PackedRows
    # Each patch, by the path that the rows name.
    patches: dict[str, bytes] = field(default_factory=dict)
    # The manifest of its encrypted part. `rows` includes that part's rows only where there is a key.
    manifest: Manifest | None = None
    # Whether anyone could read its rows on held cases, now or before they were encrypted.
    was_public: bool = False
    # Each log, by the path that the rows name.
    logs: dict[str, bytes] = field(default_factory=dict)

    @property
    def files(self) -> dict[str, bytes]:
        """Its patches and logs."""
        return self.patches | self.logs

    @property
    def packed(self) -> PackedRows:
        return self.rows if isinstance(self.rows, PackedRows) else PackedRows.of(self.rows)

    def rows_on(self, cases: Container[str]) -> list[Row]:
        if isinstance(self.rows, list):
            return [row for row in self.rows if row.case in cases]
        return [row for case in self.rows.spans if case in cases for row in self.rows.on(case)]

    def add(self, row: Row) -> None:
        assert isinstance(self.rows, list), "packed rows cannot be added to"
        self.rows.append(row)

    def with_rows(self, rows: list[Row]) -> "Bundle":
        """A copy of the bundle with only these rows, and the files that they name."""
        patches = {row.patch: self.patches[row.patch] for row in rows if row.patch in self.patches}
        logs = {row.log: self.logs[row.log] for row in rows if row.log in self.logs}
        return replace(self, rows=rows, patches=patches, logs=logs)
