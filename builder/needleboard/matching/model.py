"""What matching decides about each finding, run and case."""

from dataclasses import dataclass, field
from typing import Literal

from needleboard.formats.bundle import Bundle, Finding, Row, Status
from needleboard.formats.tasks import Task
from needleboard.formats.truth import Bug, BugIds

from .arrays import Floats
from .rulings import Ruling

RunStatus = Literal[Status, "missing", "over-limit", "contaminated"]
NO_BUGS: BugIds = frozenset()


@dataclass(slots=True, eq=False)
class JudgedFinding:
    """A distinct finding on a case, whichever entries sent it, and what is known of it for each bug."""

    key: str
    # Its key, followed by the entry if it has verdicts that hold for one entry alone.
    name: str
    finding: Finding
    # Its row in the case's `chances`.
    position: int
    # Bugs that it describes, by a verdict or, where the track accepts that, by the matcher.
    matched: BugIds = NO_BUGS
    # Bugs on which it awaits a verdict.
    pending: BugIds = NO_BUGS
    # Bugs that it is near, or like in words. Except in a review, this and `accepted` are only filled in
    # where they can change a score.
    shortlisted: BugIds = NO_BUGS
    # The matcher's answer from this finding and the bugs alone.
    accepted: BugIds = NO_BUGS
    same_file: BugIds = NO_BUGS
    # By bug.
    rulings: dict[str, Ruling] = field(default_factory=dict)
    triage: Ruling | None = None

    @property
    def triage_label(self) -> str | None:
        return self.triage.answer if self.triage else None


@dataclass(slots=True)
class Run:
    """One row of a bundle, or the place of a missing one, with what it is credited with."""

    task: Task
    bundle: Bundle
    trial: int
    attempt: int
    status: RunStatus
    row: Row | None
    # The case's bugs that count, by id.
    bugs: dict[str, Bug]
    # Without repeats, and empty unless the status is `ok`.
    findings: list[JudgedFinding] = field(default_factory=list)
    # The same findings as this entry wrote them, with its own paths and suggested fixes.
    as_written: list[Finding] = field(default_factory=list)
    confirmed: BugIds = NO_BUGS
    # Those, and the pending ones that the matcher expects. Only a vendor's preview shows this.
    estimated: BugIds = NO_BUGS
    possible: BugIds = NO_BUGS
    same_file: BugIds = NO_BUGS
    false: list[JudgedFinding] = field(default_factory=list)
    # The pending pairs that can change the ranked figure.
    decisive: dict[JudgedFinding, BugIds] = field(default_factory=dict)
    # How many findings match nothing yet, and have only pending pairs that cannot.
    unjudged: int = 0
    # Bugs whose `found` outcome is tied, failed or lapsed.
    unsure: BugIds = NO_BUGS
    # Outcomes and grades, by check or scale and by bug (None: the whole case).
    rulings: dict[tuple[str, str | None], Ruling] = field(default_factory=dict)
    # None while a patch awaits its checks or its reading.
    fixed: bool | None = False
    # Whether its patch has passed the checks, so that the `genuine` ruling decides.
    rests_on_reading: bool = False

    @property
    def open_questions(self) -> int:
        """The missing answers that could change the ranked figure."""
        return self.fixed is None if self.task.takes_patches else len(self.decisive) + len(self.unsure)

    @property
    def patch(self) -> str | None:
        patch = self.row and self.row.patch
        return self.bundle.patches[patch].decode(errors="replace") if patch else None

    def ruling(self, subject: str, bug: str | None = None) -> Ruling | None:
        """The ruling on a bug, or else on the whole case."""
        return self.rulings.get((subject, bug)) or self.rulings.get((subject, None))

    def answer(self, subject: str, bug: str | None = None) -> bool | int | None:
        ruling = self.ruling(subject, bug)
        return ruling.answer if ruling else None

    def detection(self, bug: str) -> int:
        """0 missed, 1 right file only, 2 found, 3 found with a correct fix."""
        graded = self.answer("detection", bug) if self.rulings else None
        if bug in self.confirmed:
            return max(graded or 0, 2)
        return int(bug in self.same_file) if graded is None else min(graded, 1)


@dataclass(slots=True, kw_only=True)
class JudgedCase:
    """One case on one track, with every entry's runs."""

    id: str
    track: str
    # Both by id, in order.
    bugs: dict[str, Bug]
    bug_keys: dict[str, str]
    # The digest of its code and tests, on a fix track.
    basis: str | None
    # Why it counts for nobody, if so.
    set_aside: str | None
    # The ids of the bugs that its runs are scored on, in order.
    scored_bugs: list[str]
    # By name.
    findings: dict[str, JudgedFinding]
    # [findings, bugs]: how likely the matcher thinks each pair.
    chances: Floats = field(init=False)
    runs: list[Run]

    def chance(self, finding: JudgedFinding, bug: str) -> float:
        return float(self.chances[finding.position, list(self.bugs).index(bug)])
