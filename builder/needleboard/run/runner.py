"""What `run` asks of a way of running a tool."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from needleboard.formats.bundle import Row, Submission
from needleboard.store.code.checkouts import Checkouts

from .briefs import Brief
from .journal import Attempt


@dataclass(frozen=True, slots=True)
class Job:
    """One attempt that is still to be made."""

    case: str
    trial: int
    brief: Brief
    # The attempt whose feedback this one follows.
    last: Attempt | None
    # The folder for the trial's raw output and state. It outlives a kill, but not a restart.
    folder: Path
    # The folder for the state of the whole run.
    run_folder: Path
    # How many failed runs of this trial have been put aside to try again.
    retries: int = 0

    @property
    def attempt(self) -> int:
        return self.last.row.attempt + 1 if self.last else 1

    def blank(self) -> Attempt:
        return Attempt(row=Row(case=self.case, trial=self.trial, attempt=self.attempt))


Results = Generator[tuple[Job, Attempt], None, None]


class Runner(ABC):
    @abstractmethod
    def settings(self) -> list[str]:
        """All that decides how the tool behaves. A run resumes only if these are the same."""

    def prepare(self, _jobs: list[Job], _checkouts: Checkouts) -> None:  # noqa: B027 (it is optional)
        """Called once with all the jobs, before `run`, which may be given them in several parts."""

    @abstractmethod
    def run(self, jobs: list[Job], checkouts: Checkouts, at_once: int | None) -> Results:
        """Each job's attempt, as soon as it ends. Closing the generator stops the rest."""

    def read_again(self, made: Attempt, _folder: Path, _checkouts: Checkouts) -> Attempt:
        """Read a finished attempt's saved output again, with the options that are given now."""
        return made

    def describe(self, submission: Submission, _run_folder: Path) -> Submission:
        """The submission, with the facts that only running could tell, such as the tool's version."""
        return submission
