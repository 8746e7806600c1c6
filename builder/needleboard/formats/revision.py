"""`revisions/<number>.json`: a numbered state of the truth and the rules, with the boards as they stood."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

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


class KeptRules(Model):
    """What one edition's entries are held to, where the track has changed since they came in."""

    track: Id = Field(description="The track's id.")
    edition: int = Field(description="The edition.")
    limits: Limits = Field(description="Its caps on one run.")
    conditions: dict[Id, list[Label]] = Field(description="Its conditions and their values.")


def in_edition(tracks: dict[str, Track], kept: list[KeptRules], name: str, edition: int) -> Track:
    """A track, with the limits and conditions that the entries of one edition are held to."""
    for rules in kept:
        if (rules.track, rules.edition) == (name, edition):
            return tracks[name].model_copy(update={"limits": rules.limits, "conditions": rules.conditions})
    return tracks[name]


class Rules(Model):
    """The settings and algorithms that scores depend on."""

    matcher: int = Field(description="The version of the built-in matcher.")
    tracks: dict[Id, Track] = Field(description="The tracks, without their titles and other prose.")
    kept: list[KeptRules] = Field([], description="The editions that keep earlier limits or conditions.")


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


class Move(Model):
    """What a correction did to one entry, on open cases."""

    board: Id = Field(description="The board's id.")
    submission: Id = Field(description="The entry's id.")
    before: float | None = Field(description="Its figure, in the new metric, under the old truth and rules.")
    after: float | None = Field(description="Its figure under the new ones.")
    rank_before: list[int] | None = Field(None, description="Its old range of rank, where open cases rank.")
    rank_after: list[int] | None = Field(None, description="Its new range of rank, where open cases rank.")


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
        description="If only the boards changed, the revision whose truth and rules they are under.",
    )
    truth_digest: Key = Field(description="The digest of the open cases' truth.")
    held_digest: Key | None = Field(None, description="The salted digest of the held cases' truth.")
    rules_digest: Key = Field(description="The digest of the scoring rules.")
    changes: list[Change] = Field([], description="What changed in open cases and in the rules.")
    held_changed: bool = Field(False, description="Whether held truth changed. No more is said of it.")
    moves: list[Move] = Field([], description="Each entry before and after.")
    boards: list[FrozenBoard] = Field(description="The boards, kept so that they can be cited.")
    boards_before: list[FrozenBoard] = Field(
        [], description="The boards from just before a correction, where no revision has them."
    )

    @property
    def kind(self) -> Literal["first", "update", "new edition", "retirement", "correction"]:
        if self.number == 1 or self.updates:
            return "update" if self.updates else "first"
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
    not_scored: list[str] = Field([], description="The entries that were set aside.")
    editions: dict[Id, int] = Field({}, description="Each track's newest edition.")
    cases: dict[Id, CaseState] = Field({}, description="The open cases. An update does not repeat them.")


class HeldRevision(Model):
    """The private half of a revision, in the held folder."""

    format: Format = Field(description="The version of the file formats.")
    cases: dict[Id, CaseState] = Field(description="The held cases.")
