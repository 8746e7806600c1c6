"""`needleboard verify`."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.limits import MIB
from needleboard.formats.problems import Problem, as_private, has_errors, quoted
from needleboard.formats.text import counted, printable_lines
from needleboard.matching.run_verdicts import reproduces
from needleboard.public.log import Log, print_table, report, say, shown
from needleboard.store.loading import load_project
from needleboard.store.project import Project
from needleboard.store.writing.transaction import finish_interrupted
from needleboard.verify.handover import export_verdicts
from needleboard.verify.progress import Progress
from needleboard.verify.verifying import MEMORY_MIB, REPEATS, CaseState, Options, fix_cases, verify_cases

from .options import HERE, Held, OpenOnly, Root, known_names, parse_shard


def verify(
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    case: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this case. Repeatable.")] = None,
    repeats: Annotated[
        int, typer.Option(min=1, max=100, help="How often to test each case's buggy and fixed code.")
    ] = REPEATS,
    jobs: Annotated[int | None, typer.Option(min=1, help="Checks at once. Default: one a core.")] = None,
    shard: Annotated[
        str, typer.Option(metavar="I/N", help="Split the cases into N shares, and verify share I.")
    ] = "1/1",
    memory: Annotated[
        int, typer.Option(min=64, metavar="MIB", help="The memory limit of a check.")
    ] = MEMORY_MIB,
    expose: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR",
            exists=True,
            help="Show the sandbox this toolchain, read-only, and put it on PATH. Repeatable.",
        ),
    ] = None,
    again: Annotated[
        bool,
        typer.Option(
            "--again",
            help="Rerun what already has a verdict. A run that agrees with the verdict is not repeated.",
        ),
    ] = False,
    backlog: Annotated[
        float | None,
        typer.Option(min=0, metavar="SECONDS", help="After this long, test only the patches of new entries."),
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the verdicts for `settle --verified`.")
    ] = None,
) -> None:
    """Test each case and then each patch in a sandbox, and record the results as verdicts."""
    share = parse_shard(shard)
    finish_interrupted(root)
    project = load_project(root, held, open_only=open_only)
    only = known_names("case", case, project.cases)
    names = [name for name in fix_cases(project, share) if not only or name in only]
    log = Log(project)
    for name in sorted(only.difference(fix_cases(project))):
        log.say(f"{name} is on no fix board: it is a draft, clean, excluded or on no fix track.", name)
    exposed = [path.resolve() for path in expose or ()]
    options = Options(repeats, jobs, memory * MIB, exposed, again, math.inf if backlog is None else backlog)
    try:
        states = verify_cases(project, names, options, Progress(log, names))
    finally:
        if export:
            export_verdicts(project, names, export)
    problems: list[Problem] = []
    for state in states:
        found = case_problems(project, state) + _untold_demands(project, state)
        problems += as_private(found) if project.cases[state.name].held else found
    _summarise(log.visible(states, lambda state: state.name))
    tracks = project.benchmark.tracks.values()
    if any(track.task.takes_patches and track.judging != "tests" for track in tracks):
        say("A patch that passes counts once it has been read, in `needleboard review` or `judge`.")
    log.say_if_incomplete("Held cases are left out of this output; their results are in the held folder.")
    problems = shown(problems, of_named_cases=bool(only))
    report(problems)
    raise typer.Exit(1 if has_errors(problems) else 0)


def _summarise(states: list[CaseState]) -> None:
    results = [(state.name, *result) for state in states for result in patch_results(state)]
    if results:
        print_table("Patches", ("Case", "Entry", "Result", "Why"), results)
    for state in states:
        if state.evidence:
            say(f"Testing the code of {state.name} itself ended with:")
            print("\n".join(f"  | {line}" for line in printable_lines(state.evidence).splitlines()))
    tally = ", ".join(f"{count} {word}" for word, count in sorted(Counter(row[2] for row in results).items()))
    good = sum(state.reproduces is True and not (state.broken or state.problem) for state in states)
    say(f"{good} of {counted(len(states), 'case')} reproduced. Patches: {tally or 'none'}.")
    say(f"{counted(sum(state.ran for state in states), 'new run')}.")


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
            yield run, "passed", ""
        else:
            reasons = (outcome.reason or "" for outcome in outcomes if outcome.answer is None)
            yield run, "pending", next(reasons, "not run")


def _untold_demands(project: Project, state: CaseState) -> list[Problem]:
    cause = f"its tests expect what no prompt tells: {', '.join(map(quoted, state.untold))}"
    remedy = "tell it in the case's prompt or the bug's issue, loosen the tests, or set `demands: []`"
    path = project.truth_file(state.name)
    return [Problem(path, cause, remedy, field="checks", severity="warning")] if state.untold else []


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
    reasons = [state.broken] if state.broken else []
    reasons += [why for _, result, why in patch_results(state) if result == "pending"]
    if reasons:
        place = "its environment" if project.cases[state.name].environment else "the sandbox (see --expose)"
        remedy = f"check the test names and that {place} has all they need, then verify again"
        return [Problem(path, f"its results stay pending, since {reasons[0]}", remedy)]
    return []
