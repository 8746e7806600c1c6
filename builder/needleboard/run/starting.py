"""Tell a command about its case: through files, environment variables and placeholders, never a shell."""

import json
import os
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.problems import refusal
from needleboard.submit.readers.reading import Format
from needleboard.system.containers import Image, Mount
from needleboard.system.git import user_environment
from needleboard.system.process import Finished, execute
from needleboard.system.sandbox import CODE, python_path

from .answer_format import SCHEMA
from .runner import Job

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
# Linux refuses a variable past 128 KiB; the files have no limit.
_LONGEST_VARIABLE = 100_000
_FILES, _TOOL = "/needleboard", "/tool"
# A shell's exit code for a program that it cannot execute.
_EXIT_CANNOT_START = 126


@dataclass(frozen=True, slots=True)
class Tool:
    """A command, how to run it, and how its output is read."""

    command: list[str]
    attempts: int
    ok_exits: list[int]
    form: Format
    on_host: bool
    # What it gets in a case's container.
    memory: int
    network: bool
    variables: tuple[str, ...]


def start_on_host(command: Sequence[str], job: Job, checkout: Path, files: Path, seconds: float) -> Finished:
    values = _write_inputs(job, files, str(files), str(checkout))
    arguments = [find_program(command), *_arguments(command[1:], values, checkout, str)]
    return _execute(arguments, checkout, _variables(values), seconds)


def start_in_container(
    tool: Tool, job: Job, checkout: Path, files: Path, seconds: float, image: Image
) -> Finished:
    values = _write_inputs(job, files, _FILES, CODE)
    mounts = [Mount(checkout, CODE, writable=True), Mount(files, _FILES, writable=True)]

    def mounted(file: Path) -> str:
        mounts.append(
            Mount(file.resolve(), f"{_TOOL}/{len(mounts)}/{re.sub(r'[^A-Za-z0-9._-]', '_', file.name)}")
        )
        return mounts[-1].inside

    program, *words = tool.command
    program = mounted(Path(program)) if "/" in program and is_users_file(program) else program
    arguments = [program, *_arguments(words, values, checkout, mounted)]
    return image.run(
        arguments,
        mounts=mounts,
        cwd=CODE,
        seconds=seconds,
        output_bytes=limits.DATA_FILE_BYTES,
        memory=tool.memory,
        env={name: os.environ[name] for name in tool.variables} | _variables(values),
        network=tool.network,
    )


def check_on_host(command: str, checkout: Path, seconds: float) -> Finished:
    """Run the public tests on the checkout's code, and not on an installed copy of it."""
    roots = [*(str(checkout / root) for root in python_path(checkout)), os.environ.get("PYTHONPATH", "")]
    variables = {"PYTHONPATH": os.pathsep.join(filter(None, roots))}
    return _execute(["/bin/sh", "-c", f"exec 2>&1\n{command}"], checkout, variables, seconds)


def find_program(command: Sequence[str]) -> str:
    """The tool's program, as the user's shell would find it."""
    if found := shutil.which(command[0]):
        return str(Path(found).absolute())
    remedy = "install it, or give its path; for pipes or `&&`, run `sh -c '…'`"
    raise refusal(command[0], "there is no such program", remedy)


def is_users_file(word: str) -> bool:
    """Whether an argument names a file, such as the tool's script, from the user's current folder."""
    return ("." in word or "/" in word) and os.path.isfile(word)  # noqa: PTH113 (any text is safe here)


def _write_inputs(job: Job, folder: Path, seen_as: str, checkout: str) -> dict[str, str]:
    """Write the brief's files into `folder`, and return each placeholder's value."""
    brief, schema = job.brief, json.dumps(SCHEMA)
    scope = "\n".join(brief.scope or ["."])
    feedback = job.last.feedback if job.last else None
    prompt = brief.instruction(f"{seen_as}/change.diff", feedback)
    files = {
        "prompt_file": ("prompt.txt", prompt.encode()),
        "scope_file": ("scope.txt", f"{scope}\n".encode()),
        "schema_file": ("schema.json", schema.encode()),
        "diff": ("change.diff", brief.diff.read_bytes() if brief.diff else b""),
        "feedback": ("feedback.txt", (feedback or "").encode()),
    }
    values = {
        "case": job.case,
        "trial": str(job.trial),
        "attempt": str(job.attempt),
        "prompt": prompt,
        "task": brief.task,
        "scope": scope,
        "schema": schema,
        "checkout": checkout,
        "output": f"{seen_as}/output",
    }
    folder.mkdir()
    for placeholder, (name, content) in files.items():
        (folder / name).write_bytes(content)
        values[placeholder] = f"{seen_as}/{name}"
    return values


def _arguments(
    words: Sequence[str], values: dict[str, str], checkout: Path, reach: Callable[[Path], str]
) -> list[str]:
    """Fill in a command's placeholders. `reach` gives the path at which the tool finds a user's file."""
    arguments = []
    for word in words:
        if word == "{scope}":
            arguments += [f"./{path}" if path[:1] == "-" else path for path in values["scope"].split("\n")]
        elif is_users_file(word) and (Path(word).is_absolute() or not (checkout / word).exists()):
            arguments.append(reach(Path(word).absolute()))
        else:
            arguments.append(_PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), word))
    return arguments


def _variables(values: dict[str, str]) -> dict[str, str]:
    return {
        f"NEEDLEBOARD_{name.upper()}": value
        for name, value in values.items()
        if len(value.encode()) <= _LONGEST_VARIABLE
    }


def tool_environment() -> dict[str, str]:
    """The user's environment, keys included, less what leads to the benchmark."""
    return {
        name: value
        for name, value in user_environment().items()
        if not name.startswith("NEEDLEBOARD_") and name != "OLDPWD"
    }


def _execute(arguments: list[str], checkout: Path, variables: dict[str, str], seconds: float) -> Finished:
    env = tool_environment() | variables | {"PWD": str(checkout)}
    try:
        return execute(arguments, cwd=checkout, env=env, seconds=seconds, output_bytes=limits.DATA_FILE_BYTES)
    except OSError as error:
        return Finished(_EXIT_CANNOT_START, b"", f"it cannot be started ({error.strerror})".encode(), 0)
