"""Run a command on a case, in a fresh checkout, on this machine or in the case's environment."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import which

from needleboard.formats import limits
from needleboard.formats.benchmark import Track
from needleboard.formats.keys import key_of
from needleboard.formats.problems import DataError, refusal
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.code.images import Images
from needleboard.store.parsing.files import read_bytes
from needleboard.store.project import Project
from needleboard.system.containers import BrokenEnvironmentError
from needleboard.system.process import as_text, in_threads
from needleboard.system.sandbox import CODE, Container

from .checkout import Edits, Snapshot, apply_to, check_out
from .journal import Attempt
from .runner import Job, Results, Runner
from .saved_output import SavedOutput, read_saved
from .starting import Tool, check_on_host, find_program, is_users_file, start_in_container, start_on_host

_FEEDBACK_BYTES = 20_000
# A patch can make the public tests hang.
_TEST_SECONDS = 1800
_EXIT_NOT_FOUND = 127
_NOT_IN_IMAGE = b"the case's environment lacks a program: give the tool by its path, or use --on-host\n"


class CommandRunner(Runner):
    def __init__(self, project: Project, track: Track, tool: Tool, say: Callable[[str], None]) -> None:
        self._project, self._track, self._tool = project, track, tool
        self._images = Images(project, say)
        self._containers: dict[str, Container] = {}

    def settings(self) -> list[str]:
        # Results from before and after an edit to the tool's script must not be mixed.
        program, *words = self._tool.command
        files = [*filter(None, [which(program)]), *filter(is_users_file, words)]
        behaviour = (self._tool.command, self._tool.attempts, self._tool.on_host)
        return [ascii(behaviour), *(key_of(Path(file).read_bytes()) for file in files)]

    def prepare(self, jobs: list[Job], _checkouts: Checkouts) -> None:
        """Check that every environment works before any run is paid for."""
        for job in jobs:
            case = self._project.cases[job.case]
            with self._environment_of(job):
                tested = self._tool.attempts > 1 and case.public_test
                image = self._images.of_case(job.case) if tested or not self._tool.on_host else None
                if image and tested and case.environment and case.environment not in self._containers:
                    self._containers[case.environment] = Container(image, self._tool.memory)
            if not image or self._tool.on_host:
                find_program(self._tool.command)

    def run(self, jobs: list[Job], checkouts: Checkouts, at_once: int | None) -> Results:
        with in_threads(lambda job: (job, self._attempt(job, checkouts)), jobs, at_once) as finished:
            yield from finished

    def read_again(self, made: Attempt, folder: Path, _checkouts: Checkouts) -> Attempt:
        if not (made.saved_as and (saved := SavedOutput.load(folder / made.saved_as))):
            return made
        again = made.blank()
        read_saved(again, saved, self._track, self._tool)
        return again

    @contextmanager
    def _environment_of(self, job: Job) -> Iterator[None]:
        """Stop the run if the case's environment is broken, since that is never the tool's miss."""
        try:
            yield
        except BrokenEnvironmentError as error:
            cause = f"{error} ({error.output[-600:]})" if error.output else str(error)
            remedy = "repair it and repeat the command; finished runs are kept"
            raise refusal(self._project.case_file(job.case), cause, remedy) from None

    def _attempt(self, job: Job, checkouts: Checkouts) -> Attempt:
        result = job.blank()
        result.saved_as = f"attempt-{job.attempt}" + (f"-retry-{job.retries}" if job.retries else "")
        with self._environment_of(job):
            saved, new_files = self._start(job, checkouts)
            saved.remove_keys(self._tool.variables)
            saved.save(job.folder / result.saved_as)
            read_saved(result, saved, self._track, self._tool)
            if result.patch == saved.edits:
                result.notes += new_files
            if job.attempt < self._tool.attempts:
                result.feedback = self._feedback(job, checkouts, result)
        return result

    def _start(self, job: Job, checkouts: Checkouts) -> tuple[SavedOutput, list[str]]:
        """Run the tool, from its last attempt's edits if any. Returns its output and notes on new files."""
        tool, seconds = self._tool, job.brief.seconds or math.inf
        with scratch_folder(checkouts.scratch) as scratch:
            checkout, files = scratch / "code", scratch / "files"
            check_out(checkouts, job.brief, checkout)
            snapshot = Snapshot(checkout, scratch / "snapshot") if self._track.task.takes_patches else None
            if job.last and job.last.edited:
                apply_to(checkout, job.last.patch)
            if image := None if tool.on_host else self._images.of_case(job.case):
                done = start_in_container(tool, job, checkout, files, seconds, image)
            else:
                done = start_on_host(tool.command, job, checkout, files, seconds)
            edits = snapshot.edits() if snapshot else Edits(b"", [])
            saved = SavedOutput(
                code=done.code,
                seconds=round(done.seconds, 3),
                exceeded=done.exceeded,
                checkout=CODE if image else str(checkout),
                stdout=done.out,
                stderr=done.err,
                edits=edits.patch if edits else b"",
            )
            output = files / "output"
            try:
                # From a container, a link would lead to a file of this machine.
                if image and output.is_symlink():
                    raise refusal(output, "it is a link", "")
                saved.output = read_bytes(output, limits.DATA_FILE_BYTES) if output.exists() else None
            except DataError as error:
                saved.fault = f"its {{output}} cannot be read: {error.problems[0].cause}"
        if edits is None:
            saved.fault = "it left the checkout in a state that git cannot read"
        elif saved.output is None and not (done.out.strip() or saved.edits or saved.fault):
            promised = any("{output}" in word for word in tool.command)
            saved.fault = "it wrote nothing to {output}" if promised else None
        if image and done.code == _EXIT_NOT_FOUND:
            saved.stderr += _NOT_IN_IMAGE
        return saved, edits.notes if edits else []

    def _feedback(self, job: Job, checkouts: Checkouts, result: Attempt) -> str | None:
        """The public tests' output on the patch, or None if no further attempt is needed."""
        case = self._project.cases[job.case]
        seconds = min(job.brief.seconds or _TEST_SECONDS, _TEST_SECONDS)
        if not case.public_test:
            return None
        with scratch_folder(checkouts.scratch) as scratch:
            checkout = scratch / "code"
            checkouts.export(job.case, checkout)
            applied = bool(result.patch) and apply_to(checkout, result.patch)
            if container := self._containers.get(case.environment or ""):
                done, root = container.check(case.public_test, checkout, seconds), CODE
            else:
                done, root = check_on_host(case.public_test, checkout, seconds), str(checkout)
        if applied and result.row.status == "ok" and done.code == 0:
            return None
        return as_text(done.out[-_FEEDBACK_BYTES:]).replace(f"{root}/", "")
