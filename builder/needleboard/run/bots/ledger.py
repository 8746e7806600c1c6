"""The repositories that runs have made. Each is written down before it is created. No other is touched."""

import secrets
from pathlib import Path

from pydantic import BaseModel, Field

from needleboard.formats.problems import refusal
from needleboard.store.writing.atomic import write_atomic
from needleboard.store.writing.transaction import work_folder
from needleboard.system.github import Record

from .github import Account


class Repository(BaseModel):
    api: str
    owner: str
    # The name is random, so that it tells a bot nothing about the case.
    name: str = Field(default_factory=lambda: f"needleboard-{secrets.token_hex(6)}")
    entry: str
    # The id of the run that made it, its case and trial, and the digest of all that the bot was given.
    run: str
    slot: tuple[str, int]
    key: str
    # Whether the user has been asked to enable the bot in it.
    offered: bool = False
    # How many tries came before its newest pull request, and the time limit that the request states.
    retries: int = 0
    seconds: float | None = None
    # When the bot was called there, by this machine's clock.
    called: float | None = None

    @property
    def description(self) -> str:
        return f"Temporary, for one review. Made by run {self.run}."


class Ledger:
    """The records of the repositories. They are kept apart from the journal, which `--restart` discards."""

    def __init__(self, root: Path, account: Account) -> None:
        self._folder = work_folder(root) / "repositories"
        self._account = account

    def all(self) -> list[Repository]:
        """The recorded repositories that belong to this account."""
        everywhere = map(_read, sorted(self._folder.glob("needleboard-*.json")))
        return [made for made in everywhere if (made.api, made.owner) == self.place]

    @property
    def place(self) -> tuple[str, str]:
        return self._account.api, self._account.owner.casefold()

    def save(self, made: Repository) -> None:
        write_atomic(self._folder / f"{made.name}.json", made.model_dump_json())

    def find(self, made: Repository) -> Record | None:
        """The repository, if it exists and is the one that was made."""
        found = self._account.repository(made.name)
        return (
            found
            if found and (found["name"], found["description"]) == (made.name, made.description)
            else None
        )

    def remove(self, made: Repository) -> bool:
        """Delete the repository and its record. Returns whether the repository still existed."""
        if found := self.find(made):
            self._account.delete(made.name)
        (self._folder / f"{made.name}.json").unlink(missing_ok=True)
        return bool(found)


def _read(path: Path) -> Repository:
    try:
        return Repository.model_validate_json(path.read_bytes())
    except ValueError:
        remedy = f"delete the repository {path.stem} on GitHub, and then this file"
        raise refusal(path, "this record of a repository is damaged", remedy) from None
