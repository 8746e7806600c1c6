"""One entry's false findings on a board's open cases, and the trials in which it succeeded or missed."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from needleboard.formats.bundle import Bundle
from needleboard.formats.verdict import finding_name
from needleboard.matching.arrays import Flags
from needleboard.matching.cases import distinct_findings
from needleboard.matching.rulings import Ruling
from needleboard.scoring.cases import ScoredCase
from needleboard.scoring.table import NO_TARGET, OutcomeTable

from .model import EntryResults, PublicFinding


def entry_results(on_open: OutcomeTable) -> Callable[[str], EntryResults]:
    """A function from a submission id to that entry's results."""
    columns, cases = on_open.columns, {case.id: case for case in on_open.cases}
    on_targets = (columns["attempt"] == 1) & (columns["target_number"] != NO_TARGET)
    false_totals = {name: _false_totals(case) for name, case in cases.items()}

    def of(entry: str) -> EntryResults:
        number = [bundle.id for bundle in on_open.entries].index(entry)
        own = on_targets & (columns["entry"] == number)
        totals = ((name, false_totals[name][case.entry_numbers[entry]]) for name, case in cases.items())
        return EntryResults(
            trials=int(on_open.trials[number]),
            succeeded=_trials(on_open, own & on_open.succeeded),
            missed=_trials(on_open, own & ~on_open.possible),
            false_totals={name: total for name, total in totals if total},
            false_findings=partial(_false_findings, on_open.entries[number], cases),
        )

    return of


def _false_totals(case: ScoredCase) -> list[int]:
    """By the case's `entry_numbers`."""
    senders = case.unmatched["entry"][~case.unmatched["awaited"]]
    return list(np.bincount(senders, minlength=len(case.entry_numbers)).tolist())


def _trials(table: OutcomeTable, rows: Flags) -> dict[int, list[int]]:
    by_target: dict[int, list[int]] = {}
    targets, trials = (table.columns[name][rows].tolist() for name in ("target_number", "trial"))
    for target, trial in zip(targets, trials, strict=True):
        by_target.setdefault(target, []).append(trial)
    return by_target


def _false_findings(
    bundle: Bundle, cases: Mapping[str, ScoredCase], name: str
) -> dict[int, list[PublicFinding]]:
    case = cases[name]
    sent = {row.trial: distinct_findings(row.findings) for row in bundle.packed.on(name) if row.attempt == 1}
    by_trial: dict[int, list[PublicFinding]] = {}
    for _, trial, digest, unjudged, awaited in case.unmatched_of(bundle.id).tolist():
        key = digest.decode()
        triaged = case.triaged.get(finding_name(key, bundle.id)) or case.triaged.get(key)
        triage = Ruling(triaged.label, ()) if triaged else None
        public = PublicFinding(sent[trial][key], (), (), (), triage)
        if unjudged and not triage:
            public = public._replace(aside="unjudged")
        if not awaited:
            by_trial.setdefault(trial, []).append(public)
    return by_trial
