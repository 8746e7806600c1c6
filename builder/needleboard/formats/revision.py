"""`revisions/<number>.json`: a numbered state of the truth and the rules, with the boards as they stood."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field

from .benchmark import Limits, Track
from .fields import Date, Format, Id, Label, Model, Name, Text
from .metrics import RankBy
from .truth import Truth
from .verdict import Key

# Why an entry takes no rank although it is settled.
Bar = Literal["saw the truth", "entered late"]
ChangeKind = Literal[
    "bug-added",
    "bug-removed",
    "bug-reworded",
    "bug-moved",
    "bug-relabelled",
    "case-added",
    "case-retired",
    "case-reassigned",
    "case-excluded",
    "case-restored",
    "case-disputed",
    "dispute-closed",
    "checks-changed",
    "task-changed",
    "rules-changed",
    "rules-kept",
    "edition-opened",
]


class CaseState(Model):
    """What scoring used of one case."""

    tracks: list[Id] = Field(description="The tracks that it was in.")
    edition: int = Field(description="The first edition that it was in.")
    truth: Truth = Field(description="Its bugs and status, without checks, fixes, excerpts or salt.")
    basis: Key | None = Field(None, description="The digest of its code and tests.")


class Prompts(Model):
    """What a track tells its tools."""

    prompt: Text | None = Field(None, description="The track's `prompt`.")
    condition_prompts: dict[Id, dict[Label, Text]] = Field({}, description="Its `condition_prompts`.")

    @classmethod
    def of(cls, track: Track) -> Self:
        return cls(prompt=track.prompt, condition_prompts=track.condition_prompts)


class KeptRules(Model):
    """The rules that an edition keeps, because its entries ran before the track's rules changed."""

    track: Id = Field(description="The track's id.")
    edition: int = Field(description="The edition.")
    limits: Limits = Field(description="Its caps on one run.")
    conditions: dict[Id, list[Label]] = Field(description="Its conditions and their values.")
    prompts: Prompts | None = Field(None, description="Its prompts, if they are not the track's.")


def in_edition(tracks: dict[str, Track], kept: list[KeptRules], name: str, edition: int) -> Track:
    """A track, with the limits, conditions and prompts that the entries of one edition are held to."""
    for rules in kept:
        if (rules.track, rules.edition) == (name, edition):
            own = {"limits": rules.limits, "conditions": rules.conditions} | dict(rules.prompts or {})
            return tracks[name].model_copy(update=own)
    return tracks[name]


class Rules(Model):
    """The settings and algorithms that scores depend on."""

    matcher: int = Field(description="The version of the built-in matcher.")
    tracks: dict[Id, Track] = Field(description="The tracks, without what only describes them to readers.")
    kept: list[KeptRules] = Field([], description="The editions that keep earlier rules.")
    tasks: dict[Id, Key] = Field({}, description="By case, the digest of what it tells a tool to do.")
    code: dict[Id, Key] = Field({}, description="By case, the digest of its public `source` and `diff`.")
    has_prompts_and_dates: bool = Field(
        False, description="False if neither the prompts nor the bugs' `fixed_on` were recorded."
    )

    def comparable_with(self, recorded: "Rules") -> "Rules":
        """These rules, less the cases and prompts that the recorded rules have nothing to compare with."""
        cases = {
            "tasks": {case: digest for case, digest in self.tasks.items() if case in recorded.tasks},
            "code": {case: digest for case, digest in self.code.items() if case in recorded.code},
        }
        if recorded.has_prompts_and_dates:
            return self.model_copy(update=cases)
        tracks = {name: track.model_copy(update=dict(Prompts())) for name, track in self.tracks.items()}
        return self.model_copy(update=cases | {"tracks": tracks, "has_prompts_and_dates": False})


class Change(Model):
    """One difference from the revision before."""

    kind: ChangeKind = Field(description="What happened.")
    case: Id | None = Field(None, description="The open case that it happened to.")
    bug: Id | None = Field(None, description="The bug that it happened to.")
    before: str | None = Field(None, description="The old text or value.")
    after: str | None = Field(None, description="The new text or value.")


@dataclass(frozen=True)
class Rate:
    """A share of the targets, findings or cases, with its 95% interval."""

    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)

    value: Annotated[float, Field(description="From 0 to 1.")]
    low: Annotated[float, Field(description="The low end of its 95% interval.")]
    high: Annotated[float, Field(description="The high end of its 95% interval.")]


class FrozenEntry(Model):
    """One line of a board."""

    submission: Id = Field(description="The entry's id.")
    name: str = Field(description="The name that it was shown under.")
    organization: Name = Field(description="Its organization.")
    settled: bool = Field(description="False if it was provisional.")
    withdrawn: bool = Field(False, description="Whether it had been withdrawn.")
    barred: Bar | None = Field(None, description="Why it could take no rank, if so.")
    rank_range: list[int] | None = Field(None, description="Its best and worst rank.")
    successes: float | None = Field(description="Bugs found or cases resolved.")
    possible: float | None = Field(None, description="If it was provisional, the most that it could reach.")
    scores: dict[str, Rate] = Field(description="Its rates, by metric, if it was settled.")
    open_score: Rate | None = Field(None, description="Its figure on open cases, where held ones ranked.")
    cost_per_success: float | None = Field(None, description="US dollars per bug found or case resolved.")
    seconds: float | None = Field(None, description="The mean time of a run.")
    record: dict[str, Any] | None = Field(None, description="All that `scores.json` said of it that day.")

    @property
    def marks(self) -> list[str]:
        """The marks that stood beside its name, as far as they were recorded."""
        record = self.record or {}
        applies = {
            "withdrawn": self.withdrawn,
            "provisional": not (self.settled or self.withdrawn),
            "saw the truth": self.barred == "saw the truth" or record.get("truth_access"),
            "entered late": self.barred == "entered late",
            "was public": record.get("was_public"),
            "may know the fixes": record.get("may_know_fixes"),
            "human": record.get("kind") == "human",
        }
        return [mark for mark, found in applies.items() if found]


