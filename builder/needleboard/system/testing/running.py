"""Make one version of a case's code, and run a test command on it."""

import re
import shlex
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from needleboard.formats.limits import MIB
from needleboard.system.containers import BrokenEnvironmentError, last_lines
from needleboard.system.patches import apply_patch
from needleboard.system.process import Finished, as_text
from needleboard.system.sandbox import JUNIT_VARIABLE, Isolation

from .reports import Result, named_as, results_in_junit, results_in_output

_LACKING = re.compile(
    rb"No module named|Cannot find (?:module|package)|: (?:command )?not found\r?$|executable file not found"
    rb"|cannot open shared object|no required module provides|No space left on device|Read-only file system"
    rb"|Network is unreachable|failure in name resolution|\bEAI_AGAIN\b",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Report:
    """What a test command said."""

    done: Finished
    results: list[Result]

    @property
    def tail(self) -> str:
        return last_lines(self.done.out)

    @property
    def lacks_something(self) -> bool:
        """Whether it speaks of a library, program, space or network that is not there."""
        return any(map(_LACKING.search, (self.done.out, self.done.err)))

    def named_as(self, other: "Report") -> "Report":
        # A JUnit report, which is in `err`, names its suites reliably, and printed output may not.
        return self if self.done.err else replace(self, results=named_as(self.results, other.results))


def patched_copy(isolation: Isolation, original: Path, code: Path, patches: Iterable[bytes]) -> bool:
    """Write the patched code to `code`. False if a patch does not apply."""
    shutil.copytree(original, code, symlinks=True)
    file = code.with_name(f"{code.name}.diff")
    applies = all(apply_patch(patch, file, lambda git: isolation.edit(git, code, file)) for patch in patches)
    if shutil.disk_usage(code).free < MIB:
        raise BrokenEnvironmentError("the disk is full")
    return applies


def filled(command: str, files: Sequence[str], code: Path) -> str:
    """The command, naming those of the test files that the code has."""
    paths = [PurePosixPath(name) for name in files if (code / name).exists()]
    words = {
        "files": [f"./{path}" if str(path).startswith("-") else str(path) for path in paths],
        # Go takes a path without `./` for the name of a package.
        "folders": sorted({f"./{path.parent}".removesuffix("/.") for path in paths}),
    }
    words["tests"] = words["files"]
    return re.sub(r"(?<!\$)\{(files|folders|tests)\}", lambda found: shlex.join(words[found[1]]), command)


def run_tests(isolation: Isolation, command: str, code: Path, original: Path, seconds: float) -> Report:
    done = isolation.check(command, code, seconds, original)
    if done.exceeded:
        return Report(done, [])
    # If the command asks for a JUnit report, only that is read, since printed lines are easy to forge.
    by_report = done.err or JUNIT_VARIABLE in command
    return Report(
        done, list(results_in_junit(done.err) if by_report else results_in_output(as_text(done.out)))
    )
