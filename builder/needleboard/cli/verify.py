"""`needleboard verify`."""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from needleboard.cli.options import HERE, Held, OpenOnly, Root, known_names
from needleboard.formats.limits import MIB
from needleboard.formats.problems import Problem, as_private
from needleboard.formats.text import counted, printable_lines
from needleboard.public.log import Log, print_table, report, say, shown
from needleboard.store.changes import finish_interrupted
from needleboard.store.loading import load_project
from needleboard.verify.summary import case_problems, patch_results
from needleboard.verify.verifying import CaseState, Options, fix_cases, verify


def command(
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    case: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this case. Repeatable.")] = None,
    repeats: Annotated[int, typer.Option(min=1, max=100, help="Runs of each case's own code.")] = 3,
    jobs: Annotated[int | None, typer.Option(min=1, help="Checks at once. Default: one a core.")] = None,
    shard: Annotated[
        str, typer.Option(metavar="I/N", help="Take the I-th of N shares of the cases.")
    ] = "1/1",
    memory: Annotated[int, typer.Option(min=64, metavar="MIB", help="The memory limit of a check.")] = 2048,
    expose: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", exists=True, help="A toolchain to show the sandbox, read-only. Repeatable."
        ),
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Rerun what already has a verdict.")] = False,
) -> None:
    """Test each case and then each patch in a sandbox, and record the results as verdicts."""
    share = _shard(shard)
    finish_interrupted(root)
    project = load_project(root, held, open_only=open_only)
    only = known_names("case", case, project.cases)
    names = [name for name in fix_cases(project, share) if not only or name in only]
    log = Log(project)
    for name in sorted(only.difference(fix_cases(project))):
        log.say(f"{name} is on no fix board: it is a draft, clean, excluded or on no fix track.", name)
    counts_work = log.shows(*names)

    def show_progress(name: str, done: int, total: int) -> None:
        # The count would include held work.
        if log.shows(name):
            print(f"[{done}/{total}] {name}" if counts_work else name, file=sys.stderr)

    exposed = [path.resolve() for path in expose or ()]
    options = Options(repeats, jobs, memory * MIB, exposed, again)
    states = verify(project, names, options, show_progress)
    problems: list[Problem] = []
    for state in states:
        found = case_problems(project, state)
        problems += as_private(found) if project.cases[state.name].held else found
    _summarise(log.visible(states, lambda state: state.name))
    log.say_if_incomplete("Held cases are left out of this output; their results are in the held folder.")
    problems = shown(problems, of_named_cases=bool(only))
    report(problems)
    raise typer.Exit(1 if any(problem.severity == "error" for problem in problems) else 0)


def _summarise(states: list[CaseState]) -> None:
    results = [(state.name, *result) for state in states for result in patch_results(state)]
    if results:
        print_table("Patches", ("Case", "Entry", "Result", "Why"), results)
    for state in states:
        if state.evidence:
            say(f"A check on the code of {state.name} itself ended with:")
            print("\n".join(f"  | {line}" for line in printable_lines(state.evidence).splitlines()))
    tally = ", ".join(f"{count} {word}" for word, count in sorted(Counter(row[2] for row in results).items()))
    good = sum(state.reproduces is True for state in states)
    say(f"{good} of {counted(len(states), 'case')} reproduced. Patches: {tally or 'none'}.")
    say(f"{counted(sum(state.ran for state in states), 'new run')}.")


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise typer.BadParameter("write it as 2/4, counting from 1", param_hint="--shard")
    return int(found[1]), int(found[2])
