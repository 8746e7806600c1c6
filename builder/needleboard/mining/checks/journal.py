"""What running a repository's tests has finished so far, so that an interrupted `mine` goes on from there."""

import shutil
from pathlib import Path

from needleboard.formats.keys import key_of
from needleboard.store.writing.atomic import write_atomic
from needleboard.store.writing.transaction import WORK_FOLDER, work_folder


class Journal:
    """Texts, each under all that it depends on. `home` must be the held folder if they tell of held cases."""

    def __init__(self, home: Path, repository: str) -> None:
        self._home = home
        self._folder = home / WORK_FOLDER / f"tested-{_digest(repository)}"

    def get(self, *inputs: object) -> str | None:
        path = self._folder / _digest(inputs)
        return path.read_bytes().decode() if path.exists() else None

    def put(self, text: str, *inputs: object) -> None:
        work_folder(self._home)
        write_atomic(self._folder / _digest(inputs), text)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def _digest(inputs: object) -> str:
    return key_of(ascii(inputs)).partition(":")[2]
