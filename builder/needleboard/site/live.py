"""A site that follows its files: only changed cases are scored again, and pages wait to be asked for."""

import gc
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from threading import RLock

from needleboard.formats.problems import DataError, Problem, system_problem
from needleboard.public.view import Scoring
from needleboard.store.memory import LastResults
from needleboard.system.parallel import forking

from .charts import renderer as chart_renderer
from .frame.design import read_design
from .frame.settings import read_settings
from .frame.templates import Compiled
from .jobs import Built, SiteJobs


class LiveSite:
    """Each version has a folder of its own. Any thread may call these methods."""

    def __init__(
        self,
        scratch: Path,
        settings_file: Path,
        load: Callable[..., Scoring],
        *,
        built: Callable[[Built], None],
        failed: Callable[[list[Problem]], None],
    ) -> None:
        """Builds the first version whole, or raises DataError. `load` is given a `memory`."""
        self.lock = RLock()
        self._folders = (scratch / str(number) for number in count())
        self._scratch, self._settings_file, self._load = scratch, settings_file, load
        self._built, self._failed = built, failed
        self._memory, self._compiled = LastResults(), Compiled()
        # By file: the job that wrote it in the last finished version.
        self._writers: dict[str, str] = {}
        with forking():
            self._current = self._good = self._new_version()
            self._finish()
        with suppress(DataError):
            chart_renderer.start()

    @property
    def folder(self) -> Path:
        return self._current.site.folder

    def refresh(self) -> None:
        """Start a new version from the files as they are now."""
        with self.lock, forking(False):
            try:
                self._current = self._new_version()
            except Exception as error:
                self._report(error)

    def prepare(self, name: str) -> None:
        """Write a file, by its path in the site, if this version has it."""
        with self.lock:
            if job := self._writers.get(name):
                self._attempt(partial(self._current.run, [job]))
            # A file that is new, or has moved to another job, could come from any of them.
            if self._current is not self._good and not (self.folder / name).exists():
                self._attempt(self._finish)

    def advance(self) -> None:
        """Do a little of what nobody has asked for, so as to find every problem that a build would."""
        with self.lock:
            version = self._current
            if job := next(iter(version.pending), None):
                self._attempt(partial(version.run, [job]))
            elif version is not self._good:
                self._attempt(self._finish)
                # A version refers to itself, and the next change should not have to wait for the collector.
                gc.collect()

    def _new_version(self) -> SiteJobs:
        settings = read_settings(self._settings_file.parent, self._settings_file)
        view = self._load(memory=self._memory).view()
        return SiteJobs(view, next(self._folders), settings, read_design(settings, self._compiled))

    def _finish(self) -> None:
        version = self._current
        self._built(version.finish(self.folder))
        self._good = version
        self._writers = {name: job for job, written in version.done.items() for name in written.files}
        for folder in set(self._scratch.iterdir()) - {self.folder}:
            shutil.rmtree(folder, ignore_errors=True)

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            self._current = self._good
            self._report(error)

    def _report(self, error: Exception) -> None:
        """Any error, since one that escaped would leave the server waiting for ever."""
        if isinstance(error, DataError):
            self._failed(list(error.problems))
        elif isinstance(error, OSError):
            self._failed([system_problem(error)])
        else:
            # Its message could quote held truth.
            cause = f"an unexpected {type(error).__name__}"
            self._failed([Problem("needleboard", cause, "run `needleboard build` to see where")])
