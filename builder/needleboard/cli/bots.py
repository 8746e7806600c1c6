"""The options of `run` for a hosted review bot."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import typer

from needleboard.formats.bundle import Submission
from needleboard.formats.problems import quoted, suggest
from needleboard.formats.text import counted
from needleboard.public.log import say
from needleboard.run.runner import Runner
from needleboard.store.project import Project
from needleboard.submit.readers.bots import Bot, find_bot, known_bots

from .entry import SubmissionOptions
from .options import confirm, misuse

_PANEL = "A hosted bot"


@dataclass(frozen=True)
class BotOptions:
    bot: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A review bot's name, or a YAML file that describes one.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    github: Annotated[
        str | None,
        typer.Option(metavar="OWNER", help="The account where the bot is installed.", rich_help_panel=_PANEL),
    ] = None
    github_api: Annotated[
        str,
        typer.Option(
            metavar="URL",
            envvar="GITHUB_API_URL",
            help="The API, for GitHub Enterprise.",
            rich_help_panel=_PANEL,
        ),
    ] = "https://api.github.com"
    public: Annotated[
        bool,
        typer.Option(
            "--public",
            help="Make the open cases' repositories public, for a bot's free plan.",
            rich_help_panel=_PANEL,
        ),
    ] = False
    poll: Annotated[
        float,
        typer.Option(
            min=0.01, metavar="SECONDS", help="How often to look for the review.", rich_help_panel=_PANEL
        ),
    ] = 20
    yes: Annotated[
        bool, typer.Option("--yes", help="Create the repositories without asking.", rich_help_panel=_PANEL)
    ] = False
    clean_up: Annotated[
        bool,
        typer.Option(
            "--clean-up",
            help="Only delete the repositories that runs have left.",
            rich_help_panel=_PANEL,
        ),
    ] = False


def chosen_bot(name: str) -> Bot:
    return find_bot(name) or misuse("bot", f"unknown bot {quoted(name)}; {suggest(name, known_bots())}")


def describe_bot(name: str, entry: SubmissionOptions) -> dict[str, Any]:
    if entry.network is False or entry.model_network:
        misuse("bot", "nothing here limits a hosted bot's network, so its entry says `network: true`")
    return {"tool": chosen_bot(name).tool, "network": True}


def bot_runner(name: str, options: BotOptions, project: Project, submission: Submission) -> Runner:
    track = project.track(submission.track, submission.edition)
    if track.task.takes_patches:
        misuse("bot", "a review bot needs a find track")
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,38}", owner := options.github or "", re.ASCII):
        misuse("github", "name the user or organization in which the bot is installed")

    from needleboard.run.bots.github import Account
    from needleboard.run.bots.ledger import Ledger
    from needleboard.run.bots.runner import BotRunner

    account = Account(owner, options.github_api, gap=min(1, options.poll))
    ledger = Ledger(project.root, account)
    if options.clean_up:
        with account.connected():
            deleted = sum(map(ledger.remove, ledger.all()))
        say(f"Deleted {counted(deleted, 'repository', 'repositories')}.")
        raise typer.Exit
    ask = (lambda: None) if options.yes else partial(confirm, "Create them?", "created")
    return BotRunner(chosen_bot(name), account, ledger, track.limits, options.poll, options.public, ask)
