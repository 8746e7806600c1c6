"""Serve built sites under a sub-path, and read them in Chromium."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import sync_playwright

from support.programs import require

SUB_PATH = "/team/board/"


class _Handler(SimpleHTTPRequestHandler):
    def send_head(self):
        if self.server.answers and not self.server.answers(self.path):
            return self.send_error(503)
        return super().send_head()

    def send_response(self, code, message=None):
        super().send_response(code, message)
        if code == 200 and "/assets/" in self.path:
            # As on GitHub Pages. The browser then parses each style and script once, not on every page.
            self.send_header("Cache-Control", "max-age=600")

    def translate_path(self, path):
        inside = path.removeprefix(SUB_PATH) if path.startswith(SUB_PATH) else "outside-the-site"
        return super().translate_path(f"/{inside}")

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    # A browser opens more connections at once than the default of five, and a dropped one stalls.
    request_queue_size = 64


@contextmanager
def served(folder, answers=None):
    """The address of a folder, served on the loopback interface. `answers` can delay or refuse a path."""
    with _Server(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.answers = answers
        # A browser may drop a request as it leaves a page, which is no fault of the site.
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()


@contextmanager
def chromium():
    found = require("chromium")
    with sync_playwright() as playwright:
        # Refusing outside requests one by one would make every page a third slower to open.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        # No page stays open for long enough to repay optimising its scripts, or collecting their garbage.
        unoptimised = "--js-flags=--no-opt --no-maglev --single-threaded --min-semi-space-size=64"
        browser = playwright.chromium.launch(executable_path=found, args=[offline, unoptimised])
        yield browser
        browser.close()


class Reader:
    """A tab on a site. `faults` gathers errors, dialogs, failed requests and requests that leave the site."""

    def __init__(self, browser, url, *, width=1280, height=800, **options):
        self.url = url
        self.faults = []
        self.requested = []
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.context.on("request", self._check)
        self.context.on("response", self._note)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", lambda note: self.faults.append(note.text) if note.type == "error" else None)
        self.page.on(
            "dialog", lambda dialog: (self.faults.append(f"dialog: {dialog.message}"), dialog.dismiss())
        )

    def _check(self, request):
        if not request.url.startswith(self.url):
            self.faults.append(f"outside request: {request.url}")

    def _note(self, response):
        self.requested.append(response.url.removeprefix(self.url))
        if response.status >= 400:
            self.faults.append(f"{response.status}: {response.url}")

    def open(self, address=""):
        self.page.goto(self.url + address)
        return self.page

    def open_fully(self):
        """Open the home page, and wait until nothing has arrived for half a second."""
        page, arrived = self.open(), None
        while arrived != (arrived := len(self.requested)):
            page.wait_for_timeout(500)
        return page
