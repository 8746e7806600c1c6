"""Show a site on this computer with MkDocs's server, which reloads open pages after each build."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock, Thread
from typing import Any
from urllib.parse import unquote, urljoin

import jinja2
from mkdocs.livereload import LiveReloadServer
from watchdog.observers.polling import PollingObserver

from needleboard.store.parsing.files import shipped

from .addresses import base_path
from .live import LiveSite

_POLL_SECONDS = 0.05


def serve_site(site: LiveSite, scratch: Path, port: int, started: Callable[[str], None]) -> None:
    """Serve a site on the loopback address until interrupted."""

    class Server(LiveReloadServer):
        def server_activate(self) -> None:
            super().server_activate()
            started(f"http://127.0.0.1:{self.server_port}{self.mount_path}")

    server = Server(site.rebuild, "127.0.0.1", port, str(site.folder))
    attach(server, site, scratch)
    try:
        with suppress(KeyboardInterrupt):
            server.serve()  # type: ignore[no-untyped-call]
    finally:
        server.shutdown()


def attach(server: LiveReloadServer, site: LiveSite, scratch: Path) -> None:
    """Make a server that has not started yet show the site.

    MkDocs starts to watch only after the first build, and cannot watch a folder that is not there yet.
    So it watches one file in `scratch`, and we write to that file whenever the site is stale.
    """
    signal = scratch / "changed"
    signal.touch()
    # A build changes the working folder for a moment, so relative paths are not looked at meanwhile.
    building = Lock()

    def rebuild() -> None:
        with building:
            if site.is_stale():
                site.rebuild()

    def watch() -> None:
        while True:
            with building:
                started = time.monotonic()
                if site.is_stale():
                    with suppress(OSError), signal.open("ab") as file:
                        file.write(b".")
            # MkDocs builds once the signal has been quiet. A large benchmark is looked at less often.
            time.sleep(max(5 * _POLL_SECONDS, 3 * (time.monotonic() - started)))

    server.mount_path = unquote(base_path(site.built.benchmark))
    server.url = urljoin(server.url, server.mount_path)
    server.observer, server.build_delay = PollingObserver(timeout=_POLL_SECONDS), _POLL_SECONDS
    server.watch(str(signal))
    server.builder = rebuild
    server.error_handler = lambda code: (site.folder / "404.html").read_bytes() if code == 404 else None
    server.set_app(partial(_answer, server, site))
    Thread(target=watch, daemon=True).start()


def _answer(
    server: LiveReloadServer, site: LiveSite, request: dict[str, Any], respond: Any
) -> Iterable[bytes]:
    """The server's own answer, with a banner on each page if the last build failed or is a draft."""
    heads: list[tuple[str, list[tuple[str, str]]]] = []
    body = server.serve_request(request, lambda *head: heads.append(head))
    status, headers = heads[-1]
    if (site.errors or site.unrecorded) and ("Content-Type", "text/html") in headers:
        start, tag, end = b"".join(body).rpartition(b"</body>")
        body = [start + _banner(site) + tag + end]
        headers = [("Content-Type", "text/html")]
    respond(status, headers)
    return body


def _banner(site: LiveSite) -> bytes:
    """Always the built-in template, since the error may be in one of the benchmark's own."""
    source = shipped("site_templates/serve_banner.html").read_text("utf-8")
    banner: jinja2.Template = jinja2.Template(source, autoescape=True)
    return banner.render(errors=site.errors, unrecorded=site.unrecorded).encode(errors="replace")
