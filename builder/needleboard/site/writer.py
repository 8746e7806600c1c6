"""Fill templates, and write the site's files."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from needleboard.formats.fields import fold
from needleboard.formats.revision import Erratum
from needleboard.public.model import METRICS, MIN_CASES, Board, PublicView

from . import addresses
from .frame.design import Design
from .frame.navigation import SECTIONS, all_tabs
from .frame.settings import Settings
from .frame.templates import environment
from .parts.marks import MARKS

T = TypeVar("T")

# Control characters: XML forbids them, and a terminal that prints a file would obey them.
_CONTROLS = bytes(code for code in (*range(32), 127) if code not in b"\t\n\r")
_AS_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
# `href="/` or `src="/`. A pattern that starts with a literal is much quicker, by a twelfth of a build.
_FROM_ROOT = re.compile(rb'="/(?:(?<=href="/)|(?<=src="/))(?![/>])')

_NO_CORRECTION = ("case-added", "case-retired")


class Listed(NamedTuple):
    """A page for the search index and the sitemap."""

    address: str
    title: str
    text: str


class Pager(NamedTuple):
    """Where a page stands in a long list."""

    address: str
    number: int
    pages: int

    @property
    def nearby(self) -> list[int]:
        steps = (-100, -10, -2, -1, 0, 1, 2, 10, 100)
        return sorted({1, self.pages, *(n for step in steps if 1 <= (n := self.number + step) <= self.pages)})


@dataclass
class Written:
    """What one job added to the site."""

    size: int = 0
    pages: int = 0
    listed: list[Listed] = field(default_factory=list)
    # From the site's root, without a slash in front.
    files: list[str] = field(default_factory=list)


def paged(address: str, parts: Sequence[T]) -> Iterator[tuple[Pager, T]]:
    for number, part in enumerate(parts, 1):
        yield Pager(address, number, len(parts)), part


class Site:
    """A site being written into a folder."""

    def __init__(self, view: PublicView, folder: Path, settings: Settings, design: Design) -> None:
        self.view = view = replace(view, benchmark=settings.applied_to(view.benchmark))
        self.folder = folder
        self.settings = settings
        self.frame, self.authored = design.frame, design.authored
        self.name = settings.site_name(view.benchmark)
        self.description: str = settings.values.get("site_description") or view.benchmark.description or ""
        self.tabs = all_tabs(self.authored.tabs)
        self.introduction = next((page for page in self.authored.pages if page.address == "/"), None)
        self.written = Written()
        self.boards = {board.id: board for board in view.boards}
        self.has_held_cases = any(case.open is None for case in view.cases.values())
        self._ids = count()
        self.templates = environment(settings.root, self.frame.source)
        self.templates.globals.update(
            view=view,
            benchmark=view.benchmark,
            site=self,
            to=addresses,
            METRICS=METRICS,
            MARKS=MARKS,
            MIN_CASES=MIN_CASES,
            SECTIONS=SECTIONS,
            new_id=lambda: f"_{next(self._ids)}",
        )

    @cached_property
    def home(self) -> Board | None:
        """The home page's board: of the first track with entries, the latest edition that is open."""
        entered = [board for board in self.view.boards if board.headline.order] or self.view.boards
        of_track = [board for board in self.view.boards if board.track_id == entered[0].track_id]
        return max(
            of_track,
            key=lambda board: (not board.closed, bool(board.headline.order), board.edition),
            default=None,
        )

    @cached_property
    def tool_pages(self) -> dict[str, str]:
        """The address of each entry's tool, by submission id."""
        tools = {name: fold(entry.submission.tool) for name, entry in self.view.entries.items()}
        slugs = addresses.slugs(tools.values())
        return {name: f"/tools/{slugs[tool]}/" for name, tool in tools.items()}

    @cached_property
    def errata(self) -> dict[str, list[Erratum]]:
        """By case, the revisions that corrected it."""
        errata: dict[str, list[Erratum]] = {}
        for revision in self.view.revisions:
            corrections = (change for change in revision.changes if change.kind not in _NO_CORRECTION)
            for case in {change.case for change in corrections if change.case}:
                errata.setdefault(case, []).append(revision)
        return errata

    def label_pages(self, board: Board, dimension: str) -> dict[str, str]:
        """The address of each of a board's categories, languages or other labels."""
        cells = [
            cell
            for standing in (board.headline, board.open)
            for cell in standing.breakdowns.get(dimension, ())
        ]
        slugs = addresses.slugs(cell.label for cell in cells if not cell.merged)
        return {label: f"{addresses.dimension(board.id, dimension)}{slug}/" for label, slug in slugs.items()}

    def preview(self, board: Board | None) -> str:
        """The address of the image for shared links to a board's pages, or to any other."""
        return addresses.board(board.id, "preview.png") if board else "/assets/preview.png"

    def render(self, template: str, /, **context: Any) -> bytes:
        self._ids = count()
        text = self.templates.get_template(template).render(context)
        # XML forbids these too.
        text = text.replace("\ufffe", " ").replace("\uffff", " ")
        return text.encode(errors="replace").translate(_AS_SPACES)

    def page(
        self, at: str | Pager, template: str, /, title: str, *, search: str | None = None, **context: Any
    ) -> None:
        """Write a page. With `search` text, its first page is listed in the search index and the sitemap."""
        pager = at if isinstance(at, Pager) else Pager(at, 1, 1)
        address = addresses.numbered(pager.address, pager.number)
        is_folder = address.endswith("/")
        # The 404 page is shown at any depth, so it cannot use relative links.
        root = (
            "../" * (address.count("/") - 1) or "./"
            if is_folder
            else addresses.base_path(self.view.benchmark)
        )
        html = self.render(template, root=root, address=address, title=title, **{"pager": pager} | context)
        # Make links relative. Submitted text never matches, since its quotes are escaped.
        html = _FROM_ROOT.sub(b'="' + root.encode(), html)
        self.file(f"{address}index.html" if is_folder else address, html)
        self.written.pages += 1
        if search is not None and pager.number == 1:
            self.written.listed.append(Listed(address, title, search))

    def text(self, address: str, content: bytes) -> None:
        """Write a submitted file without control characters, and with a BOM so that browsers read UTF-8."""
        self.file(address, content.decode("utf-8-sig", "ignore").encode("utf-8-sig").translate(_AS_SPACES))

    def json(self, address: str, content: object) -> None:
        self.file(address, json.dumps(content, separators=(",", ":"), allow_nan=False))

    def file(self, address: str, content: str | bytes) -> None:
        self.written.files.append(name := address.lstrip("/"))
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        self.written.size += path.write_bytes(content.encode() if isinstance(content, str) else content)
