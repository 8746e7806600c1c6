"""`needleboard run`."""

import sys
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.bundle import Bundle
from needleboard.formats.problems import Problem, raise_errors
from needleboard.formats.text import counted, printable
from needleboard.public.log import Log, report, say
from needleboard.store.bundles import load_bundles
from needleboard.store.cases import load_valid_cases
from needleboard.store.held_rows import require_recipients
from needleboard.store.project import named_held_folder
from needleboard.store.slips import unstated_diffs
from needleboard.store.transaction import finish_interrupted
from needleboard.submit.run.attempts import CommandRunner, Tool
from needleboard.submit.run.journal import Attempt
from needleboard.submit.run.running import Plan, run_track

from .engines import EngineOptions, describe_engine, engine_runner
from .entry import SubmissionOptions, make_submission
from .options import HERE, Root, known_names, with_options

DEFAULT_SECONDS = 1800


@with_options("entry", SubmissionOptions)
@with_options("engine", EngineOptions)
def run(
    entry: SubmissionOptions,
    engine: EngineOptions,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="-- COMMAND…", help="The tool, run in each checkout.")
    ] = None,
    root: Root = HERE,
    held: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The held folder, for private code.")
    ] = None,
    trials: Annotated[int, typer.Option(min=1, max=1000, help="Independent repeats of each case.")] = 1,
    attempts: Annotated[int, typer.Option(min=1, max=1000, help="Tries at a fix, after public tests.")] = 1,
    jobs: Annotated[int | None, typer.Option(min=1, help="Runs at once. Default: one a core.")] = None,
    timeout: Annotated[
        float | None,
        typer.Option(min=0.01, metavar="SECONDS", help="Default: the track's limit, or 30 minutes."),
    ] = None,
    ok_exit: Annotated[
        list[int] | None, typer.Option(metavar="CODE", help="An exit code that means success. Repeatable.")
    ] = None,
    cost_usd: Annotated[
        float | None,
        typer.Option(min=0, max=1_000_000, metavar="USD", help="The cost of each run that reports none."),
    ] = None,
    case: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Try this case alone. Repeatable.")
    ] = None,
    retry_errors: Annotated[bool, typer.Option("--retry-errors", help="Run the failed runs again.")] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Discard an unfinished run.")] = False,
) -> None:
    """Run a tool on every case of a track and write its bundle. Repeat the command to resume."""
    finish_interrupted(root)
    project = load_valid_cases(root)
    name, submission = make_submission(project, entry, describe_engine(engine, entry))
    track = project.benchmark.tracks[submission.track]
    cases = project.cases_of(submission.track, submission.edition)
    if attempts > 1 and not (
        track.task.takes_patches and any(task_case.public_test for task_case in cases.values())
    ):
        raise typer.BadParameter(
            "it needs a fix track whose cases have a `public_test`", param_hint="--attempts"
        )
    if any(task_case.held for task_case in cases.values()):
        require_recipients(project)
    if (folder := named_held_folder(project, held)) and folder.is_dir():
        project.held_folder = folder
    report(problem for problem in unstated_diffs(project) if problem.field == f"tracks.{submission.track}")
    only = known_names("case", case, cases)

    seconds = min(filter(None, (timeout, track.limits.seconds)), default=DEFAULT_SECONDS)
    runner = engine_runner(engine, project, submission, seconds, attempts)
    if bool(runner) == bool(words):
        raise typer.BadParameter("give either a command after `--`, or an agent or bot", param_hint="COMMAND")
    runner = runner or CommandRunner(
        Tool(words or [], submission.track, seconds, attempts, tuple(sorted(ok_exit or ())))
    )
    plan = Plan(trials, jobs, only, retry_errors, restart, cost_usd, keep_date=not entry.date)
    bundle = run_track(
        project, Bundle(name, submission, []), runner, plan, partial(_show_progress, Log(project))
    )
    if bundle is None:
        say("No bundle yet. Repeat the command without --case to run the other cases.")
        return
    folder = root / "submissions" / name
    statuses = ", ".join(
        f"{count} {word}" for word, count in Counter(row.status for row in bundle.rows).items()
    )
    handed_in = _handed_in(sum(len(row.findings) for row in bundle.rows), len(bundle.patches))
    say(f"Wrote {folder}: {counted(len(bundle.rows), 'run')} ({statuses}), {handed_in}.")
    problems: list[Problem] = []
    load_bundles(project, problems, [folder])
    raise_errors(problems)
    report(problems)


def _show_progress(log: Log, done: int, total: int, attempts: list[Attempt], logs: Path) -> None:
    for made in attempts:
        row = made.row
        # A vendor's own workflow can have a public log.
        handed_in = f"{_handed_in(len(row.findings), int(bool(made.patch)))}, " * log.shows(row.case)
        lines = [f"[{done}/{total}] {row.numbered(row.case)}: {row.status}, {handed_in}{row.seconds:.1f} s"]
        lines += [f"    {note}" for note in made.notes[:10] if log.shows(row.case)]
        if made.notes:
            lines.append(f"    {counted(len(made.notes), 'note')} and its whole output are in {logs}")
        print("\n".join(map(printable, lines)), file=sys.stderr)


def _handed_in(findings: int, patches: int) -> str:
    return counted(findings, "finding") + (f", {counted(patches, 'patch', 'patches')}" if patches else "")
