"""Show a site on this computer with MkDocs's server, and rebuild it when its files change."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from mkdocs.livereload import LiveReloadServer

from needleboard.formats.problems import DataError

from .settings import read_settings

_PAUSE = 0.5


class Watcher:
    """Notices what has changed since a build began.

    MkDocs starts to look only after the first build, and cannot watch a folder that is not there yet.
    So it watches one file in `scratch`, which is written when anything else changes.
    """

    def __init__(self, scratch: Path, settings_file: Path, folders: Iterable[Path]) -> None:
        self._signal = scratch / "changed"
        self._settings_file = settings_file
        self._fixed = self._paths = [settings_file, *folders]
        self._seen: set[tuple[str, int, int]] = set()
        self._next_look = 0.0

    def before_build(self) -> None:
        with suppress(DataError):
            settings = read_settings(self._settings_file.parent, self._settings_file)
            self._paths = [*self._fixed, *filter(None, [settings.docs_dir])]
        self._seen = self._look()

    def attach(self, server: LiveReloadServer) -> None:
        self._signal.touch()
        server.watch(str(self._signal))
        server.service_actions = self._between_requests  # type: ignore[method-assign]

    def _between_requests(self) -> None:
        started = time.monotonic()
        if started < self._next_look:
            return
        if (now := self._look()) != self._seen:
            self._seen = now
            with self._signal.open("a") as signal:
                signal.write(".")
        # A large benchmark is looked at less often.
        self._next_look = started + max(_PAUSE, 5 * (time.monotonic() - started))

    def _look(self) -> set[tuple[str, int, int]]:
        return {stamp for path in set(self._paths) for stamp in _stamps(path)}


def _stamps(path: Path) -> Iterator[tuple[str, int, int]]:
    below = [Path(folder, name) for folder, _, names in os.walk(path) for name in names]
    for file in [path] if path.is_file() else below:
        with suppress(OSError):
            status = file.stat()
            yield str(file), status.st_mtime_ns, status.st_size


def serve_folder(
    folder: Path,
    port: int,
    base: str,
    watcher: Watcher,
    rebuild: Callable[[], None],
    started: Callable[[str], None],
) -> None:
    """Serve a site on the loopback address until interrupted, reloading open pages after each rebuild."""

    class Server(LiveReloadServer):
        def server_activate(self) -> None:
            super().server_activate()
            started(f"http://127.0.0.1:{self.server_port}{self.mount_path}")

    server = Server(rebuild, "127.0.0.1", port, str(folder), base)
    server.error_handler = lambda code: (folder / "404.html").read_bytes() if code == 404 else None
    watcher.attach(server)
    try:
        with suppress(KeyboardInterrupt):
            server.serve()  # type: ignore[no-untyped-call]
    finally:
        server.shutdown()
