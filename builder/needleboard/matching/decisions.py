"""What each judge, taken alone, says about "this run found this bug"."""

from collections.abc import Sequence

from needleboard.formats.verdict import Judged, Match, Outcome
from needleboard.matching.model import JudgedCase, Run
from needleboard.matching.outcomes import RunVerdicts
from needleboard.matching.pairs import pair_votes
from needleboard.matching.rulings import Vote, rule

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
        for bug in case.bugs:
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
