"""Each entry's findings on open cases that match no known bug."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from needleboard.formats.bundle import Bundle, Finding
from needleboard.matching.cases import distinct_findings
from needleboard.scoring.cases import ScoredCase
from needleboard.scoring.table import OutcomeTable


class FalseFindings(NamedTuple):
    """Those of one entry, on first attempts. One that several trials sent counts once."""

    # By case, in the board's order of cases.
    totals: dict[str, int]
    bundle: Bundle
    cases: dict[str, ScoredCase]

    def as_written(self, case: str) -> list[tuple[Finding, str | None]]:
        """Each with the class that a judge gave it, or `unjudged` if only the matcher calls it false."""
        scored = self.cases[case]
        own = scored.unmatched_of(self.bundle.id)
        false = {key.decode(): unjudged for _, key, unjudged, awaited in own.tolist() if not awaited}
        sent: dict[str, Finding] = {}
        for row in sorted(self.bundle.packed.on(case), key=lambda row: row.trial):
            if row.attempt == 1 and row.status == "ok":
                sent |= sorted(distinct_findings(row.findings).items())
        labels = {key: made.label for key, made in scored.triaged.items() if key in false}
        return [
            (finding, labels.get(key) or ("unjudged" if false[key] else None))
            for key, finding in sent.items()
            if key in false
        ]


def false_findings(on_open: OutcomeTable) -> Callable[[str], FalseFindings]:
    """What gives those of an entry. A finding whose verdict the entry still waits for is not false yet."""
    cases = {case.id: case for case in on_open.cases}
    bundles = {bundle.id: bundle for bundle in on_open.entries}
    by_case = [
        np.bincount(case.unmatched["entry"][~case.unmatched["awaited"]], minlength=len(case.entry_numbers))
        for case in on_open.cases
    ]

    def of(entry: str) -> FalseFindings:
        own = (
            int(totals[case.entry_numbers[entry]])
            for case, totals in zip(on_open.cases, by_case, strict=True)
        )
        return FalseFindings(
            {name: total for name, total in zip(cases, own, strict=True) if total}, bundles[entry], cases
        )

    return of
