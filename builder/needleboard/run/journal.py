"""A run's finished attempts, kept on disk so that it can resume."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from needleboard.formats import limits
from needleboard.formats.bundle import Bundle, Row, Status
from needleboard.formats.fields import Date
from needleboard.formats.keys import key_of, key_of_all
from needleboard.formats.problems import refusal
from needleboard.store.project import Project
from needleboard.store.writing.atomic import write_atomic
from needleboard.store.writing.saving import bundle_files
from needleboard.store.writing.transaction import transaction, work_folder
from needleboard.submit.bundling import checked_files
from needleboard.submit.extracting import Prose
from needleboard.submit.readers.output import USAGE, ToolOutput
from needleboard.submit.secrets import remove_from_results, without_secrets

M = TypeVar("M", bound=BaseModel)


class Attempt(BaseModel):
    """One finished attempt. It has `feedback` only if another should follow."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    row: Row
    patch: bytes = b""
    # Whether the patch was made by editing the checkout, so that the next attempt starts from it.
    edited: bool = False
    # Why it failed, and all that was left out.
    notes: list[str] = []
    feedback: str | None = None
    log: str = ""
    # The name under which its runner saved the raw output.
    saved_as: str | None = None
    # Why some of its answer cannot be read, and that part's text.
    unread: str | None = None
    prose: str = ""
    # Whether something other than that text shows that the tool came to its end.
    finished: bool = False

    @property
    def for_model(self) -> Prose:
        return Prose.of(self.prose, self.row.findings, finished=self.finished)

    @property
    def is_unread(self) -> bool:
        """Whether part of its answer is still unread. Such a run is neither clean nor a miss."""
        return bool(self.unread) and self.row.status == "ok"

    def blank(self) -> "Attempt":
        """The same attempt before its saved output was read."""
        row = Row(case=self.row.case, trial=self.row.trial, attempt=self.row.attempt)
        return Attempt(row=row, saved_as=self.saved_as, feedback=self.feedback)

    def remove_secrets(self, variables: Collection[str]) -> None:
        """Take the variables' values and other secrets out of the findings, the patch and the notes."""
        self.patch = remove_from_results(self.row.findings, self.patch, variables)
        self.notes = [without_secrets(note, variables) for note in self.notes]

    def fail(self, why: str, status: Status = "error") -> None:
        if self.row.status == "ok":
            self.row.status = status
            self.notes.insert(0, why)

    def take(self, read: ToolOutput) -> None:
        """Fill in what was read from the tool's output. Set `patch` first."""
        if read.status != "ok":
            self.fail(read.failure or "it reported that it did not finish", read.status)
            if not any(read.failure in note for note in self.notes):
                self.notes.append(read.failure)
        if read.unread:
            self.unread, self.prose = read.unread[0].problem.cause, read.prose
            self.finished = read.finished
        if len(self.patch) > limits.PATCH_BYTES:
            self.fail(f"its patch is larger than the limit of {limits.PATCH_BYTES // limits.MIB} MiB")
            self.patch = b""
        for name in USAGE:
            if (amount := getattr(read, name)) is not None:
                setattr(self.row, name, amount)
        self.log = read.log or self.log
        self.notes += [problem.message for problem in read.skipped if problem.cause != read.failure]
        self.row.findings = read.findings


class Trial(BaseModel):
    """The attempts on one case in one trial."""

    # The digest of the code and brief that the tool was given.
    inputs: str
    attempts: list[Attempt] = []
    # The time limit of its last attempt, if that had one.
    seconds: float | None = None
    # The failed runs that were tried again.
    replaced: list[Row] = []

    @property
    def is_over(self) -> bool:
        return bool(self.attempts) and self.attempts[-1].feedback is None


class Header(BaseModel):
    # The digest of all that decides how the tool behaves.
    settings: str
    date: Date | None
    # The digests of the bundle files that this run wrote. No other file is ever replaced.
    written: set[str] = set()
    # The digest of the results and recipients from which those files were made.
    results: str | None = None
    # How many trials the bundle has, once it is written.
    trials: int = 0


class Journal:
    """A run's state in `.needleboard/runs/<id>/`, and the bundle that is written from it."""

    def __init__(self, root: Path, name: str, private: Path | None = None) -> None:
        """`private` is the held folder, if the journal has to be kept there."""
        self._root, self._private = root, private
        self.folder = work_folder(private or root) / "runs" / name
        self.bundle = root / "submissions" / name
        self._header = self.folder / "run.json"

    @contextmanager
    def opened(self, fresh: Header, *, restart: bool) -> Iterator[Header]:
        """Go on with the stored run if it is this one, or begin anew if that loses nothing."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder.with_name(f".{self.folder.name}.lock"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise refusal(self.bundle, "another run is making it", "wait, or give another --id") from None
        try:
            yield self._choose(fresh, restart)
        finally:
            lock.release()

    def _choose(self, fresh: Header, restart: bool) -> Header:
        stored = _read(Header, self._header)
        same = stored is not None and stored.settings == fresh.settings and not restart
        self._refuse_foreign_files(stored.written if stored and same else set())
        # Deleting a finished bundle asks for a new run.
        if stored and not (stored.trials and not self._bundle_files()):
            if same:
                return stored
            if not restart and any(self.folder.glob("cases/*/*/trial.json")):
                cause = (
                    "an unfinished run with this id had another command, other settings or another release"
                )
                raise refusal(self.folder, cause, "repeat it as it was, or pass --restart to discard it")
        shutil.rmtree(self.folder, ignore_errors=True)
        write_atomic(self._header, fresh.model_dump_json())
        return fresh

    def logs(self, case: str, trial: int) -> Path:
        return self.folder / "cases" / case / f"trial-{trial}"

    def load(self, case: str, trial: int, inputs: str) -> Trial:
        stored = _read(Trial, self.logs(case, trial) / "trial.json")
        return stored if stored and stored.inputs == inputs else Trial(inputs=inputs)

    def store(self, case: str, number: int, trial: Trial) -> None:
        write_atomic(self.logs(case, number) / "trial.json", trial.model_dump_json(exclude_defaults=True))

    def publish(self, header: Header, project: Project, bundle: Bundle) -> None:
        """Write the bundle, or bring up to date the one that this run wrote before."""
        with transaction(self._root, "run") as change:
            change.include(self._private)
            self._refuse_foreign_files(header.written)
            # Encrypting the same results again would give other bytes.
            results = key_of_all(
                [
                    *map(key_of, bundle_files(bundle).values()),
                    *project.benchmark.recipients,
                    *project.held_cases(),
                ]
            )
            if (
                results == header.results
                and {key_of(path.read_bytes()) for path in self._bundle_files()} == header.written
            ):
                return
            files = {
                self.bundle / name: content for name, content in checked_files(project, bundle)[0].items()
            }
            for path, content in files.items():
                change.write(path, content)
            for path in set(self._bundle_files()) - files.keys():
                change.remove(path)
            header.results, header.written = results, set(map(key_of, files.values()))
            header.trials = max(row.trial for row in bundle.rows)
            change.write(self._header, header.model_dump_json())

    def _bundle_files(self) -> list[Path]:
        return [path for path in self.bundle.rglob("[!.]*") if path.is_file()]

    def _refuse_foreign_files(self, written: set[str]) -> None:
        if any(key_of(path.read_bytes()) not in written for path in self._bundle_files()):
            cause = "a different bundle with this id already exists"
            raise refusal(self.bundle, cause, "give another --id, or delete the folder")


def _read(model: type[M], path: Path) -> M | None:
    try:
        return model.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
