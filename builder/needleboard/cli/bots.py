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
from .options import confirm, misuse, panel_option

_option = partial(panel_option, "A hosted bot")


@dataclass(frozen=True)
class BotOptions:
    bot: Annotated[str | None, _option("A review bot's name, or a YAML file that describes one.", "NAME")] = (
        None
    )
    github: Annotated[str | None, _option("The account where the bot is installed.", "OWNER")] = None
    github_api: Annotated[str, _option("The API, for GitHub Enterprise.", "URL", envvar="GITHUB_API_URL")] = (
        "https://api.github.com"
    )
    public: Annotated[
        bool, _option("Make the open cases' repositories public, for a bot's free plan.", None, "--public")
    ] = False
    poll: Annotated[float, _option("How often to look for the review.", "SECONDS", min=0.01)] = 20
    yes: Annotated[bool, _option("Create the repositories without asking.", None, "--yes")] = False
    clean_up: Annotated[
        bool, _option("Only delete the repositories that runs have left.", None, "--clean-up")
    ] = False


def chosen_bot(name: str) -> Bot:
    return find_bot(name) or misuse("bot", f"unknown bot {quoted(name)}; {suggest(name, known_bots())}")


def describe_bot(options: BotOptions, entry: SubmissionOptions) -> dict[str, Any]:
    """The submission's fields that follow from the options."""
    if not options.bot:
        if options.github or options.clean_up or options.public:
            misuse("bot", "name the bot that --github, --public and --clean-up are for")
        return {}
    if entry.network is False or entry.model_network:
        misuse("bot", "nothing here limits a hosted bot's network, so its entry says `network: true`")
    return {"tool": chosen_bot(options.bot).tool, "network": True}


def bot_runner(options: BotOptions, project: Project, submission: Submission) -> Runner | None:
    if not (name := options.bot):
        return None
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
    return BotRunner(chosen_bot(name), account, ledger, options.poll, options.public, ask)
