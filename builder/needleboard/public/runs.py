"""A run on an open case, as the public sees it: what it said, what was made of that, and why."""

from itertools import repeat

from needleboard.formats.bundle import Finding
from needleboard.formats.verdict import JudgeKind, Match
from needleboard.matching.model import JudgedFinding, Run

from .model import BugResult, PublicFinding, PublicRun, Vote

_NOT_ANSWERED = {
    "error": "The run failed.",
    "timeout": "The run timed out.",
    "missing": "The entry has no run on this case.",
    "over-limit": "The run went over the track’s limit of cost or time.",
    "contaminated": "The run looked up the answer, so it counts as a miss.",
}
_FAILED = {
    "applies": "The patch does not apply.",
    "target": "The bug is still there.",
    "preservation": "It broke something else.",
}


def public_run(run: Run, bug_keys: dict[str, str], takes_patches: bool) -> PublicRun:
    findings = list(map(_finding, run.findings, run.as_written, repeat(bug_keys)))
    if run.rulings or any(finding.triage for finding in findings):
        findings = [_in_its_run(run, *pair) for pair in zip(findings, run.findings, strict=True)]
    if run.status in ("contaminated", "over-limit") and run.row:
        findings = [PublicFinding(finding, (), (), (), None, "not counted") for finding in run.row.findings]
    row = run.row
    return PublicRun(
        entry=run.bundle.id,
        trial=run.trial,
        attempt=run.attempt,
        status=run.status,
        cost_usd=row.cost_usd if row else None,
        seconds=row.seconds if row else None,
        said=sorted(findings, key=_matches_first),
        any_false=bool(run.false),
        bugs={bug: _bug_result(run, bug) for bug in run.bugs},
        patch=run.patch,
        fixed=run.fixed,
        rulings={subject: ruling for (subject, bug), ruling in run.rulings.items() if bug is None},
        input_tokens=row.input_tokens if row else None,
        output_tokens=row.output_tokens if row else None,
        log=row.log if row else None,
        why=_NOT_ANSWERED.get(run.status) or (_why_fixed_or_not(run) if takes_patches and run.bugs else None),
    )


def _matches_first(public: PublicFinding) -> tuple[bool, bool, str, int]:
    return not public.matches, not public.pending, public.finding.file or "", public.finding.line or 0


def _finding(judged: JudgedFinding, as_written: Finding, bug_keys: dict[str, str]) -> PublicFinding:
    if not (judged.matched or judged.pending or judged.rulings):
        return PublicFinding(as_written, (), (), (), judged.triage)
    return PublicFinding(
        finding=as_written,
        matches=tuple(sorted(judged.matched)),
        pending=tuple(sorted(judged.pending)),
        verdicts=_votes(judged, bug_keys),
        triage=None if judged.matched else judged.triage,
    )


def _votes(judged: JudgedFinding, bug_keys: dict[str, str]) -> tuple[Vote, ...]:
    """One for each judge and reason, so that a judge who was asked bug by bug keeps every reason."""
    answers: dict[tuple[str, JudgeKind, str | None], list[str]] = {}
    for bug, ruling in sorted(judged.rulings.items()):
        for verdict in ruling.verdicts:
            assert type(verdict) is Match
            answer = f"no answer on {bug}"
            if verdict.answer is not None:
                # By digest, as the bug may have been given another id since.
                describes = bug_keys[bug] in map(verdict.bugs.get, verdict.answer)
                answer = f"describes {bug}" if describes else f"not {bug}"
                answer += "" if ruling.answer in (None, describes) else " (outvoted)"
            answers.setdefault((verdict.judge, verdict.kind, verdict.reason), []).append(answer)
    return tuple(
        [Vote(judge, kind, ", ".join(sorted(said)), why) for (judge, kind, why), said in answers.items()]
    )


def _in_its_run(run: Run, public: PublicFinding, judged: JudgedFinding) -> PublicFinding:
    """What a finding earns depends on the run's other findings, and on verdicts on the run as a whole."""
    counting = run.bugs.keys() & judged.matched
    if counting and counting.isdisjoint(run.confirmed):
        return public._replace(aside="overruled")
    if not (judged.matched or judged.pending) and judged.triage and judged not in run.false:
        return public._replace(aside="repeat")
    return public


def _why_fixed_or_not(run: Run) -> str | None:
    if run.rests_on_reading and run.fixed is None:
        return "It passes the checks, and awaits a judge’s reading."
    if run.rests_on_reading and not run.fixed:
        return "It passes the checks, but was judged not to be a genuine fix."
    if run.fixed is None:
        return "It awaits verification."
    failed = [check for check in _FAILED if run.answer(check) is False]
    if run.fixed:
        return "A judge overruled its checks." if failed else None
    checks = max((ruling.authority for check in failed if (ruling := run.ruling(check))), default=-1)
    denials = (ruling for (subject, _), ruling in run.rulings.items() if subject == "fixed")
    if any(ruling.answer is False and ruling.authority > checks for ruling in denials):
        return "It was judged not to resolve the case."
    # A patch that does not apply fails the other checks too, which says nothing more.
    said = " ".join(_FAILED[check] for check in (["applies"] if "applies" in failed else failed))
    return said or (None if run.row and run.row.patch else "It sent no patch.")


def _bug_result(run: Run, bug: str) -> BugResult:
    outcome, detection = run.ruling("found", bug), run.detection(bug)
    rulings = {name: ruling for (name, of), ruling in run.rulings.items() if of == bug and name != "found"}
    if bug in run.confirmed:
        return BugResult("found", detection, None, outcome, rulings)
    if bug in run.possible:
        return BugResult("pending", detection, "It awaits a verdict.", outcome, rulings)
    if run.status != "ok":
        why = _NOT_ANSWERED[run.status]
    elif run.row and outcome and outcome.answer is False:
        why = "A judge ruled that the run did not find it."
    elif run.row is None:
        why = "The source does not credit it with this bug, and published no findings."
    elif not run.findings:
        why = "It reported nothing on this case."
    elif bug in run.same_file:
        why = "It reported on the right file, but not this bug."
    else:
        why = "None of its findings describes this bug."
    return BugResult("missed", detection, why, outcome, rulings)
