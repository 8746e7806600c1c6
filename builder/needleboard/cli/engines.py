"""The options of `run` and `bundle` for tools that are not a local command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from needleboard.formats.bundle import Submission
from needleboard.store.project import Project
from needleboard.submit.gathering import Gatherer
from needleboard.submit.run.runner import Runner

from .entry import SubmissionOptions


@dataclass(frozen=True)
class EngineOptions:
    """Further options of `run`."""


def describe_engine(_options: EngineOptions, _entry: SubmissionOptions) -> dict[str, Any]:
    """The submission's fields that follow from the options."""
    return {}


def engine_runner(
    _options: EngineOptions, _project: Project, _submission: Submission, _seconds: float, _attempts: int
) -> Runner | None:
    """The runner that the options ask for, if any."""
    return None


@dataclass(frozen=True)
class SavedOptions:
    """Further options of `bundle`."""


def describe_saved(_options: SavedOptions, _inputs: list[Path]) -> dict[str, Any]:
    """The submission's fields that the inputs state."""
    return {}


def gather_saved(_options: SavedOptions, inputs: list[Path], _gatherer: Gatherer) -> list[Path]:
    """Gather the inputs that an engine wrote, and return the others."""
    return inputs
