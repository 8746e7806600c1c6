"""All that boards need of one judged case, in arrays that are small to keep and to pass between processes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from needleboard.formats.benchmark import Track
from needleboard.formats.tasks import Task
from needleboard.formats.verdict import Judged, JudgeKind
from needleboard.matching.model import JudgedCase, JudgedFinding, Run
from needleboard.matching.outcomes import self_checks
from needleboard.matching.rulings import eligible_verdicts
from needleboard.matching.sample import Triaged, audited, triaged

from .judges import Opinions, opinions
from .run_counts import OF_RULED_RUNS, RunCounts, count_run
from .tables import Table, columns

RUNS = columns(**RunCounts.__annotations__)
RULED = columns(**dict.fromkeys(OF_RULED_RUNS, float))
SUCCESSES = columns(trial=np.int32, attempt=np.int32, target=np.int32, sure=bool, expected=bool)
# `unjudged`: only the matcher calls it false. `awaited`: its entry waits for the verdict.
UNMATCHED = columns(key="S27", unjudged=bool, awaited=bool)


@dataclass(slots=True, kw_only=True)
class CaseCounts:
    """One case on one track."""

    id: str
    track: str
    set_aside: str | None
    # What the tables' `entry` counts in.
    entries: tuple[str, ...]
    # A row per run.
    runs: Table
    # A row per first attempt that has outcomes or grades.
    ruled: Table
    # A row per run and target that it may succeed on.
    successes: Table
    # A row per entry and finding of a first attempt that matches no bug.
    unmatched: Table
    # By finding.
    triaged: dict[str, Triaged]
    audited: list[bool]
    # On a fix track, if it has a bug.
    self_checks: dict[str, list[bool | None]] | None
    # How many verdicts each judge, by name and kind, gave on the case.
    judges: Counter[tuple[str, JudgeKind]]
    opinions: Opinions


def count_case(
    case: JudgedCase,
    track: Track,
    verdicts: Sequence[Judged],
    entries: tuple[str, ...],
    places: Mapping[str, int],
) -> CaseCounts:
    """`places` has each entry's place in `entries`."""
    task = track.task
    runs = [(places[run.bundle.id], run) for run in case.runs]
    first = [(entry, run) for entry, run in runs if run.attempt == 1]
    ruled = [(entry, run) for entry, run in first if run.rulings and run.status == "ok"]
    checked = task.takes_patches and task.scored(case.bugs.values())
    return CaseCounts(
        id=case.id,
        track=case.track,
        set_aside=case.set_aside,
        entries=entries,
        runs=np.array([(entry, *count_run(task, run)) for entry, run in runs], RUNS),
        ruled=np.array(
            [(entry, *(count(run) or 0 for count in OF_RULED_RUNS.values())) for entry, run in ruled], RULED
        ),
        successes=np.array([] if case.set_aside else _successes(task, case, runs), SUCCESSES),
        unmatched=np.array([] if case.set_aside else _unmatched(first), UNMATCHED),
        triaged={
            key: made
            for key, finding in case.findings.items()
            if finding.triage and (made := triaged(finding))
        },
        audited=audited([case]) if verdicts and track.judging == "shortlist" else [],
        self_checks=self_checks(eligible_verdicts(track, verdicts), case.basis) if checked else None,
        judges=Counter((verdict.judge, verdict.kind) for verdict in verdicts),
        opinions=opinions(case, track, verdicts, places),
    )


def _successes(task: Task, case: JudgedCase, runs: list[tuple[int, Run]]) -> list[tuple[int, ...]]:
    counting = task.scored(case.bugs.values())
    targets = {bugs[0].id: number for number, bugs in enumerate(task.targets(counting) if counting else ())}
    rows: list[tuple[int, ...]] = []
    for entry, run in runs:
        sure, expected, may_succeed = task.progress(run)
        for bug in may_succeed:
            if bug in targets:
                rows.append((entry, run.trial, run.attempt, targets[bug], bug in sure, bug in expected))
    return rows


def _unmatched(runs: list[tuple[int, Run]]) -> list[tuple[int, str, bool, bool]]:
    """One that several trials sent is awaited only if all of them wait for it."""
    awaited: dict[tuple[int, JudgedFinding], bool] = {}
    for entry, run in runs:
        for finding in run.false:
            awaited[entry, finding] = finding in run.decisive and awaited.get((entry, finding), True)
    return [(entry, finding.key, bool(finding.pending), waits) for (entry, finding), waits in awaited.items()]
