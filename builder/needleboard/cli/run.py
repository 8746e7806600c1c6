"""`needleboard run`."""

import math
import os
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.bundle import Bundle
from needleboard.formats.keys import key_of
from needleboard.formats.limits import MIB
from needleboard.formats.problems import Problem, quoted, raise_errors
from needleboard.formats.text import counted, printable
from needleboard.public.log import Log, report, say
from needleboard.run.attempts import CommandRunner
from needleboard.run.commits import take_commits
from needleboard.run.journal import Attempt
from needleboard.run.running import Plan, TrackRun
from needleboard.run.starting import Tool
from needleboard.store.cases import load_valid_cases
from needleboard.store.entries.bundles import load_bundles
from needleboard.store.held.held_rows import require_recipients
from needleboard.store.project import Project, named_held_folder
from needleboard.store.slips import unstated_diffs
from needleboard.store.writing.transaction import finish_interrupted
from needleboard.submit.conditions import require_truth_access, tells_held_truth

from .agents import AgentOptions, agent_runner, describe_agent
from .bots import BotOptions, bot_runner, describe_bot
from .entry import SubmissionOptions, make_submission, unstated
from .options import HERE, Root, known_names, misuse, require_posix
from .reading_options import ReadingOptions


def run(
    reading: ReadingOptions,
    agents: AgentOptions,
    bots: BotOptions,
    entry: SubmissionOptions,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="-- COMMAND…", help="The tool, run in each checkout.")
    ] = None,
    root: Root = HERE,
    held: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The held folder. Only needed if cases have private code, or prompts describe held bugs.",
        ),
    ] = None,
    trials: Annotated[int, typer.Option(min=1, max=1000, help="Independent repeats of each case.")] = 1,
    attempts: Annotated[
        int,
        typer.Option(
            min=1,
            max=1000,
            help="Let the tool try a fix up to N times, until the case's `public_test` passes. Not "
            "for agents.",
        ),
    ] = 1,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Runs at once. Default: one a core, or 3 for a bot.")
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(
            min=0.01,
            metavar="SECONDS",
            help="Stop a run sooner than the track would. Raising it reruns only the runs that timed out.",
        ),
    ] = None,
    ok_exit: Annotated[
        list[int] | None, typer.Option(metavar="CODE", help="An exit code that means success. Repeatable.")
    ] = None,
    cost_usd: Annotated[
        float | None,
        typer.Option(min=0, max=1_000_000, metavar="USD", help="The cost of each run that reports none."),
    ] = None,
    case: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="Run only this case for now. The bundle is written once all cases have run. Repeatable.",
        ),
    ] = None,
    pilot: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Write a bundle of N cases, the same for every tool."),
    ] = None,
    retry_errors: Annotated[
        bool, typer.Option("--retry-errors", help="Rerun each `error`. Its cost is added to the new run's.")
    ] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Discard an unfinished run.")] = False,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Go on even if the first runs all fail in the same way.")
    ] = False,
    on_host: Annotated[
        bool, typer.Option("--on-host", help="Run the command here, not in the cases' environments.")
    ] = False,
    env: Annotated[
        list[str] | None,
        typer.Option(metavar="VARIABLE", help="Give the command this variable in a container. Repeatable."),
    ] = None,
    memory: Annotated[
        int, typer.Option(min=64, metavar="MIB", help="The memory limit of a container.")
    ] = 4096,
) -> None:
    """Run a tool on every case of a track and write its bundle. Repeat the command to resume."""
    require_posix("run", "run the tool yourself and use `needleboard bundle`")
    extractor = reading.extractor()
    if timeout and not math.isfinite(timeout):
        misuse("timeout", "give a number of seconds, or leave it out")
    for variable in set(env or ()) - os.environ.keys():
        misuse("env", f"{quoted(variable.partition('=')[0])} is not the name of a variable that is set")
    finish_interrupted(root)
    project = load_valid_cases(root)
    known = describe_agent(agents, entry, attempts, bots.bot) | describe_bot(bots, entry)
    name, submission = make_submission(project, entry, known)
    track = project.track(submission.track, submission.edition)
    cases = project.cases_of(submission.track, submission.edition)
    if attempts > 1 and not (
        track.task.takes_patches and any(task_case.public_test for task_case in cases.values())
    ):
        raise typer.BadParameter(
            "it needs a fix track whose cases have a `public_test`", param_hint="--attempts"
        )
    if any(task_case.held for task_case in cases.values()):
        if pilot:
            misuse("pilot", "this track has held cases, and a bundle must answer them all; try --case")
        require_recipients(project)
    if (folder := named_held_folder(project, held)) and folder.is_dir():
        project.held_folder = folder
    require_truth_access(project, submission, held)
    report(problem for problem in unstated_diffs(project) if problem.field == f"tracks.{submission.track}")
    # In the order of their digests the cases are a fair sample, and a larger pilot holds a smaller one.
    only = {*known_names("case", case, cases), *sorted(cases, key=key_of)[: pilot or 0]}
    take_commits(project, submission, only)

    seconds = min(filter(None, (timeout, track.limits.seconds)), default=None)
    runner = agent_runner(agents, project, submission, seconds) or bot_runner(bots, project, submission)
    if bool(runner) == bool(words):
        raise typer.BadParameter("give either a command after `--`, or an agent or bot", param_hint="COMMAND")
    if runner and reading.format:
        misuse("format", "it is for a command's output, not an agent's or a bot's")
    network, variables = submission.network is not False, tuple(env or ())
    tool = Tool(
        words or [], attempts, ok_exit or [], reading.form(), on_host, memory * MIB, network, variables
    )
    runner = runner or CommandRunner(project, track, tool, say)
    plan = Plan(
        extractor,
        trials,
        jobs,
        only,
        bool(pilot),
        retry_errors,
        restart,
        keep_going,
        cost_usd,
        keep_date=not entry.date,
        logs=reading.logs,
        secrets=[*reading.secrets, *variables],
        seconds=seconds,
    )
    if condition := tells_held_truth(project, submission):
        say(f"With {condition}, the tool and any service that it calls are told the held bugs.")
    progress = partial(_show_progress, Log(project))
    bundle = TrackRun(project, Bundle(name, submission, []), runner, plan, progress, report).finish()
    if bundle is None:
        say("No bundle yet. Repeat the command without --case to run the other cases.")
        return
    _describe_bundle(project, bundle, had_all_the_time=bool(seconds) and seconds == track.limits.seconds)
    if pilot:
        say("Compare pilots with `needleboard score --pilot`. Repeat the command without --pilot to finish.")


