"""`needleboard mine`."""

import datetime
import os
import re
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.problems import refusal
from needleboard.formats.repositories import MAX_FILES, MAX_LINES, MiningOptions, has_password
from needleboard.formats.truth import Confidence
from needleboard.mining.destination import Destination, load_with_held_truth
from needleboard.mining.drafting import mine_repository, set_up_held
from needleboard.mining.drafts import Source
from needleboard.mining.history.issues import read_issues
from needleboard.mining.history.repository import open_repository
from needleboard.mining.labelling import Panel
from needleboard.mining.search import LIMIT, SNAPSHOT_LIMIT, Request
from needleboard.public.log import Log, say
from needleboard.store.code.case_files import note_local_clone
from needleboard.store.project import Project
from needleboard.store.writing.transaction import transaction

from .mine_listed import ListedMining
from .mine_report import Progress, accept_drafts_of, no_case, say_commits, say_end, say_issues, say_outcome
from .model_options import ModelOptions, Models, model_names
from .options import HERE, Held, misuse, parse_shard


def _pattern(text: str | None) -> str | None:
    try:
        re.compile(text or "")
    except (re.error, OverflowError) as error:
        raise typer.BadParameter(f"not a regular expression: {error}") from None
    return text


def _text(text: str | None) -> str | None:
    if text is not None and not (text.strip() and text.isprintable()):
        raise typer.BadParameter("give one line of text")
    return text


def _address(text: str | None) -> str | None:
    if text and has_password(text):
        raise typer.BadParameter("cases are public, so leave the user name and password out")
    return _text(text)


def mine(
    context: typer.Context,
    asking: ModelOptions,
    repo: Annotated[
        Path | None, typer.Argument(help="A local git clone. Default: those of benchmark/repositories.yaml.")
    ] = None,
    root: Annotated[
        Path, typer.Option("--root", "--into", metavar="DIR", help="The benchmark to add to, or to make.")
    ] = HERE,
    held: Held = None,
    snapshot: Annotated[
        bool,
        typer.Option(
            "--snapshot", help="Draft all cases from a single commit, by cutting its code into parts."
        ),
    ] = False,
    hold: Annotated[bool, typer.Option("--hold", help="Draft held cases, all from a single commit.")] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="Accept the drafts that a model or their tests vouch for.")
    ] = False,
    gap: Annotated[
        int,
        typer.Option(
            min=1,
            max=100,
            metavar="POINTS",
            help="Say how many more cases are needed to detect this gap between two tools.",
        ),
    ] = 10,
    commit: Annotated[
        list[str] | None,
        typer.Option(metavar="SHA", help="Draft only this fix, whatever its message and size. Repeatable."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Stop at this many fixes, counting those of earlier runs. "
            f"Default: {LIMIT}, or {SNAPSHOT_LIMIT} for a snapshot.",
        ),
    ] = None,
    controls: Annotated[
        int | None,
        typer.Option(
            min=0, help="Clean control cases to have on each track. Default: 0, or a fifth of a snapshot."
        ),
    ] = None,
    rev: Annotated[str, typer.Option(metavar="NAME", help="The branch, tag or commit to start at.")] = "HEAD",
    since: Annotated[
        datetime.datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"],
            help="Leave out fixes before this date. Default for a snapshot: two years before the "
            "newest commit.",
        ),
    ] = None,
    match: Annotated[
        str | None,
        typer.Option(metavar="REGEX", callback=_pattern, help="What marks a fix in your commit messages."),
    ] = None,
    max_files: Annotated[
        int, typer.Option(min=1, help="Leave out fixes that change more files than this.")
    ] = MAX_FILES,
    max_lines: Annotated[
        int, typer.Option(min=1, help="Leave out fixes that change more lines than this.")
    ] = MAX_LINES,
    scope_files: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="The fewest files that a `scan` case asks about. Default: 15, but a snapshot is cut "
            "into parts by lines.",
        ),
    ] = None,
    confidence: Annotated[
        Confidence,
        typer.Option(
            help="Draft a `review` case only if the commit that introduced the bug is this certain."
        ),
    ] = "medium",
    run_tests: Annotated[
        bool,
        typer.Option(
            "--run-tests", help="Run the fixes' tests in containers, and put those that work on a fix track."
        ),
    ] = False,
    test_command: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND",
            callback=_text,
            help="Run the fixes' tests in bubblewrap, with this command. {files} stands for the test files.",
        ),
    ] = None,
    environment: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Run the fixes' tests in this environment of benchmark.yaml."),
    ] = None,
    issues: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The repository's issues, from `gh issue list --json number,title,body`."
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option(callback=_text, help="The repository's name. Default: its folder's.")
    ] = None,
    clone: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", callback=_address, help="Where `run` gets the code. Default: REPO."),
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="List every commit that was set aside.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and write nothing.")] = False,
    shard: Annotated[
        str,
        typer.Option(metavar="I/N", help="Split the listed repositories into N shares, and mine share I."),
    ] = "1/1",
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the listed repositories' drafts here instead, encrypted."),
    ] = None,
    model: Models = None,
) -> None:
    """Draft cases from the bug fixes in repositories' histories."""
    # Typer has checked each value.
    given = {field: context.params[field] for field in MiningOptions.model_fields}
    options = MiningOptions().model_copy(update=given | {"since": since and since.date()})
    if repo:
        _refuse_given(
            "it is for a list of repositories, so name no clone", export=export, shard=shard != "1/1"
        )
    else:
        _refuse_given(
            "it is for one clone, so name that", commit=commit, issues=issues, name=name, clone=clone
        )
    if repo and (conflict := options.conflict()):
        misuse(conflict[0].replace("_", "-"), conflict[1])
    if hold and clone:
        misuse("clone", "a held case has a snapshot, and never names a clone")
    if accept and (dry_run or export):
        misuse("accept", "only drafts that are written to the benchmark can be accepted")
    models = [] if dry_run else model_names(model)
    panel = Panel(models, asking.settings(len(models))) if models else None
    request = Request(options, dry_run, panel, commit or (), read_issues(issues) if issues else {})
    failed: list[str] = []
    project: Project | None
    if repo:
        project = _mine_clone(repo, root, held, request, name, clone, issues, explain=explain, accept=accept)
    else:
        failed = ListedMining(root, held, request, export, accept, explain).run(parse_shard(shard))
        project = None if dry_run or export else load_with_held_truth(root, held)
    if project:
        say_end(project, gap, dry_run=dry_run)
    if failed:
        say(f"These failed: {', '.join(failed)}. Run the command again to go on with them.")
        raise typer.Exit(1)


