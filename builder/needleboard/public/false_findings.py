"""Each entry's findings on open cases that match no known bug."""

from collections.abc import Iterator
from typing import NamedTuple

from needleboard.formats.bundle import Finding
from needleboard.matching.model import JudgedCase, Run


class FalseFindings(NamedTuple):
    """Those of one entry on one open case, on first attempts. One that several trials sent counts once."""

    case: str
    # As the entry wrote each, with the class that a judge gave it.
    findings: list[tuple[Finding, str | None]]


def false_findings(open_cases: list[JudgedCase]) -> dict[str, list[FalseFindings]]:
    """By entry, in the order of the cases."""
    by_entry: dict[str, list[FalseFindings]] = {}
    for case in open_cases:
        on_case: dict[str, dict[str, tuple[Finding, str | None]]] = {}
        for run in case.runs:
            if run.false and run.attempt == 1:
                on_case.setdefault(run.bundle.id, {}).update(_of_run(run))
        for entry, by_key in on_case.items():
            if by_key:
                by_entry.setdefault(entry, []).append(FalseFindings(case.id, list(by_key.values())))
    return by_entry


def _of_run(run: Run) -> Iterator[tuple[str, tuple[Finding, str | None]]]:
    # A finding whose verdict the entry still waits for is not false yet.
    false = set(run.false).difference(run.decisive)
    for judged, as_written in zip(run.findings, run.as_written, strict=False):
        if judged in false:
            yield judged.key, (as_written, judged.triage_label)
