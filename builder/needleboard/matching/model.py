"""What matching produces. A set of a case's bugs is a bit mask over `JudgedCase.bugs`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from needleboard.formats.bundle import Bundle, Finding, Row, Status
from needleboard.formats.truth import Bug
from needleboard.matching.arrays import Floats
from needleboard.matching.rulings import Ruling

RunStatus = Literal[Status, "missing", "over-limit", "contaminated"]


def members(mask: int) -> Iterator[int]:
    """The indexes of the bugs in a mask."""
    return (index for index in range(mask.bit_length()) if mask >> index & 1)


@dataclass(slots=True)
class Pairs:
    """A case's distinct findings, from all entries, against its bugs. Each list has an item per finding."""

    findings: list[Finding]
    keys: list[str]
    matched: list[int]
    pending: list[int]
    # The matcher's answer from the finding and the bugs alone.
    accepted: list[int]
    # The matcher's answer after learning from the verdicts on other findings.
    estimated: list[int]
    same_file: list[int]
    chance: Floats
    # By finding, then by bug.
    rulings: dict[int, dict[int, Ruling]]
    triage: dict[int, Ruling]


@dataclass(slots=True)
class JudgedRun:
    """One row of a bundle, or the place of a missing one."""

    bundle: Bundle
    trial: int
    attempt: int
    status: RunStatus
    row: Row | None
    # Indexes into `Pairs`, without repeats. Empty unless the status is `ok`.
    findings: list[int] = field(default_factory=list)
    # The same findings as this entry wrote them, with its own paths and suggested fixes.
    reports: list[Finding] = field(default_factory=list)
    confirmed: int = 0
    # Confirmed, or estimated while pending.
    found: int = 0
    possible: int = 0
    same_file: int = 0
    false: list[int] = field(default_factory=list)
    # By finding, the bugs of pending pairs that can change the ranked figure.
    decisive: dict[int, int] = field(default_factory=dict)
    # How many findings have pending pairs that cannot.
    unjudged: int = 0
    # Bugs whose `found` outcome is tied, failed or lapsed.
    unsure: int = 0
    # Outcomes and grades, by check or scale and by bug (None: the whole case).
    rulings: dict[tuple[str, int | None], Ruling] = field(default_factory=dict)
    # None while a patch awaits its checks.
    fixed: bool | None = False

    def ruling(self, subject: str, bug: int | None = None) -> Ruling | None:
        """The ruling on a bug, or else on the whole case."""
        return self.rulings.get((subject, bug)) or self.rulings.get((subject, None))

    def answer(self, subject: str, bug: int | None = None) -> bool | int | None:
        ruling = self.ruling(subject, bug)
        return ruling.answer if ruling else None

    def detection(self, bug: int) -> int:
        """0 missed, 1 right file only, 2 found, 3 found with a correct fix."""
        graded = self.answer("detection", bug)
        if self.found >> bug & 1:
            return max(graded or 0, 2)
        return self.same_file >> bug & 1 if graded is None else min(graded, 1)


@dataclass(slots=True)
class JudgedCase:
    """One case on one track, with every entry's runs."""

    id: str
    track: str
    bugs: list[Bug]
    bug_keys: list[str]
    # The digest of its code and tests, on a fix track.
    basis: str | None
    # Why it counts for nobody, if so.
    set_aside: str | None
    pairs: Pairs
    runs: list[JudgedRun]