def _refuse_given(why: str, **options: object) -> None:
    for option, value in options.items():
        if value:
            misuse(option, why)


def _mine_clone(
    repo: Path,
    root: Path,
    held: Path | None,
    request: Request,
    name: str | None,
    clone: str | None,
    issues: Path | None,
    *,
    explain: bool,
    accept: bool,
) -> Project:
    """Gives the benchmark with its new drafts."""
    hold = request.options.hold
    with open_repository(repo) as repository, transaction(root, "mine") as change:
        top = repository.top
        source = Source.named(top, name, clone or os.path.relpath(top, root.resolve()))
        destination = Destination(root, held, source.name, fixing=request.options.runs_tests)
        if destination.is_new and root.resolve() == top:
            cause = "a new benchmark would be mixed into the repository that it is mined from"
            raise refusal(root, cause, "give it a folder of its own with --into DIR")
        if not request.dry_run:
            set_up_held(change, destination, required=hold)
        outcome = mine_repository(repository, source, destination, request, Progress(source.name, hold=hold))
        result, project = outcome.result, destination.with_drafts(outcome.batch.drafts)
        if result.read or not outcome.has_snapshot:
            say_commits(result, Log(project), explain=explain, hold=hold)
        if not (result.drafts or outcome.has_snapshot or (result.known and not hold)):
            raise no_case(repo, result)
        if not request.dry_run:
            outcome.batch.add_to(change, destination)
            if clone:
                note_local_clone(root, clone, top)
    say_outcome(outcome, destination, project, dry_run=request.dry_run, hold=hold)
    if issues and (Log(project).is_complete or not hold):
        say_issues(result, issues)
    if accept:
        accept_drafts_of(root, held, source.name)
        return load_with_held_truth(root, held)
    return project
