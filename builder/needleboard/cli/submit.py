"""`needleboard run` and `bundle`, the two ways to make an entry."""

import datetime
import re
import sys
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from needleboard.formats.bundle import Bundle, Submission
from needleboard.formats.encrypted import ENCRYPTED
from needleboard.formats.fields import FORMAT, ID_REMEDY, is_id, to_id
from needleboard.formats.problems import DataError, Problem, raise_errors, refusal, suggest
from needleboard.formats.text import counted, printable
from needleboard.public.log import Log, report, say
from needleboard.store.bundles import board_of, load_bundles
from needleboard.store.cases import load_valid_cases
from needleboard.store.document import Document
from needleboard.store.files import spelled_as
from needleboard.store.held_rows import require_recipients
from needleboard.store.parse import parse
from needleboard.store.project import Project, named_held_folder
from needleboard.store.slips import unstated_diffs
from needleboard.store.transaction import finish_interrupted, transaction
from needleboard.submit.bundling import checked_files, fit_limits, make_bundle, readable_inputs
from needleboard.submit.gathering import Choices, Gatherer
from needleboard.submit.run.attempts import Tool
from needleboard.submit.run.journal import Attempt
from needleboard.submit.run.running import Plan, run_track

from .options import HERE, Root, known_name, known_names, misuse, with_options


def _option(names: str, metavar: str | None, text: str) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=text, rich_help_panel="The entry")


@dataclass(frozen=True)
class SubmissionOptions:
    """What the command line says about an entry."""

    tool: Annotated[str, _option("--tool", "NAME", "The tool's name.")]
    organization: Annotated[
        str | None, _option("--organization", "NAME", "Who answers for the entry. Default: the tool's name.")
    ] = None
    track: Annotated[str | None, _option("--track", "ID", "Needed if there are several tracks.")] = None
    conditions: Annotated[
        list[str] | None, _option("--condition", "NAME=VALUE", "Once for each condition of the track.")
    ] = None
    id: Annotated[
        str | None,
        _option("--id", "ID", "The bundle's folder name. Default: from tool, version, track and conditions."),
    ] = None
    date: Annotated[str | None, _option("--date", "DATE", "When the tool was run. Default: today.")] = None
    edition: Annotated[int | None, _option("--edition", "N", "Default: the track's latest.")] = None
    version: Annotated[str | None, _option("--version", "TEXT", "The tool's version.")] = None
    model: Annotated[str | None, _option("--model", "NAME", "The language model behind it.")] = None
    url: Annotated[str | None, _option("--url", "URL", "The tool's home page.")] = None
    kind: Annotated[str | None, _option("--kind", "tool|human", "`human` makes a human baseline.")] = None
    network: Annotated[
        bool | None,
        _option("--network/--no-network", None, "State whether the tool could reach the network."),
    ] = None
    truth_access: Annotated[
        bool | None,
        _option("--truth-access/--no-truth-access", None, "State whether its authors could see the truth."),
    ] = None
    notes: Annotated[str | None, _option("--notes", "TEXT", "What is needed to repeat the run.")] = None


def make_submission(project: Project, entry: SubmissionOptions) -> tuple[str, Submission]:
    """The bundle's id and its submission, checked as a file would be. Misuse exits with 2."""
    tracks = project.benchmark.tracks
    if entry.track is None and len(tracks) > 1:
        misuse("track", f"this benchmark has several tracks; {suggest('', tracks)}")
    track = known_name("track", entry.track, tracks) if entry.track else next(iter(tracks))
    conditions = dict(pair.partition("=")[::2] for pair in entry.conditions or ())
    if len(conditions) < len(entry.conditions or ()):
        misuse("condition", "a condition is given twice")
    given = {name: value for name, value in vars(entry).items() if value is not None and name != "id"}
    defaults = {
        "organization": entry.tool,
        "date": datetime.date.today(),
        "edition": project.editions(track)[-1],
    }
    document = Document(
        project.root, defaults | given | {"format": FORMAT, "track": track, "conditions": conditions}
    )
    problems: list[Problem] = []
    document.data["conditions"] = board_of(project, document, problems)[1]
    for name, values in tracks[track].conditions.items():
        if not spelled_as(name, conditions):
            misuse("condition", f"this track needs --condition {name}={'|'.join(values)}")
    if problems or (submission := parse(Submission, document, problems)) is None:
        option = re.sub(r"^conditions.*", "condition", problems[0].field or "tool")
        misuse(option, f"{problems[0].cause}; {problems[0].remedy}")
    if entry.id and not is_id(entry.id):
        misuse("id", ID_REMEDY)
    edition = f"e{submission.edition}" if submission.edition > 1 else None
    parts = (entry.tool, entry.version, entry.model, track, *submission.conditions.values(), edition)
    return entry.id or to_id(" ".join(part for part in parts if part)), submission


