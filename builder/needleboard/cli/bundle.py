"""`needleboard bundle`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from needleboard.formats.encrypted import ENCRYPTED
from needleboard.formats.problems import DataError, has_errors, raise_errors, refusal
from needleboard.formats.text import counted
from needleboard.public.log import report, say
from needleboard.run.harbor.saved import describe_jobs, gather_jobs
from needleboard.store.cases import load_valid_cases
from needleboard.store.writing.transaction import transaction
from needleboard.submit.bundling import checked_files, fit_limits, make_bundle, readable_inputs
from needleboard.submit.conditions import require_truth_access
from needleboard.submit.gathering import Choices, Gatherer
from needleboard.submit.logs import attach_logs, cleaned_log

from .entry import SubmissionOptions, make_submission, unstated
from .options import HERE, Root
from .reading_options import ReadingOptions


def bundle(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="OUTPUT...", help="The tool's output: files, or folders of them.")
    ],
    reading: ReadingOptions,
    entry: SubmissionOptions,
    root: Root = HERE,
    held: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The held folder, if the prompts described its bugs.")
    ] = None,
    case: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            help="The case of output with no `case` field. Default: the file's or folder's name.",
        ),
    ] = None,
    checkout: Annotated[
        str | None,
        typer.Option(
            metavar="DIR",
            help="The folder where the tool ran, so that paths can be made relative. It may contain {case}.",
        ),
    ] = None,
    author: Annotated[
        str | None,
        typer.Option(metavar="LOGIN", help="Take only this bot's comments: its name, or logins with commas."),
    ] = None,
    missing: Annotated[
        Literal["ok", "error", "timeout"] | None,
        typer.Option(help="The status of cases with no output; `ok` means that it found nothing."),
    ] = None,
    empty_is_clean: Annotated[
        bool,
        typer.Option(
            "--empty-is-clean",
            help="Take an empty file, or a bot that posted at most a summary, to mean that nothing "
            "was found.",
        ),
    ] = False,
    merge: Annotated[
        bool,
        typer.Option("--merge", help="Join several outputs on a case into one run, adding up cost and time."),
    ] = False,
    trim: Annotated[
        bool,
        typer.Option("--trim", help="Keep the first findings up to the track's cap, and shorten long ones."),
    ] = False,
) -> None:
    """Make a bundle from what an analyser, an agent or a review bot has written."""
    choices = Choices(case, checkout, author, merge, empty_is_clean, missing, reading.form())
    extractor = reading.extractor()
    with transaction(root, "bundle", once_with=(inputs, entry, reading, choices, trim)) as change:
        project = load_valid_cases(root)
        name, submission = make_submission(project, entry, describe_jobs(inputs), writes_prompts=False)
        target = root / "submissions" / name
        if target.exists():
            raise refusal(target, "this bundle exists already", "name another with --id, or remove it")
        require_truth_access(project, submission, held)
        gatherer = Gatherer(project, submission, choices)
        gatherer.read(gather_jobs(inputs, gatherer))
        gatherer.finish(inputs[0], extractor)
        runs = gatherer.runs
        problems = gatherer.problems + fit_limits(gatherer, trim=trim)
        if has_errors(problems):
            raise extractor.left_unread(problems) if gatherer.has_unread else DataError(*problems)
        report(problems)
        made = make_bundle(name, extractor.credited(submission), runs, reading.secrets)
        if reading.logs:
            logs = {
                run: cleaned_log(one.output.log, reading.secrets)
                for run, one in runs.items()
                if one.output.log
            }
            report(attach_logs(made, logs, project.held_cases()))
        files, warnings = checked_files(project, made, [run.at for _, run in sorted(runs.items())])
        raise_errors(readable_inputs(project, inputs) if ENCRYPTED in files else ())
        for path, content in files.items():
            change.write(target / path, content)
    report(warnings)
    report(unstated(project, name, submission, "add it there, as `true` or `false`, or next time give"))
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
