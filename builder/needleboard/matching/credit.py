"""The central rule: which bugs a run has found, and which of its findings are false."""

from needleboard.formats.metrics import Metric
from needleboard.formats.truth import BugIds
from needleboard.formats.verdict import Triage

from .model import NO_BUGS, JudgedFinding, Run


def credit(run: Run, ranked_by: Metric | None) -> None:
    """Fill in what a run found and what is false. `ranked_by` is None if its findings rank nothing."""
    # A run has found each bug that counts and that one of its findings matches.
    run.confirmed = NO_BUGS.union(*[finding.matched for finding in run.findings]).intersection(run.bugs)
    run.same_file = NO_BUGS.union(*[finding.same_file for finding in run.findings])
    denied = _apply_run_verdicts(run) if run.rulings else NO_BUGS
    run.unsure -= run.confirmed
    run.estimated = run.confirmed
    run.possible = run.confirmed | run.unsure

    for finding in run.findings:
        if finding.pending:
            could_earn = finding.pending.intersection(run.bugs) - run.confirmed - denied
            run.possible |= could_earn
            run.estimated |= could_earn & finding.accepted
            if decisive := _decisive(finding, could_earn, ranked_by):
                run.decisive[finding] = decisive
            elif not finding.matched:
                run.unjudged += 1
        # A finding is false if it matches no bug. Until it has a verdict, the matcher's guess stands in.
        if not (finding.matched or finding.pending & finding.accepted or _repeats_a_match(finding, run)):
            run.false.append(finding)


def _decisive(finding: JudgedFinding, could_earn: BugIds, ranked_by: Metric | None) -> BugIds:
    """The pending bugs on which a verdict can change the ranked figure."""
    if ranked_by is None:
        return NO_BUGS
    if finding.matched or not ranked_by.counts_false_findings:
        return could_earn
    # A metric that counts false findings also turns on whether the finding is false.
    return finding.pending


def _apply_run_verdicts(run: Run) -> BugIds:
    """Apply the verdicts on "did this run find this bug?", and return the bugs that they deny.

    Such a verdict overrules the findings' matches, unless a judge with more authority gave the match.
    """
    denied = NO_BUGS
    for bug in run.bugs:
        if (outcome := run.ruling("found", bug)) is None:
            continue
        on_findings = (finding.rulings.get(bug) for finding in run.findings)
        if any(ruling and ruling.answer and ruling.authority > outcome.authority for ruling in on_findings):
            continue
        if outcome.answer is None:
            run.unsure |= {bug}
        elif outcome.answer:
            run.confirmed |= {bug}
        else:
            denied |= {bug}
    run.confirmed -= denied
    return denied


def _repeats_a_match(finding: JudgedFinding, run: Run) -> bool:
    """Whether a judge called it a repeat of another finding of this run that matches a bug."""
    if not finding.triage or finding.triage.answer != "repeat":
        return False
    verdicts = finding.triage.verdicts
    repeated = {key for verdict in verdicts if isinstance(verdict, Triage) for key in verdict.repeats}
    return any(other.matched and other.key in repeated for other in run.findings)