class FrozenBoard(Model):
    """A board as the public saw it."""

    id: Id = Field(description="The board's id.")
    title: str = Field(description="Its track, edition and conditions, in words.")
    metric: RankBy = Field(description="What it was ranked by.")
    beta: float | None = Field(None, description="The beta of its `f_beta` figures.")
    basis: Literal["held", "open"] = Field(description="Which cases the figures are from.")
    cases: int = Field(description="How many of those there were.")
    targets: int = Field(description="How many bugs or fixable cases they had.")
    entries: list[FrozenEntry] = Field(description="In the board's order.")

    def score(self, entry: FrozenEntry) -> float | None:
        return entry.scores[self.metric].value if self.metric in entry.scores else None

    @property
    def leaders(self) -> list[str]:
        """The ranked entries with the highest score."""
        ranked = {entry.submission: self.score(entry) or 0 for entry in self.entries if entry.rank_range}
        highest = max(ranked.values(), default=None)
        return [name for name, score in ranked.items() if score == highest]


class Move(Model):
    """One entry, on a board as readers saw it before a revision and on that board after it."""

    board: Id = Field(description="The board's id.")
    submission: Id = Field(description="The entry's id.")
    before: float | None = Field(description="Its old score.")
    after: float | None = Field(description="Its new score.")
    rank_before: list[int] | None = Field(None, description="Its old range of rank.")
    rank_after: list[int] | None = Field(None, description="Its new range of rank.")
    open_before: float | None = Field(None, description="Its old score on open cases, where held ones rank.")
    open_after: float | None = Field(None, description="Its new score on open cases, where held ones rank.")
    was_first: bool = Field(False, description="Whether no ranked entry had a higher score.")
    is_first: bool = Field(False, description="Whether no ranked entry has a higher score.")
    metric_before: RankBy | None = Field(None, description="The old metric, if it or its beta changed.")

    @property
    def is_visible(self) -> bool:
        old = self.before, self.rank_before, self.open_before, self.was_first
        return old != (self.after, self.rank_after, self.open_after, self.is_first)


class Erratum(Model):
    """The published part of a revision."""

    format: Format = Field(description="The version of the file formats.")
    number: int = Field(ge=1, description="Counted from 1.")
    date: Date = Field(description="When it was accepted.")
    reason: Text = Field(description="Why.")
    benchmark: Name | None = Field(None, description="The benchmark's name that day.")
    updates: int | None = Field(
        None,
        ge=1,
        description="If only the boards changed, the earlier revision whose truth and rules still apply.",
    )
    truth_digest: Key = Field(description="The digest of the open cases' truth.")
    held_digest: Key | None = Field(None, description="The salted digest of the held cases' truth.")
    rules_digest: Key = Field(description="The digest of the scoring rules.")
    changes: list[Change] = Field([], description="What changed in open cases and in the rules.")
    held_changed: bool = Field(False, description="Whether held truth changed. No more is said of it.")
    moves: list[Move] = Field([], description="Not stored any more: the site works them out from the boards.")
    boards: list[FrozenBoard] = Field(description="The boards, kept so that they can be cited.")
    boards_before: list[FrozenBoard] = Field(
        [],
        description="The boards from just before a correction, if they differ from those of the last "
        "revision.",
    )
    not_scored: list[str] = Field([], description="The entries that were set aside.")

    @property
    def kind(self) -> Literal["first", "update", "new edition", "retirement", "correction"]:
        if self.number == 1 or not (self.changes or self.held_changed):
            return "first" if self.number == 1 else "update"
        kinds = {change.kind for change in self.changes}
        if "edition-opened" in kinds:
            return "new edition"
        return "retirement" if kinds == {"case-retired"} and not self.held_changed else "correction"

    @property
    def submissions(self) -> set[str]:
        return {entry.submission for board in self.boards for entry in board.entries}


class Revision(Erratum):
    """An erratum, with the state that the next rescoring compares against."""

    rules: Rules = Field(description="The scoring rules.")
    figures_digest: Key | None = Field(None, description="No longer used.")
    scores_digest: Key | None = Field(None, description="No longer used.")
    editions: dict[Id, int] = Field({}, description="Each track's newest edition.")
    cases: dict[Id, CaseState] = Field({}, description="The open cases. An update does not repeat them.")


class HeldRevision(Model):
    """The private half of a revision, in the held folder."""

    format: Format = Field(description="The version of the file formats.")
    cases: dict[Id, CaseState] = Field(description="The held cases.")
