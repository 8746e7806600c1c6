"""Seeded random samples: of an entry's unmatched findings, and of the pairs off the shortlist."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from needleboard.formats.keys import key_of
from needleboard.formats.verdict import Match, Triage

from .model import JudgedCase, JudgedFinding


class Triaged(NamedTuple):
    """What judges made of a finding that matches no known bug."""

    label: str | None
    # Of the samples that it was drawn in.
    seeds: frozenset[str]


def triaged(finding: JudgedFinding) -> Triaged | None:
    if not (ruling := finding.triage):
        return None
    seeds = (verdict.sample for verdict in ruling.verdicts if isinstance(verdict, Triage))
    return Triaged(ruling.answer, frozenset(filter(None, seeds)))


class Unmatched(NamedTuple):
    """A first-attempt finding that matches no known bug."""

    case: str
    key: str
    triage: Triaged | None = None

    @property
    def name(self) -> str:
        return f"{self.case} {self.key}"

    @property
    def label(self) -> str | None:
        return self.triage.label if self.triage else None


def unmatched_by_entry(cases: Iterable[JudgedCase]) -> dict[str, list[Unmatched]]:
    by_entry: dict[str, list[Unmatched]] = {}
    for case in cases:
        for run in case.runs if not case.set_aside else ():
            if run.attempt == 1:
                by_entry.setdefault(run.bundle.id, []).extend(
                    Unmatched(case.id, finding.key, triaged(finding)) for finding in run.false
                )
    return {entry: list(dict.fromkeys(unmatched)) for entry, unmatched in by_entry.items()}


def in_sample_order(unmatched: Iterable[Unmatched], seed: str) -> list[Unmatched]:
    """The seed's shuffle. The first n findings are a random sample, for any n."""
    return sorted(unmatched, key=lambda item: key_of(f"{seed} {item.name}"))


def classed_sample(unmatched: Iterable[Unmatched], seed: str) -> list[Unmatched]:
    """The start of the seed's shuffle, as far as its findings have been classed."""
    return list(takewhile(lambda item: item.label, in_sample_order(unmatched, seed)))


def seeds_used(unmatched: Iterable[Unmatched]) -> list[str]:
    return sorted({seed for item in unmatched if item.triage for seed in item.triage.seeds})


def reviewed(unmatched: Sequence[Unmatched]) -> list[Unmatched]:
    """All of an entry's unmatched findings if all are classed, or else its largest random sample.

    Findings that someone chose to class are left out, since they are not typical.
    """
    if all(item.label for item in unmatched):
        return list(unmatched)
    return max((classed_sample(unmatched, seed) for seed in seeds_used(unmatched)), key=len, default=[])


def audited(cases: Iterable[JudgedCase]) -> list[bool]:
    """For each pair that was drawn in an audit of the shortlist and ruled on, whether it matches."""
    return [
        bool(ruling.answer)
        for case in cases
        if not case.set_aside
        for finding in case.findings.values()
        for bug, ruling in finding.rulings.items()
        if bug not in finding.shortlisted
        and ruling.answer is not None
        and any(type(verdict) is Match and verdict.sample for verdict in ruling.verdicts)
    ]


def draw_audit(cases: Sequence[JudgedCase], size: int, seed: str) -> set[tuple[str, str, str]]:
    """The unjudged pairs off the shortlist (case, finding, bug) that bring an audit up to `size`."""
    pairs = {
        key_of(f"{seed} {case.id} {finding.key} {bug}"): (case.id, finding.key, bug)
        for case in cases
        if not case.set_aside
        for finding in case.findings.values()
        for bug in case.bugs.keys() - finding.shortlisted
        if bug not in finding.rulings or finding.rulings[bug].answer is None
    }
    return {pairs[key] for key in sorted(pairs)[: max(size - len(audited(cases)), 0)]}
