"""What each judge, taken alone, says about "this run found this bug", and how far they agree."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from needleboard.formats.verdict import Judged, Match, Outcome
from needleboard.matching.arrays import Ints
from needleboard.matching.model import JudgedCase, Run
from needleboard.matching.pairs import pair_votes
from needleboard.matching.rulings import Ruling, rule, rule_each
from needleboard.matching.run_verdicts import RunVerdicts

# One judge's own `found` column for the table of outcomes: 1, 0 or NO_OPINION.
Opinions = NDArray[np.int8]
NO_OPINION = -1


def opinions(case: JudgedCase, verdicts: Sequence[Judged]) -> dict[str, Opinions]:
    """Of every judge who said what was found on the case, whether its verdicts count or not."""
    by_judge: dict[str, list[Judged]] = {}
    for verdict in verdicts:
        if type(verdict) is Match or (type(verdict) is Outcome and verdict.check == "found"):
            by_judge.setdefault(verdict.judge, []).append(verdict)
    columns = {}
    for judge, own in by_judge.items():
        votes, _ = pair_votes(own, case.findings, case.bug_keys)
        rulings = {name: rule_each(by_bug) for name, by_bug in votes.items()}
        columns[judge] = _decisions(case, rulings, RunVerdicts(own, case.bug_keys, case.basis))
    return columns


def _decisions(case: JudgedCase, rulings: dict[str, dict[str, Ruling]], outcomes: RunVerdicts) -> Opinions:
    """One judge's decisions on first attempts, where its verdicts are enough to give one."""
    # A run with no finding has missed, but that is this judge's decision only if it read the whole case.
    read_all = bool(rulings) and len(rulings) == len(case.findings)
    # Laid out as `outcome_rows` are.
    decided = np.full((len(case.runs), 1 + len(case.scored_bugs)), NO_OPINION, np.int8)
    for row, run in enumerate(case.runs):
        if run.attempt > 1 or run.status != "ok":
            continue
        stated = outcomes.votes(run)[0] if outcomes else {}
        for place, bug in enumerate(case.scored_bugs, 1):
            cast = stated and (stated.get(("found", bug)) or stated.get(("found", None)))
            answer = rule(cast).answer if cast else _from_pairs(run, bug, rulings, read_all)
            if answer is not None:
                decided[row, place] = answer
    return decided.ravel()


def _from_pairs(run: Run, bug: str, rulings: dict[str, dict[str, Ruling]], read_all: bool) -> bool | None:
    answers, unread = [], False
    for finding in run.findings:
        if finding.name in rulings and (ruling := rulings[finding.name].get(bug)):
            answers.append(ruling.answer)
        elif bug in finding.matched or bug in finding.pending:
            unread = True
    if any(answers):
        return True
    return None if unread or None in answers or not (answers or read_all) else False


@dataclass(frozen=True)
class Agreement:
    """Two judges on the decisions that both made."""

    first: str
    second: str
    decisions: int
    agreement: float
    # Cohen's kappa. None when both always gave the same one answer.
    kappa: float | None


def agreements(boards: Iterable[Mapping[str, Opinions]]) -> list[Agreement]:
    """For each two judges who decided something in common, from each board's opinions by judge."""
    # How many decisions both made, how many alike, and how many times each said yes.
    shared: dict[tuple[str, str], Ints] = {}
    for by_judge in boards:
        for first, second in combinations(sorted(by_judge), 2):
            both = (by_judge[first] != NO_OPINION) & (by_judge[second] != NO_OPINION)
            ours, theirs = by_judge[first][both], by_judge[second][both]
            if both.any():
                counts = np.array([both.sum(), (ours == theirs).sum(), ours.sum(), theirs.sum()])
                shared[first, second] = shared.get((first, second), 0) + counts
    found = []
    for pair in sorted(shared):
        count = int(shared[pair][0])
        observed, yes_first, yes_second = (shared[pair][1:] / count).tolist()
        by_chance = yes_first * yes_second + (1 - yes_first) * (1 - yes_second)
        kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
        found.append(Agreement(*pair, count, observed, kappa))
    return found
