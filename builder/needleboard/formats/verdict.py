"""`verdicts/<case>.jsonl`: one judge's answer to one question, a line each."""

import datetime
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import Field, StringConstraints, model_validator

from .fields import Id, Model, Name, Ordinal, invalid

Key = Annotated[str, StringConstraints(pattern=r"^v[0-9]+:[0-9a-f]{24}$")]
Timestamp = Annotated[str, StringConstraints(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$")]
JudgeKind = Literal["person", "test", "import", "model"]
TriageLabel = Literal["new-bug", "false", "low-value", "repeat"]
Stage = Literal["reached", "triggered", "recognised", "diagnosed"]
STAGES: tuple[str, ...] = get_args(Stage)
OutcomeCheck = Literal[
    "found", "fixed", "applies", "target", "preservation", "genuine", "contaminated", Stage
]
Scale = Literal["detection", "quality", "patch"]
PATCH_GRADES = ("adds a new bug", "incomplete", "clean")
TOP_GRADE: dict[Scale, int] = {"detection": 3, "quality": 4, "patch": len(PATCH_GRADES) - 1}


def now() -> str:
    """A timestamp for a new verdict."""
    return datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class Judge(NamedTuple):
    """Who answers, and for a model, the version of the prompt."""

    name: str
    kind: JudgeKind = "person"
    prompt: str | None = None

    def signs(self, **fields: Any) -> dict[str, Any]:
        """The fields of a verdict that this judge gives."""
        return {"judge": self.name, "kind": self.kind, "prompt": self.prompt, **fields}


class Judged(Model):
    """What every verdict records."""

    judge: Name = Field(description="The person, model, test run or imported source.")
    kind: JudgeKind = Field(
        description="People outrank tests, tests outrank imports, and imports outrank models. Judges of "
        "one kind vote."
    )
    reason: str | None = Field(None, description="Why.")
    prompt: Name | None = Field(None, description="The version of the prompt that a model answered.")
    at: Timestamp | None = Field(
        None, description="When, in UTC. A judge's later answer replaces the earlier."
    )


def finding_name(key: str, submission: str | None) -> str:
    """A finding's key, with the entry's id added if the finding was judged for that entry alone."""
    return f"{key} {submission}" if submission else key


class AboutFinding(Judged):
    """A verdict on a finding. It holds for every entry that sent it, unless it names one."""

    question: str
    finding: Key = Field(description="The digest of the finding's path, lines and text.")
    submission: Id | None = Field(
        None, description="If the finding named its own tool, that entry. The verdict then holds only for it."
    )


class Match(AboutFinding):
    """Which of these bugs does this finding describe?"""

    question: Literal["match"] = Field(description="The kind of question.")
    bugs: dict[str, Key] = Field(description="The bugs asked about: id to digest of text and location.")
    answer: list[str] | None = Field(description="The ids that it describes. Null: the judge failed.")
    sample: Name | None = Field(None, description="The seed of the random audit that the pair was drawn in.")

    @model_validator(mode="after")
    def _answers_what_was_asked(self) -> Self:
        if self.answer and not self.bugs.keys() >= set(self.answer):
            raise invalid("the answer names a bug that was not asked about", "answer with ids from `bugs`")
        return self


class Triage(AboutFinding):
    """What is this finding, which matches no known bug?"""

    question: Literal["triage"] = Field(description="The kind of question.")
    answer: TriageLabel | None = Field(description="Its class. Null: the judge failed.")
    repeats: list[Key] = Field(
        default_factory=list, description="For `repeat`: the finding repeats one of these."
    )
    sample: Name | None = Field(None, description="The seed of the random sample that it was drawn in.")


class AboutRun(Judged):
    """A verdict on a run. It holds for every run that fits all of the keys that it states."""

    submission: Id | None = Field(None, description="The entry. Omit it to judge a patch whoever sent it.")
    trial: Ordinal = Field(1, description="The entry's trial.")
    attempt: Ordinal = Field(1, description="The entry's attempt.")
    work: Key | None = Field(None, description="The digest of the run's patch or, without one, its findings.")
    basis: Key | None = Field(None, description="The digest of the code and tests that it was checked on.")
    bug: Key | None = Field(None, description="The digest of the bug. Omit it to speak of the whole case.")

    @model_validator(mode="after")
    def _names_a_run(self) -> Self:
        if not (self.submission or self.work):
            raise invalid("it names no run", "give `submission` or `work`")
        return self


class Outcome(AboutRun):
    """Did this run find or fix this bug, or pass this check?"""

    question: Literal["outcome"] = Field(description="The kind of question.")
    check: OutcomeCheck = Field(
        description="What is asked. A run that is `contaminated`, or whose patch is not `genuine`, is a miss."
    )
    answer: bool | None = Field(description="Null: uncertain, or the environment was broken.")


class Grade(AboutRun):
    """How good is this run?"""

    question: Literal["grade"] = Field(description="The kind of question.")
    scale: Scale = Field(
        description="`detection` of a bug: 0 missed, 1 right file, 2 found, 3 with a correct fix. "
        "`quality` of a review: 0 to 4. `patch`: 0 adds a new bug, 1 incomplete, 2 clean."
    )
    answer: int | None = Field(ge=0, le=4, description="The grade. Null: the judge failed.")

    @model_validator(mode="after")
    def _on_the_scale(self) -> Self:
        if (self.answer or 0) > TOP_GRADE[self.scale]:
            raise invalid(f"{self.answer} is off the {self.scale} scale", f"use 0 to {TOP_GRADE[self.scale]}")
        return self


class Reproduction(Judged):
    """What do the case's checks say of its own buggy or fixed code?"""

    question: Literal["reproduction"] = Field(description="The kind of question.")
    version: Literal["buggy", "fixed"] = Field(description="Without or with the human fix.")
    repeat: Ordinal = Field(1, description="The number of the repeated run.")
    basis: Key | None = Field(None, description="The digest of the code and tests that were run.")
    target: bool | None = Field(description="Whether the target check passed. Null: uncertain.")
    preservation: bool | None = Field(description="Whether the preservation check passed. Null: uncertain.")


Verdict = Annotated[Match | Triage | Outcome | Grade | Reproduction, Field(discriminator="question")]
