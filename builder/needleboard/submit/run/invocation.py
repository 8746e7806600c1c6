"""Tell a tool about its case: through files, environment variables and placeholders, never a shell."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from needleboard.formats.problems import refusal
from needleboard.store.project import Project
from needleboard.system.git import user_environment

_REVIEW_PROMPT = "Review this change. Report each bug in it with its file, its line and what goes wrong."
_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
# Linux refuses a variable past 128 KiB; the files have no limit.
_LONGEST_VARIABLE = 100_000


@dataclass(frozen=True, slots=True)
class Brief:
    """All that a tool is told about a case."""

    case: str
    prompt: str
    scope: list[str]
    diff: Path | None


def brief_for(project: Project, track_id: str, name: str) -> Brief:
    case, track = project.cases[name], project.benchmark.tracks[track_id]
    # The change that brought the bug in is a hint, so a track has to ask for it.
    shown = not (case.source or case.clone) if track.shows_diff is None else track.shows_diff
    diff = project.diff(name) if shown else None
    prompt = case.prompt or track.prompt or (_REVIEW_PROMPT if diff else track.task.prompt)
    return Brief(name, prompt, case.scope, diff)


def write_inputs(brief: Brief, folder: Path, feedback: str) -> dict[str, str]:
    """Write the brief's files into `folder`, and return each placeholder's value."""
    scope = "\n".join(brief.scope or ["."])
    files = {
        "prompt_file": ("prompt.txt", brief.prompt.encode()),
        "scope_file": ("scope.txt", f"{scope}\n".encode()),
        "diff": ("change.diff", brief.diff.read_bytes() if brief.diff else b""),
        "feedback": ("feedback.txt", feedback.encode()),
    }
    values = {"case": brief.case, "prompt": brief.prompt.replace("\0", ""), "scope": scope}
    for placeholder, (name, content) in files.items():
        (folder / name).write_bytes(content)
        values[placeholder] = str(folder / name)
    return values


def find_program(command: Sequence[str]) -> str:
    """The tool's program, as the user's shell would find it."""
    if found := shutil.which(command[0]):
        return str(Path(found).absolute())
    remedy = "install it, or give its path; for pipes or `&&`, run `sh -c '…'`"
    raise refusal(command[0], "there is no such program", remedy)


def arguments_for(command: Sequence[str], values: dict[str, str], checkout: Path) -> list[str]:
    arguments = [find_program(command)]
    for word in command[1:]:
        if word == "{scope}":
            arguments += [f"./{path}" if path[:1] == "-" else path for path in values["scope"].split("\n")]
        elif is_users_file(word) and not (checkout / word).exists():
            arguments.append(str(Path(word).absolute()))
        else:
            arguments.append(_PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), word))
    return arguments


def is_users_file(word: str) -> bool:
    """Whether an argument names a file, such as the tool's script, from where the user stands."""
    return ("." in word or "/" in word) and os.path.isfile(word)  # noqa: PTH113 (any text is safe here)


def environment_for(values: dict[str, str], checkout: Path) -> dict[str, str]:
    """The user's environment, keys included, without anything that leads to the benchmark."""
    inherited = {
        name: value
        for name, value in user_environment().items()
        if not name.startswith("NEEDLEBOARD_") and name != "OLDPWD"
    }
    told = {
        f"NEEDLEBOARD_{name.upper()}": value
        for name, value in values.items()
        if len(value.encode()) <= _LONGEST_VARIABLE
    }
    return inherited | told | {"PWD": str(checkout)}
