"""Decide what a finished tool handed in, and whether it succeeded."""

import re
from collections.abc import Collection
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.benchmark import Limits, Track
from needleboard.formats.bundle import Finding
from needleboard.formats.problems import DataError
from needleboard.store.files import read_text
from needleboard.submit.bundling import too_long, trimmed
from needleboard.submit.readers.output import ToolOutput
from needleboard.submit.readers.reading import read_cost, read_findings
from needleboard.submit.run.journal import Attempt
from needleboard.system.process import Finished, as_text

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
    if read.status != "ok":
        result.fail("it reported that it did not finish", read.status)
    if len(result.patch) > limits.PATCH_BYTES:
        result.fail(f"its patch is larger than the limit of {limits.PATCH_BYTES // limits.MIB} MiB")
        result.patch = b""
    result.row.cost_usd = read.cost_usd
    result.notes += [problem.message for problem in read.skipped]
    result.row.findings = _within(track.limits, read.findings, result.notes)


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


def _within(allowed: Limits, findings: list[Finding], notes: list[str]) -> list[Finding]:
    longest, most = allowed.finding_length, allowed.findings_per_case
    if wordy := len(too_long(findings, allowed)):
        notes.append(f"{wordy} of its descriptions were cut to the track's {longest:,} characters")
    if excess := len(findings) > most:
        cause = f"it gave {len(findings):,} findings and the track allows {most}"
        notes.append(f"{cause}; the first distinct ones are kept")
    return trimmed(findings, allowed) if wordy or excess else findings
