"""`benchmark/benchmark.yaml`: the tracks and their rules."""

from typing import Literal, Self

from pydantic import Field, model_validator

from . import limits
from .arrivals import LIMIT_DAYS
from .environment import Environment
from .fields import Amount, Format, Id, Label, Model, Name, Ordinal, Recipient, Share, Text, Url, invalid
from .metrics import METRICS, RankBy, ranking_metrics
from .tasks import Task

AUTO = "auto"


class Limits(Model):
    """What one run on one case may use."""

    findings_per_case: int = Field(
        50,
        ge=1,
        le=limits.FINDINGS_PER_ROW,
        description="Most distinct findings in one row; more is refused. "
        f"`init` and `mine` set {limits.NEW_TRACK_FINDINGS}.",
    )
    finding_length: int = Field(4000, ge=1, description="Most characters in a description; more is refused.")
    trials: Ordinal | None = Field(
        None, description=f"Most trials; more is refused. Default: {limits.HELD_TRIALS} with held cases."
    )
    attempts: Ordinal | None = Field(None, description="Most attempts in a trial; more is refused.")
    cost_usd: Amount | None = Field(
        None, description="Most US dollars for one run; a run over this cost is a miss."
    )
    seconds: Amount | None = Field(
        None, description="Most seconds for one run; a run over this time is a miss."
    )

    @classmethod
    def of_new_track(cls) -> Self:
        """Tighter than the defaults, on which stored tracks rely."""
        return cls(findings_per_case=limits.NEW_TRACK_FINDINGS)


class Baseline(Model):
    """A cited figure for how people do on a track."""

    value: Share = Field(description="The figure, from 0 to 1, in the track's ranking metric.")
    source: Text = Field(description="Who measured it, and how.")
    url: Url | None = Field(None, description="Where it is published.")


class Noun(Model):
    """What readers call something."""

    one: Name = Field(description="The singular, such as `pull request`.")
    many: Name = Field(description="The plural, such as `pull requests`.")


class Track(Model):
    """One task, with the rules that its boards share."""

    task: Task = Field(description="Whether tools report bugs (`find`) or submit patches (`fix`).")
    title: Name | None = Field(None, description="The name that readers see. Default: the id.")
    description: Text | None = Field(None, description="What tools are asked to do, for readers.")
    case_noun: Noun | None = Field(None, description="What its boards call a case. Default: `case`.")
    prompt: Text | None = Field(None, description="The instruction for tools, where a case has none.")
    shows_diff: bool | None = Field(
        None,
        description="Whether `run` gives tools a case's `diff`. Default: only if the case has no other code.",
    )
    conditions: dict[Id, list[Label]] = Field(
        {}, description="Each condition's allowed values. Every combination is a board of its own."
    )
    condition_prompts: dict[Id, dict[Label, Text]] = Field(
        {},
        description="Text to add to the prompt, for each condition and value. In it, `{bugs}` stands "
        "for the issues or descriptions of the case's bugs.",
    )
    rank_by: RankBy | None = Field(
        None,
        description="The figure that decides the rank. Default: `recall` on a find track, and "
        "`resolved` on a fix track.",
    )
    beta: float | None = Field(
        None, ge=0.01, le=100, description="For `f_beta`: how many times as much recall matters as precision."
    )
    judging: Literal["all", "shortlist", "tests"] = Field(
        "all",
        description="What must be judged before an entry is ranked. With `all`, that is every finding "
        "that could change its score, and every patch that passes its checks. With "
        "`shortlist`, only the findings on the built-in matcher's shortlist are judged. "
        "With `tests`, on a fix track, nobody reads the patches.",
    )
    judges: list[Name] | None = Field(
        None,
        min_length=1,
        description="Whose verdicts count: names, or the kinds `person`, `model`, `test` and `import`. "
        "Default: all. `auto` accepts the built-in matcher's answer where there is no verdict.",
    )
    line_tolerance: int = Field(5, ge=0, le=200, description="How many lines from a bug count as near it.")
    limits: Limits = Field(default_factory=Limits, description="Caps on one run.")
    baseline: Baseline | None = Field(None, description="A cited human baseline.")

    @property
    def metric(self) -> RankBy:
        return self.rank_by or ranking_metrics(self.task)[0]

    @property
    def accepts_auto(self) -> bool:
        return AUTO in (self.judges or ())

    @model_validator(mode="after")
    def _rules_fit_task(self) -> Self:
        if self.metric not in (allowed := ranking_metrics(self.task)):
            raise invalid(
                f"a {self.task} track cannot rank by {self.metric}", f"rank it by {' or '.join(allowed)}"
            )
        if self.judging == "tests" and not self.task.takes_patches:
            raise invalid(
                f"a {self.task} track has no tests to judge by", "use `judging: all` or `shortlist`"
            )
        if METRICS[self.metric].uses_beta and self.beta is None:
            raise invalid(f"`{self.metric}` needs a `beta`", "add one, such as `beta: 2` to favour recall")
        return self


class Credit(Model):
    """A source of the benchmark's data."""

    name: Name = Field(description="The source or its authors.")
    url: Url | None = Field(None, description="Where it is published.")
    license: Name | None = Field(None, description="Its licence.")
    note: Text | None = Field(None, description="What was taken, and who labelled it.")


class Benchmark(Model):
    """A benchmark's settings."""

    format: Format = Field(description="The version of the file formats.")
    name: Name = Field(description="The benchmark's name.")
    description: Text | None = Field(None, description="A sentence or two for the home page.")
    url: Url | None = Field(
        None, description="The published site's address, for citations, badges and feeds."
    )
    repository: Url | None = Field(None, description="The GitHub repository, for submissions and disputes.")
    demonstration: bool = Field(
        False, description="Says on every page that this is a demonstration, and allows a public held folder."
    )
    held: Text | None = Field(None, description="The held folder, relative to the repository's root.")
    recipients: list[Recipient] = Field(
        [],
        max_length=100,
        description="The maintainers' age public keys, to which held results are encrypted.",
    )
    tracks: dict[Id, Track] = Field(min_length=1, description="The tracks, by id, in the order shown.")
    environments: dict[Id, Environment] = Field({}, description="The containers that cases can name, by id.")
    categories: dict[Label, Text] = Field({}, description="What each bug category means, for its page.")
    facets: dict[Id, list[Label]] = Field(
        {},
        description="Further fields of a bug to break scores down by, each with its values in order "
        "(empty: any value). `category` and `severity` need no declaring.",
    )
    entries_per_organization: Ordinal = Field(
        3,
        description="How many entries an organization may add to a board with held cases in any "
        f"{LIMIT_DAYS} days. Withdrawn and deleted entries count too.",
    )
    credits: list[Credit] = Field([], description="Sources to credit on the site.")

    def tracks_for(self, task: Task) -> list[str]:
        return [name for name, track in self.tracks.items() if track.task is task]
