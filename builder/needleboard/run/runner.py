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
    # For the trial's raw output and state. It outlives a kill, and goes when the run is discarded.
    folder: Path
    # The same, for the whole run.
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
        """Called once with all that is to do, before `run` is given a first few of them and then the rest."""

    @abstractmethod
    def run(self, jobs: list[Job], checkouts: Checkouts, at_once: int | None) -> Results:
        """Each job's attempt, as soon as it ends. Closing the generator stops the rest."""

    def read_again(self, made: Attempt, _folder: Path) -> Attempt:
        """A finished attempt, as today's options read the output that is saved in its job's folder."""
        return made

    def describe(self, submission: Submission, _run_folder: Path) -> Submission:
        """The submission, with what only running could tell."""
        return submission
