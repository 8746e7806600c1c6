"""Show a site on this computer with MkDocs's server, which reloads open pages when its files change."""

import posixpath
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

from mkdocs.livereload import LiveReloadServer
from watchdog.observers.polling import PollingObserver

from needleboard.formats.problems import DataError
from needleboard.store.memory import stamps

from .frame.settings import read_settings
from .live import LiveSite

# In seconds.
_PAUSE = 0.02
# After a change, the pages that are asked for come before the rest.
_QUIET = 2


class Watcher:
    """Notices what has changed since it was made.

    MkDocs starts to look only after the first build, cannot watch a folder that is not there yet, and takes
    a second to notice. So it watches one file in `scratch`, which is written when anything else changes.
    """

    def __init__(self, scratch: Path, settings_file: Path, folders: Iterable[Path]) -> None:
        self._signal = scratch / "changed"
        self._settings_file = settings_file
        self._folders = list(folders)
        self._paths = self._watched()
        self._seen = stamps(*self._paths)

    def attach(self, server: LiveReloadServer, site: LiveSite) -> None:
        """Make a server that has not started yet show the site."""
        self._signal.touch()
        server.observer, server.build_delay = PollingObserver(timeout=_PAUSE), _PAUSE
        server.watch(str(self._signal))
        server.builder = site.refresh
        server.error_handler = lambda code: _not_found(site) if code == 404 else None
        server.set_app(lambda request, respond: _answer(server, site, request, respond))
        Thread(target=self._follow, args=(server, site), daemon=True).start()

    def _watched(self) -> set[Path | None]:
        docs_dir = None
        with suppress(DataError):
            docs_dir = read_settings(self._settings_file.parent, self._settings_file).docs_dir
        return {self._settings_file, docs_dir, *self._folders}

    def _follow(self, server: LiveReloadServer, site: LiveSite) -> None:
        # Until then the server would not notice the signal.
        while not server.serve_thread.is_alive():
            time.sleep(_PAUSE)
        changed = 0.0
        while True:
            # Reading the pages changes the working folder for a moment.
            with site.lock:
                started = time.monotonic()
                now = stamps(*self._paths)
                # A large benchmark is looked at less often.
                pause = max(_PAUSE, 3 * (time.monotonic() - started))
                if now != self._seen and (paths := self._watched()) != self._paths:
                    self._paths, now = paths, stamps(*paths)
            if now != self._seen:
                self._seen, changed = now, time.monotonic()
                with suppress(OSError), self._signal.open("a") as signal:
                    signal.write(".")
            elif started > changed + _QUIET:
                site.advance()
            time.sleep(pause)


def _answer(
    server: LiveReloadServer, site: LiveSite, request: dict[str, Any], respond: Any
) -> Iterable[bytes]:
    path = request["PATH_INFO"].encode("latin-1").decode("utf-8", "ignore")
    if path.startswith("/livereload/") or not path.startswith(server.mount_path):
        return server.serve_request(request, respond)
    name = path.removeprefix(server.mount_path) + ("index.html" if path.endswith("/") else "")
    while True:
        with site.lock:
            site.prepare(posixpath.normpath(f"/{name}").lstrip("/"))
            server.root = folder = str(site.folder)
        heads: list[tuple[Any, ...]] = []
        body = server.serve_request(request, lambda *head, heads=heads: heads.append(head))
        # The server waits for a refresh that has begun, and would pass off the old page as the new one.
        if folder == str(site.folder):
            respond(*heads[-1])
            return body


def _not_found(site: LiveSite) -> bytes:
    with site.lock:
        site.prepare("404.html")
        return (site.folder / "404.html").read_bytes()


def serve_site(
    site: LiveSite, watcher: Watcher, port: int, base: str, started: Callable[[str], None]
) -> None:
    """Serve a site on the loopback address until interrupted."""

    class Server(LiveReloadServer):
        def server_activate(self) -> None:
            super().server_activate()
            started(f"http://127.0.0.1:{self.server_port}{self.mount_path}")

    server = Server(site.refresh, "127.0.0.1", port, str(site.folder), base)
    watcher.attach(server, site)
    try:
        with suppress(KeyboardInterrupt):
            server.serve()  # type: ignore[no-untyped-call]
    finally:
        server.shutdown()
