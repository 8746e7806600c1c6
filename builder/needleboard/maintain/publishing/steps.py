"""What is to be set up, and one step of that."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

BRANCH = "main"
ENVIRONMENT = "held"
WORKFLOW = "publish.yml"


class Step(NamedTuple):
    """`title` is an instruction, so that a person can follow the plan by hand."""

    title: str
    is_done: Callable[[], object]
    # None if only a person can do the step. They must do it before any other step runs.
    do: Callable[[], object] | None = None


@dataclass(frozen=True, kw_only=True)
class SetUp:
    root: Path
    owner: str
    name: str
    # Both are None if there is no held folder outside the repository.
    held_folder: Path | None
    held_name: str | None
    # The model's variables and its key, for the workflow.
    variables: dict[str, str]
    model_key: str | None

    @property
    def repository(self) -> str:
        return f"{self.owner}/{self.name}"

    @property
    def held_repository(self) -> str:
        return f"{self.owner}/{self.held_name}"
