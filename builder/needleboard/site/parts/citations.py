"""BibTeX for a revision, or for the live site."""

import re

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.fields import to_id
from needleboard.formats.revision import Erratum
from needleboard.public.model import PublicView
from needleboard.site import addresses

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"} | {sign: f"\\{sign}" for sign in "#$%&_"}


def citation_of(view: PublicView) -> str:
    """The citation of the revision that has today's figures or, while there is none, of the live site."""
    return bibtex(view.benchmark, view.revisions[-1] if view.cited else None)


def bibtex(benchmark: Benchmark, revision: Erratum | None, *, before: bool = False) -> str:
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
