"""What the maintainers wrote for their site, once MkDocs has rendered it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .navigation import Tab

# As in site.css and logo.svg.
DEFAULT_COLOUR = "#1d5bc4"


class MarkdownPage(NamedTuple):
    """One file of `docs_dir`. Its embeds are marked, and not yet filled in (see `embed_marks`)."""

    source: Path
    text: str
    address: str
    title: str
    description: str
    html: str
    contents: list[Tab]

    def line_with(self, *texts: str) -> int | None:
        """The first line of the source that has one of these texts, tried in order."""
        lines = [" ".join(line.split()) for line in self.text.split("\n")]
        return next((n for text in texts if text for n, line in enumerate(lines, 1) if text in line), None)


class Authored(NamedTuple):
    """Pages, other files by their path in the site, and the tabs that `nav` or the files give."""

    pages: Sequence[MarkdownPage]
    files: dict[str, Path]
    tabs: Sequence[Tab]


class Frame(NamedTuple):
    """A Jinja2 template with a block for each part of a page, and the theme's files that it loads."""

    source: str
    assets: dict[str, Path]
    # The primary colour, for the images that no stylesheet reaches.
    colour: str
