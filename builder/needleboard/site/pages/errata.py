"""The errata page and its feed, and a permanent page and a citation per revision."""

import uuid
from itertools import accumulate, groupby
from typing import Any

from needleboard.formats.revision import Erratum
from needleboard.site import addresses
from needleboard.site.parts.citations import bibtex
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

_PAGE_LINES, _SECTION_LINES = 200, 10
_CHANGES_PER_PAGE = 200
_FEED_ENTRIES = 50


def write(site: Site) -> None:
    benchmark, newest_first = site.view.benchmark, site.view.revisions[::-1]
    for pager, revisions in paged("/errata/", _in_pages(newest_first)):
        summary = "Corrections to the truth and the rules, and what they did to the scores."
        site.page(pager, "errata.html", "Errata", search=summary, revisions=revisions)
    for revision in newest_first:
        address, title = addresses.revision(revision.number), f"Revision {revision.number}"
        shown: dict[str, Any] = {"revision": revision, "citation": bibtex(benchmark, revision)}
        for pager, changes in paged(address, chunks(revision.changes, _CHANGES_PER_PAGE)):
            site.page(pager, "revision.html", title, search=revision.reason, changes=changes, **shown)
        if revision.boards_before:
            shown["citation"] = bibtex(benchmark, revision, before=True)
            site.page(f"{address}before/", "revision_before.html", f"Before {title.lower()}", **shown)

    def feed_id(address: str) -> str:
        """From the first revision, since any setting can change."""
        first = site.view.revisions[:1]
        source = (str(first[0].date), first[0].truth_digest, first[0].reason) if first else benchmark.name
        return uuid.uuid5(uuid.NAMESPACE_URL, ascii(source) + address).urn

    site.file(
        "/errata/feed.xml", site.render("feed.xml", revisions=newest_first[:_FEED_ENTRIES], feed_id=feed_id)
    )


def _in_pages(revisions: list[Erratum]) -> list[list[Erratum]]:
    """An update takes a line, and any other revision a section."""
    lines = accumulate(1 if revision.updates else _SECTION_LINES for revision in revisions)
    pages = groupby(zip(revisions, lines, strict=True), lambda placed: (placed[1] - 1) // _PAGE_LINES)
    return [[revision for revision, _ in page] for _, page in pages] or [[]]
