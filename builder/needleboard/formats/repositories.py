"""`benchmark/repositories.yaml`: the repositories that `mine` mines when it is given none."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from .fields import Count, Date, Line, Model, Name, Pattern, Text, invalid
from .truth import Confidence

MAX_FILES, MAX_LINES = 5, 100
_WITH_PASSWORD = re.compile(r"https?://[^/]*@|\w+://[^/:]*:[^/]*@", re.IGNORECASE)


class MiningOptions(Model):
    """The options of `needleboard mine` that can differ between repositories."""

    hold: bool = Field(False, description="Draft held cases, all from a single commit.")
    snapshot: bool = Field(
        False, description="Draft all cases from a single commit, by cutting its code into parts."
    )
    rev: Name = Field("HEAD", description="The branch, tag or commit to start at.")
    since: Date | None = Field(None, description="Leave out fixes before this date.")
    limit: Line | None = Field(None, description="Stop at this many fixes.")
    controls: Count | None = Field(None, description="Clean control cases to have on each track.")
    match: Pattern | None = Field(None, description="A regular expression for what marks a fix in a message.")
    max_files: Line = Field(MAX_FILES, description="Leave out fixes that change more files than this.")
    max_lines: Line = Field(MAX_LINES, description="Leave out fixes that change more lines than this.")
    scope_files: Line | None = Field(None, description="The fewest files that a `scan` case asks about.")
    confidence: Confidence = Field(
        "medium",
        description="Draft a `review` case only if the commit that introduced the bug is this certain.",
    )
    run_tests: bool = Field(False, description="Run the fixes' tests in containers.")
    test_command: Text | None = Field(
        None, description="Run the fixes' tests in bubblewrap, with this command."
    )
    environment: Name | None = Field(
        None, description="Run the fixes' tests in this environment of benchmark.yaml."
    )

    @property
    def is_snapshot(self) -> bool:
        return self.snapshot or self.hold

    @property
    def runs_tests(self) -> bool:
        return self.run_tests or bool(self.test_command or self.environment)

    def conflict(self) -> tuple[str, str] | None:
        """A field that does not go with the others, and why."""
        if self.test_command and self.environment:
            return "environment", "an environment has its own test command"
        if self.scope_files == 1 and not self.is_snapshot:
            return "scope_files", "a scope of one file would point at its bug; give 2 or more"
        return None

    @field_validator("rev", "test_command", "clone", "name", check_fields=False)
    @classmethod
    def _is_one_line(cls, text: str | None) -> str | None:
        if text and not text.isprintable():
            raise invalid("it has a line break or a control character", "give one line of text")
        return text


class ListedRepository(MiningOptions):
    """One repository. Its options override the command's, which override those at the top of the file."""

    clone: Text = Field(description="Its git address, or its path from the benchmark's root.")
    name: Name | None = Field(None, description="Its name in cases. Default: the last part of `clone`.")

    @field_validator("clone")
    @classmethod
    def _has_no_password(cls, address: str) -> str:
        if has_password(address):
            raise invalid("this file is public", "leave the user name and password out")
        return address


def _spelled_out(item: Any) -> Any:
    return {"clone": item} if isinstance(item, str) else item


class Repositories(MiningOptions):
    """The repositories to mine, and the options that they share."""

    repositories: list[
        Annotated[
            ListedRepository, BeforeValidator(_spelled_out, json_schema_input_type=ListedRepository | Text)
        ]
    ] = Field(
        min_length=1,
        description="The repositories to mine. Give each as a git address, a path, or a mapping with "
        "`clone` and its own options.",
    )


def has_password(address: str) -> bool:
    return _WITH_PASSWORD.match(address) is not None
