"""The search indexes: one of the cases and one of the other pages. `assets/finding.js` reads them.

An index is its keys in order, cut into pieces, so that a word needs one piece however large the site is.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from needleboard.public.model import CaseView, PublicView
from needleboard.public.wording import shorten
from needleboard.site import addresses
from needleboard.site.writer import Listed, Site
from needleboard.system.parallel import chunks

from .inline_code import shorten_code

_KEY_LENGTH = 40
_PIECE_BYTES = 40_000
_SUMMARIES_PER_FILE = 25
# The searched texts are loaded only to show what matched, a few documents at a time.
_TEXTS_PER_FILE = 5
_ACCENTS = re.compile("[\u0300-\u036f]")
# Words, with what joins them in a name or a path: `time.sleep`, `src/main.rs`, `Vec::new`. A name can end
# as `c++` and `c#` do.
_NAME = re.compile(r"[^\W_]+(?:[_./:-]+[^\W_]+)*(?:\+\+|#)?")
# Where a word starts inside a name: after a joiner, at a capital or a number, and at each character of the
# scripts that have no spaces.
_START = re.compile(
    r"(?<![^\W_])[^\W_]|(?<=[a-z0-9])[A-Z]|(?<=[A-Z])[A-Z](?=[a-z])|(?<=[A-Za-z])[0-9]"
    r"|[\u0e00-\u0eff\u1100-\u1112\u3040-\u9fff]|(?<=[\u0e00-\u0eff\u1100-\u11ff\u3040-\u9fff])[A-Za-z0-9]"
)
_WORD = re.compile(r"[^\W_]+")


class Document(NamedTuple):
    """What a search can find. Its title and `texts` are searched."""

    address: str
    title: str
    summary: str
    texts: list[str]


def write_pages(site: Site, listed: Sequence[Listed]) -> None:
    of_cases = set(map(addresses.case, site.view.cases))
    pages = [page for page in listed if page.address not in of_cases]
    _write(site, "pages", [Document(page.address, page.title, page.text, [page.text]) for page in pages])


def write_cases(site: Site, cases: Sequence[CaseView], summaries: Sequence[str]) -> None:
    """The index numbers the cases in the order given, which `/data/cases.json` shares."""
    documents = [
        Document(addresses.case(case.id), case.id, summary, [*filter(None, _case_texts(site.view, case))])
        for case, summary in zip(cases, summaries, strict=True)
    ]
    _write(site, "cases", documents)


def _case_texts(view: PublicView, case: CaseView) -> Iterator[str | None]:
    """A held case has only its task in the view."""
    task = case.case
    yield from (task.title, task.repo, task.language, task.commit, task.source, task.diff, *task.scope)
    yield from (task.prompt or view.benchmark.tracks[track].prompt for track in case.tracks)
    if not case.open:
        return
    if not any(bug.locations for bug in case.open.bugs):
        yield from case.open.code()
    for bug in case.open.bugs:
        yield from (bug.id, bug.description, bug.issue, *(at.file for at in bug.locations), bug.fix)
        yield from map(bug.facet, ("category", "severity", *view.benchmark.facets))
        if bug.excerpt:
            yield from (bug.excerpt.file, bug.excerpt.code)


def _write(site: Site, name: str, documents: Sequence[Document]) -> None:
    # A posting is twice a document's number, plus one if the key is in its title.
    postings: defaultdict[str, list[int]] = defaultdict(list)
    for number, document in enumerate(documents):
        in_title, posting = _keys(document.title), 2 * number
        for key in _keys(" ".join(document.texts)) - in_title:
            postings[key].append(posting)
        for key in in_title:
            postings[key].append(posting + 1)
    pieces = list(_pieces(postings))
    for number, piece in enumerate(pieces):
        site.json(f"/search/{name}/keys-{number}.json", piece)
    shown = [(one.address[1:], shorten(one.title, 120), shorten_code(one.summary, 140)) for one in documents]
    for number, some in enumerate(chunks(shown, _SUMMARIES_PER_FILE)):
        site.json(f"/search/{name}/summaries-{number}.json", some)
    for number, texts in enumerate(chunks([one.texts for one in documents], _TEXTS_PER_FILE)):
        site.json(f"/search/{name}/texts-{number}.json", texts)
    per_file = {"summaries": _SUMMARIES_PER_FILE, "texts": _TEXTS_PER_FILE}
    site.json(
        f"/search/{name}/index.json", {"starts": [piece[0][0] for piece in pieces], "perFile": per_file}
    )


def _keys(text: str) -> set[str]:
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return set(chain.from_iterable(map(_keys_of_name, set(_NAME.findall(text)))))


@lru_cache(maxsize=1 << 14)
def _keys_of_name(name: str) -> list[str]:
    """Each word, and the rest of the name from each start. A query then only has to begin a key."""
    keys = [name[at.start() : at.start() + _KEY_LENGTH] for at in _START.finditer(name)]
    keys += [word[:_KEY_LENGTH] for word in _WORD.findall(name)]
    return [key.lower().replace("ς", "σ") for key in keys]  # noqa: RUF001


def _pieces(postings: dict[str, list[int]]) -> Iterator[list[tuple[str, list[int]]]]:
    """Each posting is stored as its difference from the one before, which takes fewer digits."""
    piece, size = [], 0
    # The order in which JavaScript compares strings.
    for key in sorted(postings, key=lambda key: key.encode("utf-16-be")):
        steps = [number - before for before, number in pairwise([0, *postings[key]])]
        piece.append((key, steps))
        size += len(key) + 7 + 3 * len(steps)
        if size > _PIECE_BYTES:
            yield piece
            piece, size = [], 0
    if piece:
        yield piece
