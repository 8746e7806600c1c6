"""A case as a Harbor task: its code in its environment, and an instruction. No truth, tests or history."""

import json
import tarfile
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from needleboard.formats.keys import key_of, key_of_all
from needleboard.formats.problems import refusal
from needleboard.formats.tasks import Task
from needleboard.run.briefs import Brief, require_code
from needleboard.run.checkout import check_out
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.code.environments import recipe_of
from needleboard.store.project import Project
from needleboard.store.writing.atomic import write_file
from needleboard.system.git import git
from needleboard.system.process import as_text
from needleboard.system.sandbox import CODE

ARTIFACTS = "logs/artifacts"
FINDINGS = "findings.json"
# Debian with git and curl, which agents need in order to install themselves.
DEFAULT_IMAGE = "docker.io/library/buildpack-deps:bookworm-scm"

_OWN = "needleboard"
_LAST_STEPS = f"""
USER root
COPY {_OWN} /{_OWN}
RUN rm -rf {CODE} && tar -xf /{_OWN}/code.tar -C / && rm /{_OWN}/code.tar && sh /{_OWN}/changes.sh before
WORKDIR {CODE}
ENTRYPOINT []
"""


class Label(BaseModel):
    """What a task says of itself. It comes back with each trial, wherever that ran."""

    track: str
    conditions: dict[str, str]
    # The digest of its code.
    code: str
    limits_network: bool


@dataclass(frozen=True, slots=True)
class TaskSettings:
    track: str
    conditions: dict[str, str]
    task: Task
    # For cases without a container of their own.
    image: str
    # What the agent may reach beside the endpoint that Harbor knows for its model. None: anything.
    hosts: tuple[str, ...] | None


def code_digest(checkout: Path) -> str:
    return as_text(git(checkout, "rev-parse", "HEAD^{tree}")).strip()


def write_tasks(project: Project, briefs: dict[str, Brief], settings: TaskSettings, target: Path) -> int:
    """Write all of a track's tasks into a new folder, or none. Returns their number."""
    if target.exists():
        raise refusal(target, "it exists already", "name a new folder")
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder() as scratch, scratch_folder(target.parent) as staged:
        checkouts = Checkouts(project, scratch)
        require_code(checkouts, briefs)
        (staged / "tasks").mkdir()
        for case, brief in briefs.items():
            write_task(checkouts, brief, settings, staged / "tasks" / case)
        (staged / "tasks").rename(target)
    return len(briefs)


def write_task(checkouts: Checkouts, brief: Brief, settings: TaskSettings, folder: Path) -> str:
    """Write one case's task into the folder, and return the task's digest."""
    own = folder / "environment" / _OWN
    own.mkdir(parents=True)
    with scratch_folder(checkouts.scratch) as scratch, tarfile.open(own / "code.tar", "w") as archive:
        check_out(checkouts, brief, code := scratch / "code")
        digest = code_digest(code)
        # An archive keeps modes and links on every back end, and hides the code's own ignore files.
        archive.add(
            code, "code", filter=lambda member: member.replace(uid=0, gid=0, uname="", gname="", deep=False)
        )
    label = Label(
        track=settings.track,
        conditions=settings.conditions,
        code=digest,
        limits_network=settings.hosts is not None,
    )
    files = {
        **{
            f"environment/{path}": content
            for path, content in _build_files(checkouts, brief, settings).items()
        },
        f"environment/{_OWN}/changes.sh": Path(__file__).with_name("changes.sh").read_text().encode(),
        f"environment/{_OWN}/task.json": label.model_dump_json().encode(),
        **({f"environment/{_OWN}/change.diff": brief.diff.read_bytes()} if brief.diff else {}),
        "instruction.md": _instruction(brief).encode(),
        "task.toml": _configuration(settings, brief.seconds).encode(),
    }
    for path, content in files.items():
        write_file(folder / path, content)
        (folder / path).chmod(0o755 if content.startswith(b"#!") else 0o644)
    return key_of_all(
        [brief.case, brief.title, *(f"{path!a} {key_of(content)}" for path, content in files.items())]
    )


def _build_files(checkouts: Checkouts, brief: Brief, settings: TaskSettings) -> dict[str, bytes]:
    """The files that build the task's image.

    The Dockerfile goes on from the environment's own, so that a remote back end needs no image from this
    machine.
    """
    name = checkouts.project.cases[brief.case].environment
    recipe = recipe_of(checkouts.project, name) if name else None
    # Harbor would start the services of such a file, outside its limit on the network.
    files = (
        {path: text for path, text in recipe.files.items() if path != "docker-compose.yaml"} if recipe else {}
    )
    if recipe and files:
        start = as_text(files[recipe.dockerfile])
    else:
        start = f"FROM {(recipe and recipe.image) or settings.image}"
    for ignoring in {".dockerignore", ".containerignore"} & files.keys():
        files[ignoring] += f"\n!{_OWN}\n!{_OWN}/*\n".encode()
    return files | {"Dockerfile": f"{start}\n{_LAST_STEPS}".encode()}


def _instruction(brief: Brief) -> str:
    text = f"The code is in {CODE}.\n\n{brief.instruction(f'/{_OWN}/change.diff')}\n"
    if not brief.track.task.takes_patches:
        text += f"\nAlso write that object to /{ARTIFACTS}/{FINDINGS}.\n"
    return text


def _configuration(settings: TaskSettings, seconds: float | None) -> str:
    """The text of `task.toml`.

    The network is limited only while the agent works, since the agent is installed in the running container.
    """
    timeout = f"timeout_sec = {float(seconds)}" if seconds else ""
    network = ""
    if settings.hosts is not None:
        network = f'network_mode = "allowlist"\nallowed_hosts = {json.dumps(settings.hosts)}\n'
    return f"""\
[agent]
{timeout}
{network}
[environment]
build_timeout_sec = 3600.0
workdir = "{CODE}"

[[verifier.collect]]
command = "sh /{_OWN}/changes.sh after {settings.task}"
timeout_sec = 600.0
user = "root"
"""
