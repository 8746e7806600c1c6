"""Seeded random samples of an entry's unmatched findings."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from needleboard.formats.keys import key_of
from needleboard.formats.verdict import Triage

from .model import JudgedCase, JudgedFinding


class Unmatched(NamedTuple):
    """A first-attempt finding that matches no known bug."""

    case: str
    finding: JudgedFinding

    @property
    def name(self) -> str:
        return f"{self.case} {self.finding.key}"


def unmatched_by_entry(cases: Iterable[JudgedCase]) -> dict[str, list[Unmatched]]:
    by_entry: dict[str, list[Unmatched]] = {}
    for case in cases:
        for run in case.runs if not case.set_aside else ():
            if run.attempt == 1:
                by_entry.setdefault(run.bundle.id, []).extend(
                    Unmatched(case.id, finding) for finding in run.false
                )
    return {entry: list(dict.fromkeys(unmatched)) for entry, unmatched in by_entry.items()}


def in_sample_order(unmatched: Iterable[Unmatched], seed: str) -> list[Unmatched]:
    """The seed's shuffle. The first n findings are a random sample, for any n."""
    return sorted(unmatched, key=lambda item: key_of(f"{seed} {item.name}"))


def classed_sample(unmatched: Iterable[Unmatched], seed: str) -> list[Unmatched]:
    """The start of the seed's shuffle, as far as its findings have been classed."""
    return list(takewhile(lambda item: item.finding.triage_label, in_sample_order(unmatched, seed)))


def seeds_used(unmatched: Iterable[Unmatched]) -> list[str]:
    verdicts = (verdict for _, finding in unmatched if finding.triage for verdict in finding.triage.verdicts)
    return sorted({verdict.sample for verdict in verdicts if isinstance(verdict, Triage) and verdict.sample})


def reviewed(unmatched: Sequence[Unmatched]) -> list[Unmatched]:
    """All of an entry's unmatched findings if all are classed, or else its largest random sample.

    Findings that someone chose to class are left out, since they are not typical.
    """
    if all(finding.triage_label for _, finding in unmatched):
        return list(unmatched)
    return max((classed_sample(unmatched, seed) for seed in seeds_used(unmatched)), key=len, default=[])
