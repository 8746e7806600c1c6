"""`truth/<case>.yaml`: a case's bugs and the checks of a fix."""

from typing import Annotated, Literal, Self

from pydantic import AliasChoices, ConfigDict, Field, model_validator

from . import limits
from .fields import UNLESS_DENIED, Amount, Date, Id, InnerPath, Label, Line, Model, Name, Text, Url, invalid


class Location(Model):
    """A place in the code that the tool was given."""

    file: Text = Field(description="The path from the code's root.")
    line: Line | None = Field(None, description="The first line. Omit it if only the file is known.")
    end_line: Line | None = Field(None, description="The last line. Default: `line`.")
    track: Id | None = Field(None, description="The one track on which this location holds. Default: all.")

    @model_validator(mode="after")
    def _lines_in_order(self) -> Self:
        if self.end_line and (not self.line or self.end_line < self.line):
            raise invalid("`end_line` needs a `line` at or before it", "give the first line as `line`")
        return self


class Excerpt(Model):
    """A little code for a case page, where the case has no `source`."""

    file: Text = Field(description="The file that it is from.")
    line: Line = Field(1, description="The number of its first line.")
    code: str = Field(max_length=20_000, description="The code.")


SEVERITIES = ["critical", "high", "medium", "low"]
Confidence = Literal["low", "medium", "high"]


class ModelLabel(Model):
    """What one model made of a mined bug."""

    model: Name = Field(description="The model's name.")
    is_bug: bool = Field(description="Whether the fix corrects wrong behaviour.")
    description: Text = Field(description="What goes wrong, and when.")
    category: Label = Field(description="The kind of bug.")
    severity: Label = Field(description="How much it matters.")
    report: Text | None = Field(None, description="The bug as a user would report it, without its fix.")


class Mined(Model):
    """What `mine` read from the history about a bug's fix."""

    fix_commit: Label = Field(description="The commit that fixed the bug.")
    fingerprint: Label = Field(description="A digest of the changed code, the same in a backport.")
    added: int = Field(ge=0, description="How many lines the human fix adds.")
    removed: int = Field(ge=0, description="How many lines the human fix removes.")
    introduced_by: Label | None = Field(None, description="The commit that blame gives for the bug's lines.")
    confidence: Confidence | None = Field(None, description="How sure it is that this commit made the bug.")
    snapshot: Label | None = Field(
        None, description="The commit of the snapshot in which the bug was placed."
    )
    tests: list[Text] = Field([], description="The tests that the fix added or changed, by name or file.")
    message: Text | None = Field(None, description="The start of the fix's commit message.")
    named: bool = Field(False, description="Whether a maintainer named the commit, with `mine --commit`.")
    labels: list[ModelLabel] = Field([], description="What models made of the fix, in `mine` or `accept`.")


class Bug(Model):
    """One known bug. Facets that the benchmark declares are further fields."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Label] = Field(init=False)

    id: Id = Field(description="Unique within the case.")
    description: Text | None = Field(None, description="What goes wrong, and when.")
    issue: Text | None = Field(
        None, description="A user's report of the bug, for use in prompts. A model may have written it."
    )
    locations: list[Location] = Field([], description="The buggy lines.")
    counts: bool = Field(
        True,
        description="Set it to false for a known bug that this case does not score. Reporting that bug "
        "neither helps nor hurts.",
    )
    find_only: bool = Field(
        False, description="True for a bug that fix tracks do not score, as nobody was asked to fix it."
    )
    category: Label | None = Field(None, description="The kind of bug, such as `off-by-one`.")
    severity: Label | None = Field(None, description="How much it matters, such as `high`.")
    excerpt: Excerpt | None = Field(None, description="Code to show on the case page.")
    fix: Text | None = Field(None, description="The human fix, as a unified diff.")
    fix_url: Url | None = Field(None, description="Where the human fix can be seen.")
    fixed_on: Date | None = Field(
        None,
        description="The day on which its fix became public.",
        # Stored benchmarks call it `fix_date`, and so does the text that a seal is the digest of.
        validation_alias=AliasChoices("fixed_on", "fix_date"),
        serialization_alias="fix_date",
    )
    origin: Text | None = Field(None, description="Where the bug came from, or who labelled it.")
    mined: Mined | None = Field(None, description="Its history, where `mine` drafted it.")

    def locations_on(self, track: str) -> list[Location]:
        return [location for location in self.locations if location.track in (None, track)]

    def facet(self, name: str) -> str | None:
        built_in = {"category": self.category, "severity": self.severity}
        return built_in[name] if name in built_in else self.__pydantic_extra__.get(name)


# Some of one case's bugs.
BugIds = frozenset[str]


class Check(Model):
    """The tests that must be reported as passed."""

    command: Text | None = Field(
        None,
        description="A shell command, run in the root of the patched code. "
        "It must exit with 0, unless a target test failed in it. "
        "Default: the `test_command` of the case's environment.",
    )
    tests: list[Text] = Field(min_length=1, description="The names of the tests that must pass.")
    own_tests: bool = Field(
        False,
        description="Run the code's own tests, without `files` and `inline`. Use this if the new tests "
        "cannot be loaded until the bug is fixed.",
    )


class Checks(Model):
    """How a patch for the case is verified."""

    run: list[InnerPath] = Field([], description="The test files that `{files}` and `{folders}` stand for.")
    target: Check = Field(description="Passes only when the bug is gone.")
    preservation: Check = Field(description="Passes while nearby behaviour still works.")
    files: dict[InnerPath, str] = Field(
        {}, description="Tests and their configuration, written over the code."
    )
    inline: dict[InnerPath, str] = Field(
        {}, description="For each Rust source file, a `#[cfg(test)]` module that replaces the file's own."
    )
    protect: list[Text] = Field(
        [], description="Globs of further files that are put back as they were before the patch."
    )
    seconds: Amount = Field(300, description="The time limit of each command.")
    demands: list[Text] | None = Field(
        None,
        description="Phrases and names that the tests expect, but that only the human fix introduces. "
        "Default: `verify` looks for them.",
    )

    @property
    def both(self) -> dict[str, Check]:
        return {"target": self.target, "preservation": self.preservation}


class Truth(Model):
    """What is known about one case."""

    bugs: list[Bug] = Field(max_length=limits.BUGS_PER_CASE, description="Empty for a clean control case.")
    checks: Checks | None = Field(None, description="How `verify` tests a patch.")
    disputed: Annotated[Text | None, UNLESS_DENIED] = Field(
        None, description="Why the case is disputed. It still counts."
    )
    excluded: Annotated[Text | None, UNLESS_DENIED] = Field(
        None, description="Why the case no longer counts for anyone."
    )
    salt: Name | None = Field(
        None, description="The secret that keeps a held case's digest from being guessed."
    )

    @property
    def counting_bugs(self) -> list[Bug]:
        return [bug for bug in self.bugs if bug.counts]
