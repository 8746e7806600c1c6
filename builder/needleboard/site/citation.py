"""Citations that name the revision."""

import re

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.fields import to_id
from needleboard.formats.revision import Erratum
from needleboard.site import addresses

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
