"""The errata page and its feed, and a permanent page and a citation per revision."""

import re
import uuid

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.fields import to_id
from needleboard.formats.revision import Erratum
from needleboard.site import addresses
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
            shown = {"revision": revision, "changes": changes, "citation": bibtex(benchmark, revision)}
            site.page(pager, "revision.html", f"Revision {revision.number}", search=revision.reason, **shown)

    def feed_id(address: str) -> str:
        return uuid.uuid5(uuid.NAMESPACE_URL, ascii(benchmark.repository or benchmark.name) + address).urn

    site.file(
        "/errata/feed.xml", site.render("feed.xml", revisions=newest_first[:_FEED_ENTRIES], feed_id=feed_id)
    )


_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"} | {sign: f"\\{sign}" for sign in "#$%&_"}


def bibtex(benchmark: Benchmark, revision: Erratum | None) -> str:
    """Of a revision's permanent page or, before the first revision, of the live site."""
    key, fields = to_id(benchmark.name), {"title": f"{{{benchmark.name.translate(str.maketrans(_TEX))}}}"}
    if revision:
        key += f"-r{revision.number}"
        fields |= {"note": f"Revision {revision.number}, {revision.date}", "year": str(revision.date.year)}
    if url := addresses.published(benchmark, addresses.revision(revision.number) if revision else "/"):
        fields["url"] = re.sub(r"[{}\\]", lambda sign: f"%{ord(sign[0]):X}", url)
    return f"@misc{{{key},\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items()) + "}"
