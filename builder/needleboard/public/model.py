"""What pages, charts, downloads and summaries may know. Nothing here tells of a single held case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, NamedTuple

from needleboard.formats.benchmark import Benchmark, Track
from needleboard.formats.bundle import Finding, Submission
from needleboard.formats.case import Case
from needleboard.formats.entries import EntryRecord
from needleboard.formats.metrics import METRICS, metrics_of
from needleboard.formats.problems import Problem
from needleboard.formats.revision import Bar, Erratum, KeptRules, Rate
from needleboard.formats.seals import Seal
from needleboard.formats.truth import Bug
from needleboard.formats.verdict import JudgeKind
from needleboard.matching.model import RunStatus
from needleboard.matching.rulings import Ruling
from needleboard.scoring.breakdowns import Cell
from needleboard.scoring.figures import Figures
from needleboard.scoring.judges import Agreement
from needleboard.scoring.ranking import Robustness
from needleboard.scoring.stats.comparison import MIN_CASES, Comparison
from needleboard.scoring.targets import DATE_FIXED, Grid, Target

__all__ = [
    "DATE_FIXED",
    "METRICS",
    "MIN_CASES",
    "Cell",
    "Comparison",
    "Figures",
    "Rate",
    "Target",
    "metrics_of",
]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A submission, and what is known of how it was made."""

    id: str
    # The tool, with as much of its version, model or id as tells it apart on its board.
    name: str
    board: str
    submission: Submission
    record: EntryRecord
    settled: bool
    # Why it takes no rank whatever its figures.
    barred: Bar | None
    # Whether anyone could read its results on held cases.
    was_public: bool
    # Whether its model's training data reaches past the fixes of most of its board's bugs.
    may_know_fixes: bool = False
    # How many entries its organization has on this board.
    variants: int
    # Of its runs on open cases, by their paths in its bundle.
    logs: dict[str, bytes] = field(default_factory=dict, repr=False)
    # Its board's title, if its track has several boards.
    among: str | None = None

    @property
    def unranked(self) -> str | None:
        """Why it has no rank, in a word or three."""
        return (
            "withdrawn"
            if self.submission.withdrawn
            else self.barred or (None if self.settled else "provisional")
        )


@dataclass(frozen=True, kw_only=True)
class Standing:
    """A board's figures on its held or its open cases. Dictionaries are by submission id."""

    basis: Literal["held", "open"]
    cases: int
    targets: int
    repositories: int
    # Ranked entries best first, then provisional ones, then withdrawn ones.
    order: list[str]
    figures: dict[str, Figures]
    # Only of settled entries that are not withdrawn, and only in a board's headline.
    rank_ranges: dict[str, tuple[int, int]]
    # Of the ranked metric; rows and columns follow `order`. `ahead` is among ranked entries.
    comparison: Comparison
    # By dimension: category, language, severity, then declared facets.
    breakdowns: dict[str, list[Cell]] = field(default_factory=dict)
    robustness: list[Robustness] = field(default_factory=list)
    # The bugs that are newer than the entries' models, oldest models first.
    unseen: list[Cell] = field(default_factory=list)

    @property
    def decimals(self) -> int:
        """Of the ends of a gap's interval, in points."""
        return 0 if self.basis == "held" else 1

    def rank_range(self, entry: str) -> list[int] | None:
        """As files give it."""
        return list(self.rank_ranges.get(entry, ())) or None


@dataclass(frozen=True, kw_only=True)
class Board:
    """One track, edition and set of conditions."""

    id: str
    title: str
    track_id: str
    track: Track
    edition: int
    conditions: dict[str, str]
    # From the held cases where they rank; otherwise the same object as `open`.
    headline: Standing
    open: Standing
    # Of the open cases.
    grid: Grid
    held_cases: int
    # Why held cases do not rank although there are some. Nobody has a rank then, except in a preview.
    withheld: str | None
    # Whether some of its held truth has been retired, so that it ranks no further entries; and all of it.
    closed: bool
    retired: bool
    # Whether the code of any of its held cases is public, and whether public files give an answer away.
    public_code: bool
    exposed: bool = False
    # Whether a held breakdown is left out, since beside an earlier one it would point at corrected cases.
    corrected: bool = False
    # With `judging: shortlist`: how many pairs off it were audited, and the share of them that match.
    audited: int = 0
    miss_rate: Rate | None = None
    # The entries that are set aside.
    not_scored: list[str]
    # Of an entry, on the open cases. Only a site's boards have them.
    entry_results: Callable[[str], "EntryResults"] | None = None
    # The provisional entries that will take a rank, in the board's order.
    waiting: tuple[str, ...] = ()
    # The month by which most of the bugs that decide its ranks had been fixed, as its first day.
    mostly_fixed_by: date | None = None
    # The rows of its table of outcomes on the open cases, given the columns' names. As `entry_results`.
    run_outcomes: Callable[[Sequence[str]], Iterator[tuple[Any, ...]]] | None = None

    @property
    def standings(self) -> list[Standing]:
        """The headline and, if that is from held cases, the open one."""
        return [self.open] if self.headline is self.open else [self.headline, self.open]


