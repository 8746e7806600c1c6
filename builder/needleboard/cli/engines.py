"""How `run` reaches the tools that are not a local command."""

from dataclasses import dataclass
from typing import Any

from needleboard.formats.bundle import Submission
from needleboard.run.runner import Runner
from needleboard.store.project import Project

from .agents import AgentOptions, agent_runner, describe_agent
from .bots import BotOptions, bot_runner, describe_bot
from .entry import SubmissionOptions
from .options import misuse


@dataclass(frozen=True)
class EngineOptions(BotOptions, AgentOptions):
    """Further options of `run`."""


def describe_engine(options: EngineOptions, entry: SubmissionOptions) -> dict[str, Any]:
    """The submission's fields that follow from the options."""
    if options.agent and options.bot:
        misuse("agent", "give either an agent or a bot")
    if not options.bot and (options.github or options.clean_up or options.public):
        misuse("bot", "name the bot that --github, --public and --clean-up are for")
    if not options.agent and (options.backend or options.model_host or options.harbor or options.write_tasks):
        misuse("agent", "name the agent that --backend, --model-host, --harbor and --write-tasks are for")
    if options.agent:
        return describe_agent(options.agent, entry)
    return describe_bot(options.bot, entry) if options.bot else {}


def engine_runner(
    options: EngineOptions, project: Project, submission: Submission, seconds: float | None, attempts: int
) -> Runner | None:
    """The runner that the options ask for, if any."""
    if options.agent:
        if attempts > 1:
            misuse("attempts", "an agent runs the tests itself, so it gets one attempt")
        return agent_runner(options.agent, options, project, submission, seconds)
    return bot_runner(options.bot, options, project, submission) if options.bot else None
