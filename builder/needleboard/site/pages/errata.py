"""The errata page and its feed, and a permanent page, downloads and a citation per revision."""

import uuid
from itertools import accumulate, groupby
from typing import Any

from needleboard.formats.revision import Erratum, FrozenBoard
from needleboard.public.revisions import recorded_scores, with_moves
from needleboard.public.tables import score_table
from needleboard.site import addresses
from needleboard.site.parts.citations import bibtex
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

_PAGE_LINES, _SECTION_LINES = 200, 10
_CHANGES_PER_PAGE = 200
_FEED_ENTRIES = 50


def write(site: Site) -> None:
    benchmark, newest_first = site.view.benchmark, with_moves(site.view.revisions)[::-1]
    for pager, revisions in paged("/errata/", _in_pages(newest_first)):
        summary = "Corrections to the truth and the rules, and what they did to the scores."
        site.page(pager, "errata.html", "Errata", search=summary, revisions=revisions)
    for revision in newest_first:
        address, title = addresses.revision(revision.number), f"Revision {revision.number}"
        shown: dict[str, Any] = {"revision": revision, "citation": bibtex(benchmark, revision)}
        for pager, changes in paged(address, chunks(revision.changes, _CHANGES_PER_PAGE)):
            site.page(pager, "revision.html", title, search=revision.reason, changes=changes, **shown)
        _write_scores(site, address, revision, revision.boards, revision.number)
        if revision.boards_before:
            _write_scores(site, f"{address}before/", revision, revision.boards_before, None)
            shown["citation"] = bibtex(benchmark, revision, before=True)
            site.page(f"{address}before/", "revision_before.html", f"Before {title.lower()}", **shown)

    def feed_id(address: str) -> str:
        """Ids derive from the first revision, because the site's name and address can change."""
        first = site.view.revisions[:1]
        source = (str(first[0].date), first[0].truth_digest, first[0].reason) if first else benchmark.name
        return uuid.uuid5(uuid.NAMESPACE_URL, ascii(source) + address).urn

    site.file(
        "/errata/feed.xml", site.render("feed.xml", revisions=newest_first[:_FEED_ENTRIES], feed_id=feed_id)
    )


def _write_scores(
    site: Site, address: str, revision: Erratum, boards: list[FrozenBoard], number: int | None
) -> None:
    """The downloads of a revision's own boards. Those from just before it have no number."""
    records, name = recorded_scores(boards), revision.benchmark or site.view.benchmark.name
    header = {"benchmark": name, "revision": number, "open_only": False}
    site.json(f"{address}scores.json", header | {"entries": records, "not_scored": revision.not_scored})
    site.file(f"{address}scores.csv", score_table(records, number).csv().encode(errors="replace"))


def _in_pages(revisions: list[Erratum]) -> list[list[Erratum]]:
    """Split the errata into pages of similar length. An update takes a line, and any other a section."""
    lines = accumulate(1 if revision.kind == "update" else _SECTION_LINES for revision in revisions)
    pages = groupby(zip(revisions, lines, strict=True), lambda placed: (placed[1] - 1) // _PAGE_LINES)
    return [[revision for revision, _ in page] for _, page in pages] or [[]]
