"""What a proposal is made from, and what it consists of."""

import json
import re
import tomllib
from dataclasses import dataclass
from typing import Any

from needleboard.formats.problems import DataError
from needleboard.mining.history.kinds import REGULAR, can_be_named
from needleboard.mining.history.repository import Repository

# In a Dockerfile, it starts the steps that remove the project's own package.
NO_RELEASE = "# A release that came in as a dependency could hold the fix."


@dataclass(frozen=True, slots=True)
class Setup:
    """A Dockerfile that installs dependencies and none of the code, with the files that it copies."""

    dockerfile: list[str]
    files: dict[str, str]
    test_command: str


class ProjectFiles:
    """The files of one commit. One that is absent or unreadable counts as empty."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._commit = commit
        modes = repository.modes(commit)
        self.paths = {path for path, mode in modes.items() if mode in REGULAR and can_be_named(path)}
        # Proposals are public, and a finer date would point at a held case's commit.
        self.year = first_number(repository.git("log", "-1", "--format=%cs", commit).decode())

    def text(self, path: str) -> str:
        content = self._repository.read(self._commit, path) if path in self.paths else b""
        return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def table(self, path: str) -> dict[str, Any]:
        """A TOML or JSON file."""
        try:
            return table_at((json.loads if path.endswith(".json") else tomllib.loads)(self.text(path)))
        except (ValueError, RecursionError):
            return {}

    def has_line(self, pattern: str) -> bool:
        try:
            self._repository.git("grep", "-I", "--quiet", "--extended-regexp", "-e", pattern, self._commit)
        except DataError:
            return False
        return True


def value_at(data: object, *keys: str) -> object:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def table_at(data: object, *keys: str) -> dict[str, Any]:
    return found if isinstance(found := value_at(data, *keys), dict) else {}


def texts_at(data: object, *keys: str) -> list[str]:
    """The strings of a list, or the lines of a string."""
    found = value_at(data, *keys)
    items = found.splitlines() if isinstance(found, str) else found if isinstance(found, list | tuple) else []
    return [item for item in items if isinstance(item, str)]


def first_number(text: object) -> int:
    """18 for `>=18.2`, and 0 for a text with no number."""
    return int(found[0]) if (found := re.search(r"\d{1,4}", str(text or ""))) else 0
