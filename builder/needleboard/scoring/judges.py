"""What each judge, taken alone, says about "this run found this bug", and how far they agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from needleboard.formats.verdict import Judged, Match, Outcome
from needleboard.matching.cases import Judgements
from needleboard.matching.model import JudgedCase, Run
from needleboard.matching.outcomes import RunVerdicts
from needleboard.matching.pairs import pair_votes
from needleboard.matching.rulings import Vote, rule
from needleboard.store.project import Project

# By submission, trial and bug.
Decisions = dict[tuple[str, int, str], bool]


def detection_verdicts(verdicts: Sequence[Judged]) -> dict[str, list[Judged]]:
    """By judge, the verdicts that say what was found, whether they count or not."""
    by_judge: dict[str, list[Judged]] = {}
    for verdict in verdicts:
        if type(verdict) is Match or (type(verdict) is Outcome and verdict.check == "found"):
            by_judge.setdefault(verdict.judge, []).append(verdict)
    return by_judge


def decisions(case: JudgedCase, verdicts: Sequence[Judged]) -> Decisions:
    """One judge's decisions on first attempts, where its verdicts are enough to give one."""
    votes, _ = pair_votes(verdicts, case.findings, case.bug_keys)
    outcomes = RunVerdicts(verdicts, case.bug_keys, case.basis)
    # Only a judge who read every finding of the case can be said to have seen the silent runs.
    read_all = bool(votes) and len(votes) == len(case.findings)
    decided: Decisions = {}
    for run in case.runs:
        if run.attempt > 1 or run.status != "ok":
            continue
        stated = outcomes.votes(run)[0] if outcomes else {}
        for bug in run.bugs:
            cast = stated.get(("found", bug)) or stated.get(("found", None))
            answer = rule(cast).answer if cast else _from_pairs(run, bug, votes, read_all)
            if answer is not None:
                decided[run.bundle.id, run.trial, bug] = answer
    return decided


def _from_pairs(run: Run, bug: str, votes: dict[str, dict[str, list[Vote]]], read_all: bool) -> bool | None:
    answers, unread = [], False
    for finding in run.findings:
        if cast := votes.get(finding.key, {}).get(bug):
            answers.append(rule(cast).answer)
        elif bug in finding.matched or bug in finding.pending:
            unread = True
    if any(answers):
        return True
    return None if unread or None in answers or not (answers or read_all) else False


# By judge, then by track and case.
Opinions = dict[str, dict[tuple[str, str], Decisions]]


@dataclass(frozen=True)
class Agreement:
    """Two judges on the decisions that both made."""

    first: str
    second: str
    decisions: int
    agreement: float
    # Cohen's kappa. None when both always gave the same one answer.
    kappa: float | None


def opinions(project: Project, judgements: Judgements) -> Opinions:
    """Every judge's own decisions. Empty when there is nobody to compare with."""
    by_case = {case: detection_verdicts(verdicts) for case, verdicts in project.verdicts.items()}
    result: Opinions = {
        judge: {} for judge in sorted({judge for by_judge in by_case.values() for judge in by_judge})
    }
    if len(result) < 2:
        return {}
    for track, cases in judgements.items():
        for name, case in cases.items():
            for judge, verdicts in by_case.get(name, {}).items() if not case.set_aside else ():
                result[judge][track, name] = decisions(case, verdicts)
    return result


def agreements(all_opinions: Opinions, cases: set[str]) -> list[Agreement]:
    """For each two judges who decided something in common among the given cases."""
    found = []
    for (first, ours), (second, theirs) in combinations(all_opinions.items(), 2):
        both = [
            (answer, theirs[place][question])
            for place in ours.keys() & theirs.keys()
            if place[1] in cases
            for question, answer in ours[place].items()
            if question in theirs[place]
        ]
        if count := len(both):
            observed = sum(a == b for a, b in both) / count
            yes_first, yes_second = (sum(answers) / count for answers in zip(*both, strict=True))
            by_chance = yes_first * yes_second + (1 - yes_first) * (1 - yes_second)
            kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
            found.append(Agreement(first, second, count, observed, kappa))
    return found
