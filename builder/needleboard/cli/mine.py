"""`needleboard mine`."""

import datetime
import os
import re
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.problems import DataError, refusal, system_problem
from needleboard.formats.truth import Confidence
from needleboard.mining.checks.check_maker import open_check_maker
from needleboard.mining.destination import Destination, save_edited
from needleboard.mining.drafts import Source
from needleboard.mining.fix_miner import FixMiner
from needleboard.mining.giveaways import is_held_already
from needleboard.mining.history.fixes import Size
from needleboard.mining.history.issues import read_issues
from needleboard.mining.history.repository import Repository, open_repository
from needleboard.mining.search import MiningResult, Settings
from needleboard.mining.snapshot_miner import SnapshotMiner
from needleboard.mining.snapshot_retry import SnapshotRetry
from needleboard.public.log import Log, say
from needleboard.store.code.case_files import note_local_clone
from needleboard.store.writing.transaction import Transaction, transaction

from .mine_report import no_case, say_commits, say_issues, say_outcome, say_progress
from .options import HERE, Held, misuse

# Only some of the bugs are alive in any one commit, so a snapshot reads further back.
_LIMIT, _SNAPSHOT_LIMIT = 30, 150
_WITH_PASSWORD = re.compile(r"https?://[^/]*@|\w+://[^/:]*:[^/]*@", re.IGNORECASE)


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE | re.MULTILINE)
    except (re.error, OverflowError) as error:
        raise typer.BadParameter(f"not a regular expression: {error}") from None


def _text(text: str | None) -> str | None:
    if text is not None and not (text.strip() and text.isprintable()):
        raise typer.BadParameter("give one line of text")
    return text


def _address(text: str | None) -> str | None:
    if text and _WITH_PASSWORD.match(text):
        raise typer.BadParameter("cases are public, so leave the user name and password out")
    return _text(text)


