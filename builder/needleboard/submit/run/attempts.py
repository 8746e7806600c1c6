"""One attempt of a tool on one case: run it in a fresh checkout, and read what it handed in."""

import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.benchmark import Track
from needleboard.formats.bundle import Row
from needleboard.formats.keys import key_of
from needleboard.formats.problems import DataError
from needleboard.store.checkouts import Checkouts, scratch_folder
from needleboard.store.files import read_text
from needleboard.submit.readers.output import ToolOutput
from needleboard.submit.readers.reading import read_cost, read_findings
from needleboard.system.git import NEUTRAL, Snapshot, user_environment
from needleboard.system.patches import apply_patch
from needleboard.system.process import Finished, as_text, execute, in_threads

from .invocation import arguments_for, environment_for, find_program, is_users_file, write_inputs
from .journal import Attempt
from .runner import Job, Results, Runner

_FEEDBACK_BYTES = 20_000


@dataclass(frozen=True, slots=True)
class Tool:
    """A command, and how to run it on a track."""

    command: list[str]
    track: str
    seconds: float
    attempts: int = 1
    ok_exits: tuple[int, ...] = ()


class CommandRunner(Runner):
    def __init__(self, tool: Tool) -> None:
        self._tool = tool

    def settings(self) -> list[str]:
        # Results from before and after an edit to the tool's script must not be mixed.
        command = self._tool.command
        files = [find_program(command), *filter(is_users_file, command[1:])]
        return [ascii(self._tool), *(key_of(Path(file).read_bytes()) for file in files)]

    def run(self, jobs: list[Job], checkouts: Checkouts, at_once: int | None) -> Results:
        with in_threads(lambda job: (job, attempt(self._tool, checkouts, job)), jobs, at_once) as finished:
            yield from finished


def attempt(tool: Tool, checkouts: Checkouts, job: Job) -> Attempt:
    """Run the tool, going on from its last attempt if there was one."""
    case, trial, last, logs = job.case, job.trial, job.last, job.folder
    project = checkouts.project
    track = project.benchmark.tracks[tool.track]
    number = job.attempt
    with scratch_folder(checkouts.scratch) as scratch:
        checkout, output = scratch / "code", scratch / "output"
        checkouts.export(case, checkout)
        snapshot = Snapshot(checkout, scratch / "snapshot")
        if last and last.edited:
            _apply(last.patch, checkout, scratch)
        values = write_inputs(job.brief, scratch, (last and last.feedback) or "")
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


_DIFF = re.compile(rb"^(?:diff --git |--- [^\n]*\n\+\+\+ )", re.MULTILINE)
_FILE_HEADER = re.compile(rb"^diff --git ", re.MULTILINE)
# Python and node exit with 1 when they crash, as analysers do when they find something.
_CRASH = re.compile(rb"^(?:Traceback \(most recent call last\):|Node\.js v\d)", re.MULTILINE)


def read_result(
    result: Attempt, done: Finished, output: Path, checkout: Path, track: Track, ok_exits: Collection[int]
) -> None:
    """Fill in an attempt whose patch is the tool's edits. It printed, or else wrote to `output`."""
    if done.exceeded:
        result.fail(
            f"stopped at the {done.exceeded} limit", "timeout" if done.exceeded == "time" else "error"
        )
    unreadable = None
    try:
        read = _read_output(done, output, checkout, track, result)
    except DataError as error:
        read, unreadable = ToolOutput(), f"its output cannot be read: {error.problems[0].message}"
    found_something = done.code == 1 and read.findings and not _CRASH.search(done.err)
    if done.code and done.code not in ok_exits and not found_something:
        last_words = as_text(done.err[-300:]).strip().rpartition("\n")[2]
        how = f"exited with {done.code}" if done.code > 0 else f"was killed by signal {-done.code}"
        result.fail(f"it {how}{': ' if last_words else ''}{last_words}")
    if unreadable:
        result.fail(unreadable)
    read.seconds = None
    result.take(read, track.limits)


def _read_output(done: Finished, output: Path, checkout: Path, track: Track, result: Attempt) -> ToolOutput:
    fixing, origin = track.task.takes_patches, Path("output")
    in_file = output.exists()
    raw = read_text(output, limits.DATA_FILE_BYTES).encode() if in_file else done.out
    if fixing and _DIFF.search(raw):
        # A log or a note that the tool left behind must not take the place of the diff that it gave.
        if _only_adds_files(result.patch):
            result.notes += ["its diff is the patch, not the new files that it left"] if result.patch else []
            result.patch = raw
        if _DIFF.search(done.out):
            return ToolOutput(cost_usd=read_cost(as_text(done.out), origin))
        raw, in_file = done.out, False
    try:
        read = read_findings(as_text(raw), origin, checkout=checkout)
    except DataError:
        # An agent that fixes code may print what it likes.
        if fixing and not in_file:
            return ToolOutput(cost_usd=read_cost(as_text(raw), origin))
        raise
    if fixing and read.patch and _DIFF.search(read.patch.encode()):
        result.patch = read.patch.encode()
    elif read.patch and not result.patch:
        result.notes.append("its `patch` was left out: only a fix track takes one, as the text of a diff")
    return read


def _only_adds_files(edits: bytes) -> bool:
    return edits.count(b"\nnew file mode ") == len(_FILE_HEADER.findall(edits))
