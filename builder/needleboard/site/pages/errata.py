"""The errata page and its feed, and a permanent page per revision."""

import uuid

from needleboard.site import addresses
from needleboard.site.citation import bibtex
from needleboard.site.writer import Site, chunks, paged

_REVISIONS_PER_PAGE = 20
_CHANGES_PER_PAGE = 200
_FEED_ENTRIES = 50


def write(site: Site) -> None:
    benchmark, newest_first = site.view.benchmark, site.view.revisions[::-1]
    for pager, revisions in paged("/errata/", chunks(newest_first, _REVISIONS_PER_PAGE)):
        summary = "Corrections to the truth and the rules, and what they did to the scores."
        site.page(pager, "errata.html", "Errata", search=summary, revisions=revisions)
    for revision in newest_first:
        for pager, changes in paged(
            addresses.revision(revision.number), chunks(revision.changes, _CHANGES_PER_PAGE)
        ):
            site.page(
                pager,
                "revision.html",
                f"Revision {revision.number}",
                search=revision.reason,
                revision=revision,
                changes=changes,
                citation=bibtex(benchmark, revision),
            )

    def feed_id(address: str) -> str:
        return uuid.uuid5(uuid.NAMESPACE_URL, ascii(benchmark.repository or benchmark.name) + address).urn

    site.file(
        "/errata/feed.xml", site.render("feed.xml", revisions=newest_first[:_FEED_ENTRIES], feed_id=feed_id)
    )