DEFAULT_SECONDS = 1800


@with_options("entry", SubmissionOptions)
def run(
    entry: SubmissionOptions,
    words: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND…", help="The tool, run in each checkout.")
    ],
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
    name, submission = make_submission(project, entry)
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
    tool = Tool(words, submission.track, seconds, attempts, tuple(sorted(ok_exit or ())))
    plan = Plan(trials, jobs, only, retry_errors, restart, cost_usd, keep_date=not entry.date)
    bundle = run_track(
        project, Bundle(name, submission, []), tool, plan, partial(_show_progress, Log(project))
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


@with_options("entry", SubmissionOptions)
def bundle(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="OUTPUT...", help="The tool's output: files, or folders of them.")
    ],
    entry: SubmissionOptions,
    root: Root = HERE,
    case: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Default: a `case` field, or the file's or folder's name."),
    ] = None,
    checkout: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Where the code was, to make paths relative. May hold {case}."),
    ] = None,
    author: Annotated[
        str | None, typer.Option(metavar="LOGIN", help="Take only this account's review comments.")
    ] = None,
    missing: Annotated[
        Literal["ok", "error", "timeout"] | None,
        typer.Option(help="The status of cases with no output; `ok` means that it found nothing."),
    ] = None,
    empty_is_clean: Annotated[
        bool, typer.Option("--empty-is-clean", help="An empty file means no findings, not a failed run.")
    ] = False,
    merge: Annotated[
        bool, typer.Option("--merge", help="Join several outputs on a case into one run.")
    ] = False,
    trim: Annotated[bool, typer.Option("--trim", help="Cut what is over the track's caps.")] = False,
) -> None:
    """Make a bundle from SARIF, GitHub review comments, JSON, JSON Lines, CSV or patches."""
    choices = Choices(case, checkout, author, merge, empty_is_clean, missing)
    with transaction(root, "bundle", once_with=(inputs, entry, choices, trim)) as change:
        project = load_valid_cases(root)
        name, submission = make_submission(project, entry)
        target = root / "submissions" / name
        if target.exists():
            raise refusal(target, "this bundle exists already", "name another with --id, or remove it")
        gatherer = Gatherer(project, submission, choices)
        gatherer.read(inputs)
        runs = gatherer.runs
        problems = gatherer.problems + fit_limits(
            runs, project.benchmark.tracks[submission.track].limits, project.held_cases(), trim=trim
        )
        if any(problem.severity == "error" for problem in problems):
            raise DataError(*problems)
        report(problems)
        made = make_bundle(name, submission, runs)
        files, warnings = checked_files(project, made, [run.at for _, run in sorted(runs.items())])
        for path, content in files.items():
            change.write(target / path, content)
    report(warnings + (readable_inputs(project, inputs) if ENCRYPTED in files else []))
    failed = sum(row.status != "ok" for row in made.rows)
    sizes = [
        counted(len(made.rows), "run") + (f" ({failed:,} failed)" if failed else ""),
        f"on {len({row.case for row in made.rows}):,} of {counted(len(gatherer.cases), 'case')},",
        counted(sum(len(row.findings) for row in made.rows), "finding"),
        *([f"and {counted(len(made.patches), 'patch', 'patches')}"] if made.patches else []),
    ]
    say(f"Wrote {target}: {' '.join(sizes)}. It is valid.")
    if problems:
        say(f"See the {counted(len(problems), 'warning')} about what was skipped or changed.")
