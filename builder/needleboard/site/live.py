"""The site that `serve` shows: the ordinary build, run again whenever a file changes."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from needleboard.formats.problems import DataError, Problem, system_problem
from needleboard.public.view import Scoring, data_folders, publication
from needleboard.store.parsing.files import is_backup
from needleboard.system.parallel import forking

from .build import Built, build_site
from .frame.settings import read_settings

# Each file's path, time of change, size and inode.
Stamps = frozenset[tuple[str, int, int, int]]


class LiveSite:
    """`folder` always holds the last good site."""

    def __init__(
        self,
        folder: Path,
        settings_file: Path,
        held: Path | None = None,
        *,
        open_only: bool = False,
        on_built: Callable[[Built], None],
        on_failed: Callable[[list[Problem]], None],
    ) -> None:
        """Builds the first site, or raises DataError."""
        self.folder = folder
        # Why the last rebuild failed, if it did.
        self.errors: list[Problem] = []
        # Why `build` would refuse the site in `folder`, if it is a draft.
        self.unrecorded: list[Problem] = []
        self._settings_file, self._root = settings_file, settings_file.parent
        self._held, self._open_only = held, open_only
        self._on_built, self._on_failed = on_built, on_failed
        self._data: list[Path] = []
        self._design: list[Path] = []
        self._scoring: Scoring | None = None
        self._scored_from: Stamps = frozenset()
        with forking():
            self._build()

    def is_stale(self) -> bool:
        return self._built_from != _stamps([*self._data, *self._design])

    def rebuild(self) -> None:
        """Reports any error and raises none, since the server would then wait for ever."""
        try:
            # The server has threads by now, so a fork is not safe.
            with forking(False):
                self._build()
            return
        except DataError as error:
            self.errors = list(error.problems)
        except OSError as error:
            self.errors = [system_problem(error)]
        except Exception as error:
            # Its message could quote held truth.
            cause = f"an unexpected {type(error).__name__}"
            self.errors = [Problem("needleboard", cause, "run `needleboard build` to see where")]
        finally:
            # The command line collects garbage rarely, and each build leaves a whole site of it.
            gc.collect()
        self._on_failed(self.errors)

    def _build(self) -> None:
        self._find_inputs()
        # Taken before any file is read, so that an edit during the build starts another.
        data = _stamps(self._data)
        self._built_from = data | _stamps(self._design)
        settings = read_settings(self._root, self._settings_file)
        if self._scoring is None or data != self._scored_from:
            self._scoring = None
            self._scoring = publication(self._root, self._held, open_only=self._open_only, draft=True)
            self._scored_from = data
        self.built = build_site(settings, self._scoring, self.folder)
        self.errors, self.unrecorded = [], self._scoring.unrecorded
        self._on_built(self.built)

    def _find_inputs(self) -> None:
        """Finding the folders reads the settings. The build that follows reports any error in those."""
        with suppress(Exception):
            self._data = data_folders(self._root, self._held)
        with suppress(Exception):
            docs_dir = read_settings(self._root, self._settings_file).docs_dir
            self._design = [self._settings_file, self._root / "templates", *filter(None, [docs_dir])]


def _stamps(paths: Iterable[Path]) -> Stamps:
    """Of these files, and of all that are in these folders. Any of them may be missing."""
    found = set()
    for file in (file for path in paths for file in _files(path)):
        with suppress(OSError):
            status = file.stat()
            found.add((str(file), status.st_mtime_ns, status.st_size, status.st_ino))
    return frozenset(found)


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = set(subfolders) - {".git", ".needleboard"}
        yield from (Path(folder, name) for name in names if not is_backup(name))
