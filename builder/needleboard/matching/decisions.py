"""What each judge, taken alone, says about "this run found this bug"."""

from collections.abc import Sequence

from needleboard.formats.verdict import Judged, Match, Outcome
from needleboard.matching.model import JudgedCase, JudgedRun
from needleboard.matching.outcomes import RunVerdicts
from needleboard.matching.pairs import pair_votes
from needleboard.matching.rulings import Vote, rule

# By submission, trial and bug.
Decisions = dict[tuple[str, int, int], bool]


def detection_verdicts(verdicts: Sequence[Judged]) -> dict[str, list[Judged]]:
    """By judge, the verdicts that say what was found, whether they count or not."""
    by_judge: dict[str, list[Judged]] = {}
    for verdict in verdicts:
        if type(verdict) is Match or (type(verdict) is Outcome and verdict.check == "found"):
            by_judge.setdefault(verdict.judge, []).append(verdict)
    return by_judge


def decisions(case: JudgedCase, own_verdicts: Sequence[Judged]) -> Decisions:
    """One judge's decisions on first attempts, where its verdicts are enough to give one."""
    index = {key: number for number, key in enumerate(case.pairs.keys)}
    votes, _ = pair_votes(own_verdicts, index, dict(zip(case.bug_keys, case.bugs, strict=True)))
    outcomes = RunVerdicts(own_verdicts, case.bug_keys, case.basis)
    # Only a judge who read every finding of the case can be said to have seen the silent runs.
    read_all = bool(votes) and len(votes) == len(index)
    decided: Decisions = {}
    for run in case.runs:
        if run.attempt > 1 or run.status != "ok":
            continue
        stated = outcomes.votes(run)[0] if outcomes else {}
        for bug in range(len(case.bugs)):
            cast = stated.get(("found", bug)) or stated.get(("found", None))
            answer = rule(cast).answer if cast else _from_pairs(case, run, bug, votes, read_all)
            if answer is not None:
                decided[run.bundle.id, run.trial, bug] = answer
    return decided


def _from_pairs(
    case: JudgedCase, run: JudgedRun, bug: int, votes: dict[int, dict[int, list[Vote]]], read_all: bool
) -> bool | None:
    answers = {f: rule(votes[f][bug]).answer for f in run.findings if bug in votes.get(f, ())}
    if any(answers.values()):
        return True
    pairs = case.pairs
    unread = any((pairs.matched[f] | pairs.pending[f]) >> bug & 1 for f in run.findings if f not in answers)
    return None if unread or None in answers.values() or not (answers or read_all) else False