class Vote(NamedTuple):
    """One judge's own answer on which bugs a finding describes."""

    judge: str
    kind: JudgeKind
    # Such as "describes b1, not b2 (outvoted)".
    answer: str
    reason: str | None


class PublicFinding(NamedTuple):
    """One finding on an open case, and what was made of it."""

    finding: Finding
    # Bug ids.
    matches: tuple[str, ...]
    pending: tuple[str, ...]
    # Who ruled on it. Empty if the built-in matcher alone did.
    verdicts: tuple[Vote, ...]
    # Its class if it matches no bug: `new-bug`, `false`, `low-value` or `repeat`.
    triage: Ruling | None
    # Why it is neither found nor false, or `unjudged` if only the matcher calls it false.
    aside: Literal["repeat", "overruled", "not counted", "unjudged"] | None = None


class EntryResults(NamedTuple):
    """An entry's first attempts on open cases. Nothing is false or missed while it awaits the verdict."""

    trials: int
    # By the grid's column, the numbers of trials.
    succeeded: dict[int, list[int]]
    missed: dict[int, list[int]]
    # By case, in the board's order. A finding that several trials sent counts once.
    false_totals: dict[str, int]
    # Reads those of one case from the bundle, by the first trial in which each is false. They name no judge.
    false_findings: Callable[[str], dict[int, list[PublicFinding]]]


class BugResult(NamedTuple):
    """How one run did on one open bug."""

    state: Literal["found", "pending", "missed"]
    detection: int
    # Why it is missed or pending, as a sentence.
    why: str | None
    # An outcome that decided it, if there is one.
    outcome: Ruling | None
    # The other rulings on this bug alone, by check or scale, such as `fixed` and `detection`.
    rulings: dict[str, Ruling]


class PublicRun(NamedTuple):
    """One run on an open case."""

    entry: str
    trial: int
    attempt: int
    status: RunStatus
    cost_usd: float | None
    seconds: float | None
    # Matches first, then pending findings, then the rest.
    said: list[PublicFinding]
    # Whether the score counts one of them as false.
    any_false: bool
    bugs: dict[str, BugResult]
    patch: str | None
    # On a fix track; None while pending.
    fixed: bool | None
    # Those on the whole case, by check or scale, such as `target`, `contaminated`, `quality` and `patch`.
    rulings: dict[str, Ruling]
    input_tokens: int | None
    output_tokens: int | None
    # A key of its entry's `logs`.
    log: str | None
    # Why it did not answer or, on a fix track, did not fix the case, as a sentence.
    why: str | None


@dataclass(frozen=True, kw_only=True)
class OpenCase:
    """The published truth of a case. The bulky parts are made on demand."""

    bugs: list[Bug]
    disputed: str | None
    excluded: str | None
    # By track, why the case counts for nobody there.
    set_aside: dict[str, str]
    # By track, in the order of submission id, trial and attempt.
    runs: Callable[[], dict[str, list[PublicRun]]]
    # By path: the text of the files that its bugs are in, or else of a few files in its scope.
    code: Callable[[], dict[str, str]]
    diff: Callable[[], str | None]
    # For a retired case, whether its truth is still what was sealed.
    matches_seal: bool | None


@dataclass(frozen=True, kw_only=True)
class CaseView:
    """`open` is None for a held case."""

    id: str
    case: Case
    tracks: list[str]
    seal: Seal | None
    open: OpenCase | None
    # Whether anyone can get its code or its change, to run a tool on.
    has_public_code: bool


@dataclass(frozen=True, kw_only=True)
class Reliability:
    """How a fix track's checks behave on the cases' own code."""

    # By open case and version (`buggy`, `fixed`): whether each repeat behaved; None if uncertain.
    open_cases: dict[str, dict[str, list[bool | None]]]
    # Held cases that reproduce, that do not, and that are unchecked. None if that cannot be shown.
    held_counts: tuple[int, int, int] | None


class PublicJudge(NamedTuple):
    """Someone who gave verdicts on open cases."""

    name: str
    kind: str
    verdicts: int
    # The tracks on which they count.
    tracks: list[str]


@dataclass(frozen=True, kw_only=True)
class PublicView:
    """All that a site is made from."""

    benchmark: Benchmark
    # True if there are held cases and they were left out. Every page must say so.
    open_only: bool
    # For the maintainers: why entries are not scored, and what is exposed.
    warnings: list[Problem]
    boards: list[Board]
    entries: dict[str, Entry]
    cases: dict[str, CaseView] = field(default_factory=dict)
    judges: list[PublicJudge] = field(default_factory=list)
    # On open cases.
    agreement: list[Agreement] = field(default_factory=list)
    # By fix track.
    reliability: dict[str, Reliability] = field(default_factory=dict)
    # Oldest first.
    revisions: list[Erratum] = field(default_factory=list)
    # The last revision's number, if it has today's boards. Otherwise there is none to cite.
    cited: int | None = None
    # By id, why an entry is set aside. One whose board is unknown is listed on no board.
    not_scored: dict[str, str] = field(default_factory=dict)
    kept_rules: list[KeptRules] = field(default_factory=list)