def mine(
    repo: Annotated[Path, typer.Argument(help="A local git clone.")],
    root: Annotated[
        Path, typer.Option("--root", "--into", metavar="DIR", help="The benchmark to add to, or to make.")
    ] = HERE,
    held: Held = None,
    snapshot: Annotated[
        bool, typer.Option("--snapshot", help="Draft one commit's subsystems, with all its bugs.")
    ] = False,
    hold: Annotated[bool, typer.Option("--hold", help="Draft a snapshot of held cases.")] = False,
    commit: Annotated[
        list[str] | None,
        typer.Option(metavar="SHA", help="Draft only this fix, whatever its message and size. Repeatable."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Stop at this many fixes, earlier runs' included. "
            f"Default: {_LIMIT}, or {_SNAPSHOT_LIMIT} for a snapshot.",
        ),
    ] = None,
    controls: Annotated[
        int | None,
        typer.Option(
            min=0, help="Clean control cases to have on each track. Default: 0, or all in a snapshot."
        ),
    ] = None,
    rev: Annotated[str, typer.Option(metavar="NAME", help="The branch, tag or commit to start at.")] = "HEAD",
    since: Annotated[
        datetime.datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Leave out earlier fixes.")
    ] = None,
    match: Annotated[
        re.Pattern[str] | None,
        typer.Option(metavar="REGEX", parser=_pattern, help="What marks a fix in your commit messages."),
    ] = None,
    max_files: Annotated[int, typer.Option(min=1, help="A fix of more files is sprawling.")] = 5,
    max_lines: Annotated[int, typer.Option(min=1, help="A fix of more lines is sprawling.")] = 100,
    scope_files: Annotated[
        int | None,
        typer.Option(
            min=1, help="The fewest files in a scan's scope. Default: 15, or fewer in a small snapshot."
        ),
    ] = None,
    confidence: Annotated[
        Confidence, typer.Option(help="How sure blame must be for a review case.")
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
            help="Run them in bubblewrap instead, with this command. {files} stands for the test files.",
        ),
    ] = None,
    environment: Annotated[
        str | None, typer.Option(metavar="ID", help="Run them in this environment of benchmark.yaml instead.")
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
) -> None:
    """Draft cases from the bug fixes in a repository's history."""
    if hold and clone:
        misuse("clone", "a held case has a snapshot, and never names a clone")
    if test_command and environment:
        misuse("environment", "an environment has its own test command")
    snapshot, run_tests = snapshot or hold, run_tests or bool(test_command or environment)
    if scope_files == 1 and not snapshot:
        misuse("scope-files", "a scope of one file would point at its bug; give 2 or more")
    settings = Settings(
        hold=hold,
        rev=rev,
        chosen=commit or [],
        limit=limit or (_SNAPSHOT_LIMIT if snapshot else _LIMIT),
        since=since.date() if since else None,
        match=match,
        size=Size(max_files, max_lines),
        scope_files=scope_files,
        confidence=confidence,
        controls=controls,
        issues=read_issues(issues) if issues else {},
    )
    with open_repository(repo) as repository, transaction(root, "mine") as change:
        top = repository.top
        source = Source.named(top, name, clone or os.path.relpath(top, root.resolve()))
        destination = Destination(root, held, source.name, fixing=run_tests)
        if destination.is_new and root.resolve() == top:
            cause = "a new benchmark would be mixed into the repository that it is mined from"
            raise refusal(root, cause, "give it a folder of its own with --into DIR")
        if not dry_run:
            _set_up_held(change, destination, required=hold)
        only_once = _why_no_snapshot(repository, source, destination, hold=hold) if snapshot else None
        if only_once and (dry_run or not run_tests):
            say_outcome(
                MiningResult(), destination, destination.project, only_once, dry_run=dry_run, hold=hold
            )
            return
        kind = SnapshotRetry if only_once else SnapshotMiner if snapshot else FixMiner
        miner = kind(repository, source, destination, settings, say_progress)
        tests = open_check_maker(
            repository, destination.project, source.name, test_command, say_progress, environment
        )
        with tests if run_tests and not dry_run else nullcontext() as maker:
            result = miner.mine(maker)
        project = destination.with_drafts(result.drafts.values())
        say_commits(result, Log(project), explain=explain, hold=hold)
        if not (result.drafts or only_once or (result.known and not hold)):
            raise no_case(repo, result)
        proposed = maker.proposed if maker else {}
        proposals = [proposed[name] for name in sorted(result.environments & proposed.keys())]
        if not dry_run:
            destination.add_environments(change, proposals)
            save_edited(change, destination.project, [*result.retried, *result.beside_retried])
            destination.add(change, result.drafts.values(), result.sources)
            if clone:
                note_local_clone(root, clone, top)
    say_outcome(result, destination, project, only_once, dry_run=dry_run, hold=hold)
    if issues and (Log(project).is_complete or not hold):
        say_issues(result, issues)
    if any(proposal.files for proposal in proposals):
        say(f"Their environments are proposed in {project.folder / 'environments'}.")


def _why_no_snapshot(
    repository: Repository, source: Source, destination: Destination, *, hold: bool
) -> str | None:
    if hold and is_held_already(repository, source, destination.project):
        return f"a second snapshot of {source.name} would give its held cases away"
    if not hold and destination.has_open_snapshot(source.name):
        return f"{source.name} has a snapshot. To choose again, reject all its drafts"
    return None


def _set_up_held(change: Transaction, destination: Destination, *, required: bool) -> None:
    """Open cases need no held folder, so for them it is enough to say why there is none."""
    try:
        destination.make_held_folder(change)
    except (DataError, OSError) as error:
        if required:
            raise
        # With a key, the folder exists on another maintainer's machine.
        if not destination.benchmark.recipients:
            problem = error.problems[0] if isinstance(error, DataError) else system_problem(error)
            say(f"No held folder was made, which open cases do not need: {problem.redacted().cause}.")
