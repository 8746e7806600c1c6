"""What a command left behind, kept so that it can be read again, and how it is read."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from needleboard.formats.benchmark import Track
from needleboard.formats.paths import is_absolute
from needleboard.store.writing.atomic import write_atomic
from needleboard.submit.readers.output import USAGE, Place, ToolOutput
from needleboard.submit.readers.reading import read_output
from needleboard.submit.secrets import remove_from_results, without_own_keys
from needleboard.system.process import as_text

from .journal import Attempt
from .starting import Tool

_DIFF = re.compile(rb"^(?:diff --git |--- [^\n]*\n\+\+\+ )", re.MULTILINE)
_FENCED_DIFF = re.compile(r"^```(?:diff|patch)\n((?:diff --git |--- ).*?\n)```$", re.MULTILINE | re.DOTALL)
_FILE_HEADER = re.compile(rb"^diff --git ", re.MULTILINE)
# Python and node exit with 1 when they crash, as analysers do when they find something.
_CRASH = re.compile(rb"^(?:Traceback \(most recent call last\):|Node\.js v\d)", re.MULTILINE)
_STREAMS = ("stdout", "stderr", "output", "edits")
_ORIGIN = Path("output")
_Reader = Callable[[bytes], ToolOutput]


class SavedOutput(BaseModel):
    code: int
    seconds: float
    exceeded: str | None
    # Where the tool saw the code.
    checkout: str
    # What was wrong, however its output is read.
    fault: str | None = None
    stdout: bytes = b""
    stderr: bytes = b""
    # The `{output}` file, if the tool wrote one.
    output: bytes | None = None
    edits: bytes = b""

    def remove_keys(self, variables: Collection[str]) -> None:
        """Take keys out at once, since they may have left the environment by the time this is read again."""
        self.stdout, self.stderr = (without_own_keys(text, variables) for text in (self.stdout, self.stderr))
        self.output = self.output and without_own_keys(self.output, variables)
        self.edits = remove_from_results([], self.edits, variables)

    def save(self, stem: Path) -> None:
        for name in _STREAMS:
            path, content = stem.with_suffix(f".{name}"), getattr(self, name)
            if content is None:
                path.unlink(missing_ok=True)
            else:
                write_atomic(path, content)
        write_atomic(stem.with_suffix(".json"), self.model_dump_json(exclude=set(_STREAMS)))

    @classmethod
    def load(cls, stem: Path) -> Self | None:
        """The saved output, or None if some of its files have been deleted."""
        paths = {name: stem.with_suffix(f".{name}") for name in ("json", *_STREAMS)}
        if not all(path.exists() for name, path in paths.items() if name != "output"):
            return None
        streams = {name: paths[name].read_bytes() for name in _STREAMS if paths[name].exists()}
        return cls.model_validate_json(paths["json"].read_bytes()).model_copy(update=streams)

    @property
    def log(self) -> str:
        parts = {"standard output": self.stdout, "output file": self.output, "standard error": self.stderr}
        filled = {name: as_text(content) for name, content in parts.items() if content and content.strip()}
        if filled.keys() == {"standard output"}:
            return filled["standard output"]
        return "".join(f"== {name} ==\n{text.rstrip()}\n" for name, text in filled.items())


def read_saved(result: Attempt, saved: SavedOutput, track: Track, tool: Tool) -> None:
    """Fill in a blank attempt from a command's saved output."""
    result.patch = saved.edits
    if saved.exceeded:
        result.fail(
            f"stopped at the {saved.exceeded} limit", "timeout" if saved.exceeded == "time" else "error"
        )

    def reader(content: bytes) -> ToolOutput:
        return read_output(as_text(content), _ORIGIN, checkout=Path(saved.checkout), form=tool.form)

    read = _read_fix(saved, result, reader) if track.task.takes_patches else _read_answer(saved, reader)
    if read.patch and not result.patch:
        result.notes.append("its `patch` was left out: only a fix track takes one, as the text of a diff")
    is_sound = read.status == "ok" and not _CRASH.search(saved.stderr)
    found_something = read.findings and is_sound
    if saved.code and saved.code not in tool.ok_exits and not (saved.code == 1 and found_something):
        last_words = as_text(saved.stderr[-300:]).strip().rpartition("\n")[2]
        last_words = last_words if read.status == "ok" else read.failure
        how = f"exited with {saved.code}" if saved.code > 0 else f"was killed by signal {-saved.code}"
        result.fail(f"it {how}{': ' if last_words else ''}{last_words}")
        if saved.code > 0 and (found_something or result.patch or (is_sound and read.prose and saved.stdout)):
            result.notes.append(f"if that means success, add --ok-exit {saved.code}; nothing is run again")
    if saved.fault:
        result.fail(saved.fault)
    read.seconds, read.log = saved.seconds, saved.log
    result.take(read)
    result.edited = bool(saved.edits) and saved.edits == result.patch


def _read_answer(saved: SavedOutput, reader: _Reader) -> ToolOutput:
    printed = reader(saved.stdout)
    if saved.output and saved.output.strip():
        read = reader(saved.output)
        # An agent may write its answer to the file and its events, with their cost, to standard output.
        _copy_usage(printed, read)
        if printed.log and printed.status != "ok":
            read.status, read.failure = printed.status, printed.failure
        return read
    if printed.findings or printed.log or printed.status != "ok":
        return printed
    if saved.stdout.strip() and not printed.unread:
        return printed
    errors = reader(saved.stderr)
    # Places outside the checkout are warnings about the tool's own code.
    errors.findings = [found for found in errors.findings if not (found.file and is_absolute(found.file))]
    if not printed.unread:
        return errors
    # Some tools, such as cppcheck, print progress on standard output and findings on standard error.
    if errors.findings:
        errors.skip(Place(_ORIGIN), "its findings are on standard error", "standard output is left out")
    return errors if errors.findings else printed


def _copy_usage(source: ToolOutput, target: ToolOutput) -> None:
    for name in USAGE:
        if getattr(target, name) is None:
            setattr(target, name, getattr(source, name))


def _only_usage(read: ToolOutput) -> ToolOutput:
    return ToolOutput(**{name: getattr(read, name) for name in USAGE})


def _read_fix(saved: SavedOutput, result: Attempt, reader: _Reader) -> ToolOutput:
    given = saved.stdout if saved.output is None else saved.output
    if _DIFF.search(given):
        # A log or a note that the tool left behind must not take the place of the diff that it gave.
        if _only_adds_files(result.patch):
            result.notes += ["its diff is the patch, not the new files that it left"] if result.patch else []
            result.patch = given
        if _DIFF.search(saved.stdout):
            return _only_usage(reader(saved.stdout))
        return reader(saved.stdout)
    read = reader(given) if saved.output is None else _read_answer(saved, reader)
    # An error in the plain text of an agent that made a patch is the code's or a test's, not the agent's.
    if result.patch and not (read.log or given.lstrip().startswith((b"{", b"["))) and read.status != "ok":
        read = _only_usage(read)
    if read.patch and _DIFF.search(read.patch.encode()):
        result.patch = read.patch.encode()
    elif (
        read.unread and _only_adds_files(result.patch) and (diff := _FENCED_DIFF.search(read.unread[0].text))
    ):
        result.patch = diff[1].encode()
    return read


def _only_adds_files(edits: bytes) -> bool:
    return edits.count(b"\nnew file mode ") == len(_FILE_HEADER.findall(edits))
