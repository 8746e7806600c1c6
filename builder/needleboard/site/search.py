"""The search index and the sitemap."""

import json
import zlib
from html import escape

from needleboard.public.wording import shorten

from .writer import Listed, Site

# Material loads the index with every page, so it has to leave room in the leaderboard's 200 kB.
INDEX_COMPRESSED_BYTES = 60_000
_MOST_PAGES = 6000
_SITEMAP_ROWS = 50_000
_CONFIG = {
    "lang": ["en"],
    "separator": r"[\s\-_/:,()]+",
    "pipeline": ["stopWordFilter"],
    "fields": {"title": {"boost": 1000.0}, "text": {"boost": 1.0}, "tags": {"boost": 1000000.0}},
}


def write(site: Site, pages: list[Listed]) -> None:
    site.file("search/search_index.json", _index(pages))
    site.file("sitemap.xml", site.render("sitemap.xml", pages=pages[:_SITEMAP_ROWS]))


def _index(pages: list[Listed]) -> str:
    """Texts get shorter until the index fits, and then the last cases go. Their own index finds those."""
    kept, length = min(len(pages), _MOST_PAGES), 300 if len(pages) < 2000 else 0
    while True:
        # Material shows titles and texts as HTML.
        docs = [
            {
                "location": page.address[1:],
                "title": escape(shorten(page.title, 120), quote=False),
                "text": escape(shorten(page.text, length), quote=False) if length else "",
            }
            for page in pages[:kept]
        ]
        index = json.dumps({"config": _CONFIG, "docs": docs}, separators=(",", ":"))
        fitting = INDEX_COMPRESSED_BYTES / len(zlib.compress(index.encode()))
        if fitting >= 1:
            return index
        if length:
            length = length // 2 if length > 50 else 0
        else:
            kept = int(kept * fitting * 0.95)
