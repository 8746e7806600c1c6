"""One attempt of a tool on one case, in a fresh checkout."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.bundle import Row
from needleboard.store.checkouts import Checkouts, scratch_folder
from needleboard.submit.run.invocation import arguments_for, brief_for, environment_for, write_inputs
from needleboard.submit.run.journal import Attempt
from needleboard.submit.run.tool_result import read_result
from needleboard.system.git import NEUTRAL, Snapshot, user_environment
from needleboard.system.patches import apply_patch
from needleboard.system.process import Finished, as_text, execute

_FEEDBACK_BYTES = 20_000


@dataclass(frozen=True, slots=True)
class Tool:
    """A command, and how to run it on a track."""

    command: list[str]
    track: str
    seconds: float
    attempts: int = 1
    ok_exits: tuple[int, ...] = ()


def attempt(
    tool: Tool, checkouts: Checkouts, case: str, trial: int, last: Attempt | None, logs: Path
) -> Attempt:
    """Run the tool, going on from its last attempt if there was one. Its raw output is kept in `logs`."""
    project = checkouts.project
    track = project.benchmark.tracks[tool.track]
    number = last.row.attempt + 1 if last else 1
    with scratch_folder(checkouts.scratch) as scratch:
        checkout, output = scratch / "code", scratch / "output"
        checkouts.export(case, checkout)
        snapshot = Snapshot(checkout, scratch / "snapshot")
        if last and last.edited:
            _apply(last.patch, checkout, scratch)
        values = write_inputs(brief_for(project, tool.track, case), scratch, (last and last.feedback) or "")
        values |= {
            "checkout": str(checkout),
            "output": str(output),
            "trial": str(trial),
            "attempt": str(number),
        }
        done = _start(tool, values, checkout)
        edits = snapshot.patch() if track.task.takes_patches else b""
        row = Row(case=case, trial=trial, attempt=number, seconds=round(done.seconds, 3))
        result = Attempt(row=row, patch=edits or b"")
        read_result(result, done, output, checkout, track, tool.ok_exits)
        if edits is None:
            result.fail("it left the checkout in a state that git cannot read")
        if any("{output}" in word for word in tool.command) and not (
            output.exists() or done.out.strip() or edits
        ):
            result.fail("it wrote nothing to {output}")
        _keep_logs(logs, number, done, output)
    result.feedback = _feedback(tool, checkouts, case, result) if number < tool.attempts else None
    result.edited = bool(edits) and edits == result.patch
    return result


def _start(tool: Tool, values: dict[str, str], checkout: Path) -> Finished:
    try:
        return execute(
            arguments_for(tool.command, values, checkout),
            cwd=checkout,
            env=environment_for(values, checkout),
            seconds=tool.seconds,
            output_bytes=limits.DATA_FILE_BYTES,
        )
    except OSError as error:
        return Finished(126, b"", f"it cannot be started ({error.strerror})".encode(), 0)


def _feedback(tool: Tool, checkouts: Checkouts, case: str, result: Attempt) -> str | None:
    """The public tests' output on the patch, or None if there is no call for another attempt."""
    if not (command := checkouts.project.cases[case].public_test):
        return None
    with scratch_folder(checkouts.scratch) as scratch:
        checkout = scratch / "code"
        checkouts.export(case, checkout)
        applied = bool(result.patch) and _apply(result.patch, checkout, scratch)
        done = execute(
            ["/bin/sh", "-c", f"exec 2>&1\n{command}"],
            cwd=checkout,
            env=environment_for({}, checkout),
            seconds=tool.seconds,
            output_bytes=limits.DATA_FILE_BYTES,
        )
    if applied and result.row.status == "ok" and done.code == 0:
        return None
    return as_text(done.out[-_FEEDBACK_BYTES:]).replace(f"{checkout}/", "")


def _apply(patch: bytes, checkout: Path, scratch: Path) -> bool:
    file = scratch / "last.diff"
    env = user_environment() | NEUTRAL | {"GIT_CEILING_DIRECTORIES": str(scratch)}

    def run(arguments: list[str]) -> Finished:
        return execute([*arguments, str(file)], cwd=checkout, env=env, seconds=120, output_bytes=limits.MIB)

    return apply_patch(patch, file, run)


def _keep_logs(logs: Path, number: int, done: Finished, output: Path) -> None:
    logs.mkdir(parents=True, exist_ok=True)
    for name, content in (("stdout", done.out), ("stderr", done.err)):
        (logs / f"attempt-{number}.{name}").write_bytes(content)
    if output.is_file():
        shutil.copyfile(output, logs / f"attempt-{number}.output")
