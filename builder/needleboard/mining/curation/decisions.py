"""What a maintainer has decided at the keyboard. It is kept until it is carried out, so it can be undone."""

import json
from pathlib import Path
from typing import Literal

from needleboard.store.parsing.json_file import read_json
from needleboard.store.project import Project
from needleboard.store.writing.atomic import write_atomic
from needleboard.store.writing.transaction import Transaction, work_folder

from .items import Item
from .twins import drop_bugs

_FILE = "decisions.json"
# With `no-review` the bug is accepted, and its origin is not.
Decision = Literal["accept", "no-review", "reject"]


class Decisions:
    def __init__(self, project: Project, items: list[Item]) -> None:
        self._project = project
        self.items = items
        stored: dict[str, Decision] = {}
        for path in filter(Path.exists, set(map(self._file, items))):
            stored |= read_json(path)
        self._by_key: dict[str, Decision] = {
            item.key: stored[item.key] for item in items if item.key in stored
        }

    def of(self, item: Item) -> Decision | None:
        return self._by_key.get(item.key)

    def set(self, item: Item, decision: Decision | None) -> None:
        self._by_key.pop(item.key, None)
        self._by_key |= {item.key: decision} if decision else {}
        self._save(self._file(item))

    def carry_out_rejections(self, change: Transaction) -> int:
        """Take the rejected bugs out of their drafts. Returns how many drafts went with their last bug."""
        rejected = [pair for item in self.items for pair in item.bugs.items() if self._rejects(item, pair[0])]
        bugs = [(name, bug) for name, bug in rejected if bug]
        return drop_bugs(change, self._project, bugs, [name for name, bug in rejected if not bug])

    def accepted(self) -> list[str]:
        """The fully decided drafts. Held ones wait for each other, or their order would tell."""
        cases = self._project.cases
        waiting = {name for item in self.items if self.of(item) in (None, "reject") for name in item.bugs}
        waits_held = any(cases[name].held for name in waiting)
        decided = {name for item in self.items for name in item.bugs} - waiting
        return sorted(name for name in decided if not (cases[name].held and waits_held))

    def forget_gone(self) -> bool:
        """Forget what was decided of drafts that are gone, and tell whether a decision is left."""
        for home in filter(None, (self._project.root, self._project.held_folder)):
            self._save(work_folder(home) / _FILE)
        return bool(self._by_key)

    def _rejects(self, item: Item, case: str) -> bool:
        return self.of(item) == "reject" or (
            self.of(item) == "no-review" and bool(self._project.cases[case].diff)
        )

    def _file(self, item: Item) -> Path:
        """Decisions on held drafts are kept in the held folder, since their keys name the fixes."""
        home = self._project.held_folder if self._project.cases[next(iter(item.bugs))].held else None
        return work_folder(home or self._project.root) / _FILE

    def _save(self, path: Path) -> None:
        keys = (item.key for item in self.items if item.key in self._by_key and self._file(item) == path)
        write_atomic(path, json.dumps({key: self._by_key[key] for key in keys}))
