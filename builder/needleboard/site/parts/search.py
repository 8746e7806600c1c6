"""The search indexes: one of the cases and one of the other pages. `assets/finding.js` reads them.

An index is its keys in order, cut into pieces, so that a word needs one piece however large the site is.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from needleboard.public.model import CaseView, PublicView
from needleboard.public.wording import shorten
from needleboard.site import addresses
from needleboard.site.writer import Listed, Site
from needleboard.system.parallel import chunks

_KEY_LENGTH = 40
_PIECE_BYTES = 40_000
_SUMMARIES_PER_FILE = 25
_ACCENTS = re.compile("[\u0300-\u036f]")
# Words, with what joins them in a name or a path: `time.sleep`, `src/main.rs`, `Vec::new`.
_NAME = re.compile(r"[^\W_]+(?:[_./:-]+[^\W_]+)*")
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
    texts: Iterable[str | None]


def write_pages(site: Site, listed: Sequence[Listed]) -> None:
    of_cases = set(map(addresses.case, site.view.cases))
    pages = [page for page in listed if page.address not in of_cases]
    _write(site, "pages", [Document(page.address, page.title, page.text, [page.text]) for page in pages])


def write_cases(site: Site, cases: Sequence[CaseView], summaries: Sequence[str]) -> None:
    """Numbered in the order given."""
    documents = [
        Document(addresses.case(case.id), case.id, summary, _case_texts(site.view, case))
        for case, summary in zip(cases, summaries, strict=True)
    ]
    _write(site, "cases", documents)


def _case_texts(view: PublicView, case: CaseView) -> Iterator[str | None]:
    """A held case has only its task in the view."""
    task = case.case
    yield from (task.title, task.repo, task.language, task.commit, task.source, task.diff, *task.scope)
    yield from (task.prompt or view.benchmark.tracks[track].prompt for track in case.tracks)
    for bug in case.open.bugs if case.open else ():
        yield from (bug.id, bug.description, bug.issue, bug.fix, *(at.file for at in bug.locations))
        yield from map(bug.facet, ("category", "severity", *view.benchmark.facets))
        if bug.excerpt:
            yield from (bug.excerpt.file, bug.excerpt.code)


def _write(site: Site, name: str, documents: Sequence[Document]) -> None:
    # Twice a document's number, and one more if the key is in its title.
    postings: defaultdict[str, list[int]] = defaultdict(list)
    for number, document in enumerate(documents):
        in_title, posting = _keys(document.title), 2 * number
        for key in _keys(" ".join(filter(None, document.texts))) - in_title:
            postings[key].append(posting)
        for key in in_title:
            postings[key].append(posting + 1)
    pieces = list(_pieces(postings))
    for number, piece in enumerate(pieces):
        site.json(f"/search/{name}/keys-{number}.json", piece)
    shown = [(page.address[1:], shorten(page.title, 120), shorten(page.summary, 140)) for page in documents]
    for number, some in enumerate(chunks(shown, _SUMMARIES_PER_FILE)):
        site.json(f"/search/{name}/summaries-{number}.json", some)
    starts = [piece[0][0] for piece in pieces]
    site.json(f"/search/{name}/index.json", {"starts": starts, "summariesPerFile": _SUMMARIES_PER_FILE})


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
    """Numbers are given as steps from the one before."""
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
