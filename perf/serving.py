"""Time `serve` as a browser meets it: from saving a file to having the refreshed page."""

import re
import signal
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

from timing import NEEDLEBOARD, Suite, row

MKDOCS_YML = "site_name: Generated\ndocs_dir: pages\nplugins: [needleboard]\n"
REPEATS = 3


def get(address: str) -> str:
    with build_opener(ProxyHandler({})).open(address) as response:
        return response.read().decode()


def content(page: str) -> str:
    return page.partition("<article")[2].partition("</article>")[0]


def refresh_time(url: str, save: Callable[[], object]) -> float:
    before = get(url)
    version = int(re.search(r"livereload\((\d+)", before)[1])
    start = time.perf_counter()
    save()
    # The request that the page's script keeps open until there is a newer version.
    assert int(get(urljoin(url, f"/livereload/{version}/0"))) > version
    after = get(url)
    seconds = time.perf_counter() - start
    assert content(after) != content(before), f"{url} did not change"
    return seconds


def edits(root: Path) -> Iterator[tuple[str, str, Callable[[], object]]]:
    """What is saved, the page that is open, and how to save it."""
    truth = next(path for path in sorted(root.glob("benchmark/truth/*")) if "line" in path.read_text())
    yield "a truth", f"cases/{truth.stem}/", partial(replace, truth, "description: ", "description: A ")
    yield "a page", "news/", partial(replace, root / "pages/news.md", "News", "News!")


def replace(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text().replace(old, new, 1))


def rows(suite: Suite) -> None:
    cold, _ = suite.build(suite.benchmark())
    root = suite.copy(suite.benchmark())
    (root / "mkdocs.yml").write_text(MKDOCS_YML)
    (root / "pages").mkdir()
    (root / "pages/news.md").write_text("# News\n")
    command = [NEEDLEBOARD, "serve", "--port", "0"]
    # A shell's background job inherits an ignored interrupt.
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, cwd=root, stdout=subprocess.PIPE, text=True, preexec_fn=interruptible
    ) as server:
        try:
            url = next(line for line in server.stdout if line.startswith("Serving on")).split()[-1]
            for title, page, save in edits(root):
                seconds = statistics.median(refresh_time(url + page, save) for _ in range(REPEATS))
                ratio = f"{seconds / cold.seconds:.2g}x the time"
                row(f"`serve`, saving {title}", f"{seconds:.2f} s", f"`build`: {cold.seconds:.2f} s", ratio)
        finally:
            server.send_signal(signal.SIGINT)
