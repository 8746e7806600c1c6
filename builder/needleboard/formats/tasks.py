"""The two tasks that a track can set, and all that differs between them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from pydantic_core import CoreSchema, core_schema

from .truth import Bug


class Task(str, ABC):
    """A task equals its name, which is how files and templates spell it."""

    takes_patches: bool
    # The scales on which judges grade a run.
    grades: tuple[str, ...]
    # For a tool, and for readers, where the track says nothing.
    prompt: str
    summary: str
    target_noun: str
    # These two also name the columns that count successes and targets, in tables and downloads.
    success_verb: str
    targets_field: str
    cost_title: str

    def scored(self, bugs: Iterable[Bug]) -> list[Bug]:
        """Those of a case's bugs that count in this task."""
        return [bug for bug in bugs if bug.counts and not (bug.find_only and self.takes_patches)]

    @abstractmethod
    def targets(self, bugs: Iterable[Bug]) -> list[tuple[Bug, ...]]:
        """What an entry can succeed on in a case with these bugs."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        by_name = {"find": FIND, "fix": FIX}
        named = core_schema.no_info_after_validator_function(
            by_name.__getitem__, core_schema.literal_schema([*by_name])
        )
        return core_schema.no_info_before_validator_function(
            lambda given: str(given) if isinstance(given, Task) else given, named
        )


class Find(Task):
    """Report bugs. Each bug is a target."""

    takes_patches = False
    grades = ("quality", "detection")
    prompt = "Find the bugs in this code. Report each with its file, its line and what goes wrong."
    summary = "Report the bugs."
    target_noun, success_verb, targets_field = "bug", "found", "bugs"
    cost_title = "Cost per bug found"

    def targets(self, bugs: Iterable[Bug]) -> list[tuple[Bug, ...]]:
        return [(bug,) for bug in bugs]


class Fix(Task):
    """Submit patches. A case is one target, since a patch must fix all of its bugs."""

    takes_patches = True
    grades = ("patch",)
    prompt = "Find the bug in this code and fix it, without changing other behaviour."
    summary = "Fix the bugs."
    target_noun, success_verb, targets_field = "case", "fixed", "fixable"
    cost_title = "Cost per fix"

    def targets(self, bugs: Iterable[Bug]) -> list[tuple[Bug, ...]]:
        return [tuple(bugs)]


FIND, FIX = Find("find"), Fix("fix")
