"""Say which case is being tested and, after a long silence, which ones are still running."""

import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from needleboard.public.log import Log

PATIENCE_SECONDS = 10.0


class Progress:
    """It prints nothing that depends on a case which the log may not show."""

    def __init__(self, log: Log, names: Collection[str]) -> None:
        self._log = log
        self._shows_all = log.shows(*names)
        self._running: list[str] = []
        self._started = self._total = 0
        self._last_start = time.monotonic()
        self._lock = threading.Lock()

    def say(self, text: str) -> None:
        if self._shows_all:
            sys.stderr.write(f"{text}\n")

    @contextmanager
    def stage(self, total: int) -> Iterator[None]:
        self._started, self._total = 0, total
        over = threading.Event()
        reminder = threading.Thread(target=self._remind, args=(over,))
        reminder.start()
        try:
            yield
        finally:
            over.set()
            reminder.join()

    @contextmanager
    def working_on(self, name: str) -> Iterator[None]:
        with self._lock:
            self._started, self._last_start = self._started + 1, time.monotonic()
            self._running.append(name)
            if self._log.shows(name):
                sys.stderr.write(
                    f"[{self._started}/{self._total}] {name}\n" if self._shows_all else f"{name}\n"
                )
        try:
            yield
        finally:
            with self._lock:
                self._running.remove(name)

    def _remind(self, over: threading.Event) -> None:
        while not over.wait(PATIENCE_SECONDS):
            with self._lock:
                names = sorted(filter(self._log.shows, set(self._running)))
                if names and time.monotonic() - self._last_start >= PATIENCE_SECONDS:
                    sys.stderr.write(f"Waiting for {', '.join(names)}.\n")
