"""`needleboard bundle`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from needleboard.cli.options import HERE, Root, with_options
from needleboard.cli.submission_options import SubmissionOptions, make_submission
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.text import counted
from needleboard.public.log import report, say
from needleboard.store.cases import load_valid_cases
from needleboard.store.changes import changing
from needleboard.submit.bundling import fit_limits, make_bundle, save_bundle
from needleboard.submit.gathering import Choices, Gatherer


@with_options("entry", SubmissionOptions)
def command(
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
    with changing(root, "bundle", once_with=entry) as change:
        project = load_valid_cases(root)
        name, submission = make_submission(project, entry)
        target = root / "submissions" / name
        if target.exists():
            raise DataError(
                Problem(target, "this bundle exists already", "name another with --id, or remove it")
            )
        choices = Choices(case, checkout, author, merge, empty_is_clean, missing)
        gatherer = Gatherer(project, submission, choices)
        gatherer.read(inputs)
        runs = gatherer.runs
        problems = gatherer.problems + fit_limits(
            runs, project.benchmark.tracks[submission.track].limits, trim=trim
        )
        if any(problem.severity == "error" for problem in problems):
            raise DataError(*problems)
        report(problems)
        bundle = make_bundle(name, submission, runs)
        report(save_bundle(change, project, bundle, runs))
    failed = sum(row.status != "ok" for row in bundle.rows)
    sizes = [
        counted(len(bundle.rows), "run") + (f" ({failed:,} failed)" if failed else ""),
        f"on {len({row.case for row in bundle.rows}):,} of {counted(len(gatherer.cases), 'case')},",
        counted(sum(len(row.findings) for row in bundle.rows), "finding"),
        *([f"and {counted(len(bundle.patches), 'patch', 'patches')}"] if bundle.patches else []),
    ]
    say(f"Wrote {target}: {' '.join(sizes)}. It is valid.")
    if problems:
        say(f"See the {counted(len(problems), 'warning')} about what was skipped or changed.")
