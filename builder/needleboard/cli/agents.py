"""The options of `run` for a coding agent, which Harbor runs."""

import re
import shlex
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from needleboard.formats.bundle import Submission
from needleboard.formats.environment import is_image_name
from needleboard.formats.problems import quoted
from needleboard.formats.text import counted
from needleboard.public.log import say
from needleboard.run.briefs import briefs_for
from needleboard.run.harbor.runner import HarborRunner
from needleboard.run.harbor.tasks import DEFAULT_IMAGE, TaskSettings, write_tasks
from needleboard.run.runner import Runner
from needleboard.store.project import Project

from .entry import SubmissionOptions
from .options import misuse, panel_option

_option = partial(panel_option, "A coding agent")

# The options of Harbor that `run` sets. Given again, they would make the entry misstate what ran.
_SET_BY_RUN = re.compile(
    r"(?:--(?:agent|model|config|path|dataset|task|jobs-dir|job-name|n-attempts)|-[amcpdtok])(?:=.*)?"
)


@dataclass(frozen=True)
class AgentOptions:
    agent: Annotated[
        str | None, _option("One of Harbor's agents, or `module:Class` for your own.", "NAME")
    ] = None
    backend: Annotated[
        str | None,
        _option("Harbor's `--env`, such as modal. Default: podman if installed, else docker.", "NAME"),
    ] = None
    image: Annotated[str, _option("The image for cases without a container.", "NAME")] = DEFAULT_IMAGE
    model_host: Annotated[
        list[str] | None, _option("A further host of the model, such as a gateway. Repeatable.", "HOST")
    ] = None
    harbor: Annotated[str, _option("Further options of `harbor run`, in quotes.", "OPTIONS")] = ""
    write_tasks: Annotated[Path | None, _option("Only write the tasks, to run them elsewhere.", "DIR")] = None


def describe_agent(
    options: AgentOptions, entry: SubmissionOptions, attempts: int, bot: str | None
) -> dict[str, Any]:
    """The submission's fields that follow from the options."""
    if not options.agent:
        if options.backend or options.model_host or options.harbor or options.write_tasks:
            misuse("agent", "name the agent that --backend, --model-host, --harbor and --write-tasks are for")
        return {}
    if bot:
        misuse("agent", "give either an agent or a bot")
    if attempts > 1:
        misuse("attempts", "an agent runs the tests itself, so it gets one attempt")
    if entry.network is False:
        misuse("no-network", "an agent has to reach its model, and by default it reaches nothing else")
    return {"tool": options.agent, "network": "model"}


def agent_runner(
    options: AgentOptions, project: Project, submission: Submission, seconds: float | None
) -> Runner | None:
    if not (name := options.agent):
        return None
    track = project.track(submission.track, submission.edition)
    if not is_image_name(options.image):
        misuse("image", "write it as `python:3.12`")
    hosts = tuple(sorted(options.model_host or ()))
    if wrong := [host for host in hosts if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]*", host)]:
        misuse("model-host", f"{quoted(wrong[0])} is not one host; write it as `api.example.com`")
    limited_to = None if submission.network is True else hosts
    tasks = TaskSettings(submission.track, submission.conditions, track.task, options.image, limited_to)
    if folder := options.write_tasks:
        written = write_tasks(project, briefs_for(project, submission, seconds), tasks, folder)
        say(f"Wrote {counted(written, 'task')} into {folder}.")
        model = ("--model", submission.model) if submission.model else ()
        words = ["harbor", "run", "--path", str(folder), "--agent", name, *model, "--disable-verification"]
        say(f"Run them with: HARBOR_TELEMETRY=0 {shlex.join(words)}")
        raise typer.Exit
    return HarborRunner(name, submission.model, options.backend, _arguments(options.harbor), tasks)


def _arguments(text: str) -> tuple[str, ...]:
    try:
        arguments = tuple(shlex.split(text))
    except ValueError as error:
        misuse("harbor", str(error).lower())
    if ours := next(filter(_SET_BY_RUN.fullmatch, arguments), None):
        misuse("harbor", f"{quoted(ours)} is set by `run`; use its own options")
    return arguments
