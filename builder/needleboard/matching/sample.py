"""Seeded random samples of an entry's unmatched findings."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from needleboard.formats.keys import key_of
from needleboard.formats.verdict import Triage
from needleboard.matching.model import JudgedCase


class Unmatched(NamedTuple):
    """A first-attempt finding that matches no known bug."""

    case: JudgedCase
    finding: int

    @property
    def label(self) -> str | None:
        ruling = self.case.pairs.triage.get(self.finding)
        return ruling.answer if ruling else None


def unmatched_by_entry(cases: Iterable[JudgedCase]) -> dict[str, list[Unmatched]]:
    found: dict[str, dict[tuple[str, int], Unmatched]] = {}
    for case in cases:
        for run in case.runs if not case.set_aside else ():
            own = found.setdefault(run.bundle.id, {})
            if run.attempt == 1:
                own.update({(case.id, finding): Unmatched(case, finding) for finding in run.false})
    return {entry: list(own.values()) for entry, own in found.items()}


def in_sample_order(unmatched: Iterable[Unmatched], seed: str) -> list[Unmatched]:
    """The seed's shuffle. The first n findings are a random sample, for any n."""
    return sorted(
        unmatched, key=lambda one: key_of(f"{seed} {one.case.id} {one.case.pairs.keys[one.finding]}")
    )


def seeds_used(unmatched: Iterable[Unmatched]) -> list[str]:
    rulings = (one.case.pairs.triage.get(one.finding) for one in unmatched)
    verdicts = (verdict for ruling in rulings if ruling for verdict in ruling.verdicts)
    return sorted({verdict.sample for verdict in verdicts if isinstance(verdict, Triage) and verdict.sample})


def reviewed(unmatched: Sequence[Unmatched]) -> list[Unmatched]:
    """All of an entry's unmatched findings if all are classed, or else its largest random sample.

    Findings that someone chose to class are left out, since they are not typical.
    """
    if all(one.label for one in unmatched):
        return list(unmatched)
    shuffles = (in_sample_order(unmatched, seed) for seed in seeds_used(unmatched))
    return max((list(takewhile(lambda one: one.label, order)) for order in shuffles), key=len, default=[])
