"""Each entry's findings on open cases that match no known bug."""

from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from needleboard.formats.bundle import Finding
from needleboard.matching.model import JudgedCase, JudgedFinding, Run


class FalseFindings(NamedTuple):
    """Those of one entry on one open case, on first attempts. One that several trials sent counts once."""

    case: str
    total: int
    runs: list[Run]

    def as_written(self) -> list[tuple[Finding, str | None]]:
        """Each with the class that a judge gave it, or `unjudged` if only the matcher calls it false."""
        sent = dict(pair for run in self.runs for pair in zip(run.findings, run.as_written, strict=False))
        false = _false(self.runs)
        return [
            (finding, judged.triage_label or ("unjudged" if judged.pending else None))
            for judged, finding in sent.items()
            if judged in false
        ]


def false_findings(open_cases: list[JudgedCase]) -> dict[str, list[FalseFindings]]:
    """By entry, in the order of the cases."""
    by_entry: dict[str, list[FalseFindings]] = {}
    for case in open_cases:
        first = [run for run in case.runs if run.false and run.attempt == 1]
        for entry, own in groupby(first, attrgetter("bundle.id")):
            runs = list(own)
            if total := len(_false(runs)):
                by_entry.setdefault(entry, []).append(FalseFindings(case.id, total, runs))
    return by_entry


def _false(runs: list[Run]) -> set[JudgedFinding]:
    """A finding whose verdict the entry still waits for is not false yet."""
    return {finding for run in runs for finding in run.false if finding not in run.decisive}