def _describe_bundle(project: Project, bundle: Bundle, *, had_all_the_time: bool) -> None:
    name = bundle.id
    folder = project.root / "submissions" / name
    statuses = ", ".join(
        f"{count} {word}" for word, count in Counter(row.status for row in bundle.rows).items()
    )
    handed_in = _handed_in(sum(len(row.findings) for row in bundle.rows), len(bundle.patches))
    say(f"Wrote {folder}: {counted(len(bundle.rows), 'run')} ({statuses}), {handed_in}.")
    problems: list[Problem] = []
    load_bundles(project, problems, [folder])
    raise_errors(problems)
    report(
        problems + unstated(project, name, bundle.submission, "repeat the command, which runs nothing, with")
    )
    if any(row.status == "error" for row in bundle.rows):
        say("Failed runs are misses. Repeat the command with --retry-errors to run them again.")
    if not had_all_the_time and any(row.status == "timeout" for row in bundle.rows):
        say("The track allows more time. A higher --timeout reruns only the runs that timed out.")


def _show_progress(log: Log, done: int, total: int, attempts: list[Attempt], logs: Path) -> None:
    for made in attempts:
        row = made.row
        # A vendor's own workflow can have a public log.
        handed_in = f", {_handed_in(len(row.findings), int(bool(made.patch)))}" if log.shows(row.case) else ""
        time = "" if row.seconds is None else f", {row.seconds:.1f} s"
        outcome = "kept for a model to read" if made.is_unread else f"{row.status}{handed_in}"
        lines = [f"[{done}/{total}] {row.numbered(row.case)}: {outcome}{time}"]
        lines += [f"    {note}" for note in made.notes[:10] if log.shows(row.case)]
        if made.notes:
            lines.append(f"    {counted(len(made.notes), 'note')} and its whole output are in {logs}")
        print("\n".join(map(printable, lines)), file=sys.stderr)


def _handed_in(findings: int, patches: int) -> str:
    return counted(findings, "finding") + (f", {counted(patches, 'patch', 'patches')}" if patches else "")
