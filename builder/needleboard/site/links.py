"""Check that every link within a built site leads somewhere."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from functools import cache, partial
from html import unescape
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.problems import Problem, quoted
from needleboard.system.parallel import chunks, in_parallel

from .addresses import base_path
from .writer import Site

# Submitted text can end in `href=`, as in `title="see href=">`. The quote after it closes another
# attribute, so a quote that is followed by a space or the end of the tag starts no link.
_VALUE = rb'="(?![\s>]|/>)([^"]*)"'
_LINKS = (re.compile(b"href" + _VALUE), re.compile(b"src" + _VALUE))
_ID = re.compile(b" id" + _VALUE)
_IN_TAG = re.compile(r'<[^<>]* (?:href|src)="(?![\s>]|/>)([^"]*)"')
_FROM_ROOT = re.compile("^/(?!/)")
_ELSEWHERE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_MOST_PROBLEMS = 50
_PAGES_PER_JOB = 500

# A file and a fragment, which may be empty.
Place = tuple[str, str]


def dead_links(folder: Path, shown_as: Path, benchmark: Benchmark, excused: Set[Place]) -> list[Problem]:
    """Links to files or fragments that are not there, and links that leave the site's folder."""
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    pages = [name for name in files if name.endswith(".html")]
    present = {(name, "") for name in files}
    wanted: dict[Place, str] = {}
    for ids, links in in_parallel(
        [partial(_read, folder, some, base_path(benchmark)) for some in chunks(pages, _PAGES_PER_JOB)]
    ):
        present |= ids
        wanted = links | wanted
    problems = []
    for place in sorted(wanted.keys() - present - excused)[:_MOST_PROBLEMS]:
        problems.append(Problem(shown_as / wanted[place], _cause(place), "correct the link in its template"))
    return problems


def dead_authored_links(site: Site, *, strict: bool) -> dict[Place, Problem]:
    """The dead links in the maintainers' pages and `nav`, which are few enough to check in every build."""
    base = base_path(site.view.benchmark)

    @cache
    def fragments(name: str) -> set[str]:
        path = site.folder / name
        if name.startswith("..") or not path.is_file():
            return set()
        return {"", *(found.decode(errors="replace") for found in _ID.findall(path.read_bytes()))}

    dead = {}
    for page, link, blame in _authored_links(site):
        if not _ELSEWHERE.match(link):
            name, fragment = place = _resolve(site.folder, page, link, base)
            if fragment not in fragments(name):
                # A bad bundle takes its pages with it, and one vendor must not be able to stop the site.
                excused = site.view.not_scored and (
                    name.startswith(("entries/", "tools/", "badges/", "boards/"))
                    or fragment in site.view.not_scored
                )
                severity: Literal["error", "warning"] = "error" if strict and not excused else "warning"
                dead[place] = replace(blame(_cause(place), "correct the link"), severity=severity)
    return dead


def _authored_links(site: Site) -> Iterator[tuple[str, str, Callable[[str, str], Problem]]]:
    """Each link as the site has it, the page that it is on, and how to report it."""
    base = base_path(site.view.benchmark)
    for address in (address for tab in site.authored.tabs for address in tab.addresses):
        yield "index.html", _FROM_ROOT.sub(base, address), partial(site.settings.problem, "nav")
    for page in site.authored.pages:
        for link in map(unescape, _IN_TAG.findall(page.html)):
            line = page.line_with(link, link[link.find("#") :] if "#" in link else "")
            yield (
                f"{page.address[1:]}index.html",
                _FROM_ROOT.sub(base, link),
                partial(Problem, page.source, line=line),
            )


def _cause(place: Place) -> str:
    return f"it links to {quoted('#'.join(filter(None, place)))}, which is not in the site"


def _read(folder: Path, pages: Sequence[str], base: str) -> tuple[set[Place], dict[Place, str]]:
    """The fragments that the pages have, and one page that links to each place."""
    ids: set[Place] = set()
    links: dict[Place, str] = {}
    for page in pages:
        html = (folder / page).read_bytes()
        ids.update((page, name.decode(errors="replace")) for name in _ID.findall(html))
        for link in {link.decode(errors="replace") for pattern in _LINKS for link in pattern.findall(html)}:
            if not _ELSEWHERE.match(link):
                links.setdefault(_resolve(folder, page, unescape(link), base), page)
    return ids, links


def _resolve(folder: Path, page: str, link: str, base: str) -> Place:
    path, _, fragment = link.partition("#")
    path = path.partition("?")[0]
    fragment = unquote(fragment)
    if not path:
        return page, fragment
    if path.endswith("/"):
        path += "index.html"
    inside = (
        path.removeprefix(base) if path.startswith("/") else posixpath.join(posixpath.dirname(page), path)
    )
    name = posixpath.normpath(unquote(inside))
    # Servers add the slash that a folder's address lacks.
    if not name.endswith(".html") and (folder / name).is_dir():
        name = posixpath.normpath(f"{name}/index.html")
    return name, fragment
