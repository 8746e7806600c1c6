"""Check that every link within a built site leads somewhere."""

import posixpath
import re
from collections.abc import Sequence
from functools import partial
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.problems import Problem, quoted
from needleboard.system.parallel import in_parallel

from .addresses import base_path
from .writer import chunks

# Submitted text never matches these, as its quotes are escaped.
_LINKS = (re.compile(rb'href="([^"]*)"'), re.compile(rb'src="([^"]*)"'))
_ID = re.compile(rb' id="([^"]*)"')
_ELSEWHERE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_MOST_PROBLEMS = 50

# A file and a fragment, which may be empty.
Place = tuple[str, str]


def dead_links(folder: Path, shown_as: Path, benchmark: Benchmark) -> list[Problem]:
    """Links to files or fragments that are not there, and links that leave the site's folder."""
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    pages = [name for name in files if name.endswith(".html")]
    present = {(name, "") for name in files}
    wanted: dict[Place, str] = {}
    for ids, links in in_parallel(
        [partial(_read, folder, some, base_path(benchmark)) for some in chunks(pages, 500)]
    ):
        present |= ids
        wanted = links | wanted
    problems = []
    for place in sorted(wanted.keys() - present)[:_MOST_PROBLEMS]:
        cause = f"it links to {quoted('#'.join(filter(None, place)))}, which is not in the site"
        problems.append(Problem(shown_as / wanted[place], cause, "correct the link in its template"))
    return problems


def _read(folder: Path, pages: Sequence[str], base: str) -> tuple[set[Place], dict[Place, str]]:
    """The fragments that the pages have, and one page that links to each place."""
    ids: set[Place] = set()
    links: dict[Place, str] = {}
    for page in pages:
        html = (folder / page).read_bytes()
        ids.update((page, name.decode()) for name in _ID.findall(html))
        for link in {link.decode() for pattern in _LINKS for link in pattern.findall(html)}:
            if not _ELSEWHERE.match(link):
                links.setdefault(_resolve(page, unescape(link), base), page)
    return ids, links


def _resolve(page: str, link: str, base: str) -> Place:
    path, _, fragment = link.partition("#")
    path = path.partition("?")[0]
    if not path:
        return page, fragment
    if path.endswith("/"):
        path += "index.html"
    inside = (
        path.removeprefix(base) if path.startswith("/") else posixpath.join(posixpath.dirname(page), path)
    )
    return posixpath.normpath(unquote(inside)), fragment
