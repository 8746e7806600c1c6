"""Each entry's findings on open cases that match no known bug."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from needleboard.formats.bundle import Bundle, Finding
from needleboard.matching.cases import distinct_findings
from needleboard.scoring.case_counts import CaseCounts
from needleboard.scoring.tables import Table, columns
from needleboard.scoring.tally import Tally

_TOTALS = columns(total=np.int32)


class FalseFindings(NamedTuple):
    """Those of one entry, on first attempts. One that several trials sent counts once."""

    # By case, in the board's order of cases.
    totals: dict[str, int]
    bundle: Bundle
    cases: dict[str, CaseCounts]

    def as_written(self, case: str) -> list[tuple[Finding, str | None]]:
        """Each with the class that a judge gave it, or `unjudged` if only the matcher calls it false."""
        counts = self.cases[case]
        own = counts.unmatched[counts.unmatched["entry"] == counts.entries.index(self.bundle.id)]
        false = {key.decode(): unjudged for _, key, unjudged, awaited in own.tolist() if not awaited}
        sent: dict[str, Finding] = {}
        for row in sorted(self.bundle.packed.on(case), key=lambda row: row.trial):
            if row.attempt == 1 and row.status == "ok":
                sent |= sorted(distinct_findings(row.findings).items())
        labels = {key: made.label for key, made in counts.triaged.items() if key in false}
        return [
            (finding, labels.get(key) or ("unjudged" if false[key] else None))
            for key, finding in sent.items()
            if key in false
        ]


def false_findings(on_open: Tally) -> Callable[[str], FalseFindings]:
    """What gives those of an entry. A finding whose verdict the entry still waits for is not false yet."""
    cases, bundles = (
        {case.id: case for case in on_open.cases},
        {bundle.id: bundle for bundle in on_open.entries},
    )
    rows, numbers, table = on_open.stacked(_totals, _TOTALS)

    def of(entry: str) -> FalseFindings:
        own = (rows == list(bundles).index(entry)) & (table["total"] > 0)
        names = (on_open.cases[number].id for number in numbers[own].tolist())
        return FalseFindings(
            dict(zip(names, table["total"][own].tolist(), strict=True)), bundles[entry], cases
        )

    return of


def _totals(case: CaseCounts) -> Table:
    totals = np.bincount(case.unmatched["entry"][~case.unmatched["awaited"]])
    table = np.empty(len(totals), _TOTALS)
    table["entry"], table["total"] = range(len(totals)), totals
    return table
