"""What `verify` has to say about a case."""

from collections.abc import Iterator

from needleboard.formats.problems import Problem
from needleboard.matching.reproduction import reproduces
from needleboard.store.project import Project
from needleboard.verify.checking import human_fixes
from needleboard.verify.verifying import CaseState


def patch_results(state: CaseState) -> Iterator[tuple[str, str, str]]:
    """Each run that sent a patch, its result and the reason."""
    sent = sorted((run, work) for work, (_, runs) in state.patches.items() for run in runs)
    for run, work in sent:
        outcomes = state.outcomes(work)
        if state.reproduces is False:
            yield run, "not counted", "the case does not reproduce"
        elif failed := next((outcome for outcome in outcomes if outcome.answer is False), None):
            check = "" if failed.check == "applies" else f"{failed.check}: "
            yield run, "failed", check + (failed.reason or "")
        elif state.has_outcome(work):
            yield run, "resolved", ""
        else:
            reasons = (outcome.reason or "" for outcome in outcomes if outcome.answer is None)
            yield run, "pending", next(reasons, "not run")


def case_problems(project: Project, state: CaseState) -> list[Problem]:
    """An error where work is left undone, and a warning where the case itself is at fault."""
    path = project.truth_file(state.name)
    if state.problem:
        return [state.problem]
    if state.reproduces is False:
        wrong = [repeat for repeat in state.reproductions if reproduces([repeat], repeat.basis) is False]
        how = f" ({wrong[0].version} code: {wrong[0].reason})" if wrong else ""
        remedy = "correct its checks or fix, or use --again if the machine was at fault"
        return [
            Problem(path, f"the case does not reproduce and cannot count{how}", remedy, severity="warning")
        ]
    reasons = [repeat.reason for repeat in state.reproductions if repeat.target is None]
    reasons += [why for _, result, why in patch_results(state) if result == "pending"]
    if reasons:
        remedy = (
            "check the test names and that the sandbox has the commands (see --expose), then verify again"
        )
        return [Problem(path, f"its results stay pending, since {reasons[0]}", remedy)]
    if not human_fixes(project.truth[state.name]):
        cause = "with no human fix, nothing shows that the target check can be passed"
        return [Problem(path, cause, "give the bug its `fix`", severity="warning")]
    return []
