"""The errata page and its feed, and a permanent page and a citation per revision."""

import re
import uuid
from itertools import accumulate, groupby
from typing import Any

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.fields import to_id
from needleboard.formats.revision import Erratum
from needleboard.public.model import PublicView
from needleboard.site import addresses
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
        shown: dict[str, Any] = {"revision": revision, "citation": _bibtex(benchmark, revision)}
        for pager, changes in paged(address, chunks(revision.changes, _CHANGES_PER_PAGE)):
            site.page(pager, "revision.html", title, search=revision.reason, changes=changes, **shown)
        if revision.boards_before:
            shown["citation"] = _bibtex(benchmark, revision, before=True)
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


_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"} | {sign: f"\\{sign}" for sign in "#$%&_"}


def citation_of(view: PublicView) -> str:
    """Of the revision that has today's figures or, while there is none, of the live site."""
    return _bibtex(view.benchmark, view.revisions[-1] if view.cited else None)


def _bibtex(benchmark: Benchmark, revision: Erratum | None, *, before: bool = False) -> str:
    name, address = (revision and revision.benchmark) or benchmark.name, "/"
    key, fields = to_id(name), {"title": f"{{{name.translate(str.maketrans(_TEX))}}}"}
    if revision:
        key += f"-before-r{revision.number}" if before else f"-r{revision.number}"
        note = f"{'Before revision' if before else 'Revision'} {revision.number}, {revision.date}"
        fields |= {"note": note, "year": str(revision.date.year)}
        address = addresses.revision(revision.number) + ("before/" if before else "")
    if url := addresses.published(benchmark, address):
        fields["url"] = re.sub(r"[{}\\]", lambda sign: f"%{ord(sign[0]):X}", url)
    return f"@misc{{{key},\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items()) + "}"
