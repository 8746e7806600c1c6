"""The ways in which bots write a place in the code."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import unquote

from .markup import shown

_PATH = r"(?<![\w./@+-])(?P<file>[\w./@+\[\]()-]{0,300}(?:\w\.[A-Za-z]\w{0,11}|\w/[\w.-]+|[A-Z][a-z]+file))"
_LINES = r"(?P<line>\d{1,9})(?: ?[-–] ?[LR]?(?P<end>\d{1,9}))?"
PERMALINK = re.compile(
    rf"https?://[^\s/]+/[^\s/]+/[^\s/]+/blob/[^\s/]+/(?P<file>[^\s#?]+?)/?(?:\?plain=1)?#L{_LINES}"
)
# GitHub names a file in a pull request by the SHA-256 of its path.
_IN_CHANGE = re.compile(rf"/files#diff-(?P<digest>[0-9a-f]{{64}})R{_LINES}")
_WRITTEN = re.compile(rf"{_PATH}(?::L?|#L| ?\[R?(?=[\d-]+\])|[`*]*,? \(?(?:[Ll]ines? |L)){_LINES}(?!\w)")
_ADDRESS = re.compile(r"\w{1,10}://[^\s)]+")
# On a line of its own, any name will do.
_LABEL = re.compile(rf"\*\*(?P<file>[^*\n:`]{{1,300}}):{_LINES}\*\* *$", re.MULTILINE)
_FILE_ALONE = re.compile(rf"\*\*{_PATH}\*\*(?::|$)")


@dataclass(frozen=True, slots=True)
class Spot:
    file: str
    line: int | None = None
    end_line: int | None = None


def find_spot(text: str, paths: Collection[str] = ()) -> Spot | None:
    """The first place that a text cites. A link knows the whole path, so it goes before words."""
    text = shown(text)
    if label := _LABEL.match(text):
        return _spot(label["file"], label)
    if (found := _IN_CHANGE.search(text)) and (path := _with_digest(found["digest"], paths)):
        return _spot(path, found)
    # Not the port in `https://example.com:8080`.
    written = _WRITTEN.search(_ADDRESS.sub(lambda address: " " * len(address[0]), text))
    file = written["file"].lstrip("[(") if written else ""
    link = PERMALINK.search(text)
    if link and (not written or link.start() < written.start() or link["file"].endswith(file)):
        return _spot(unquote(link["file"]), link)
    if written:
        return _spot(file, written)
    return Spot(alone["file"]) if (alone := _FILE_ALONE.match(text)) else None


def links_into_change(text: str) -> bool:
    return _IN_CHANGE.search(text) is not None


def starts_with_spot(line: str) -> bool:
    """Whether the line is a place, or has one as its label."""
    line = shown(line).strip()
    if PERMALINK.match(line) or _LABEL.match(line) or _FILE_ALONE.match(line):
        return True
    bare = line.lstrip("*`")
    return bool((found := _WRITTEN.match(bare)) and re.match(r"[*`]*(?:$|:| [-–—] )", bare[found.end() :]))


def _with_digest(digest: str, paths: Collection[str]) -> str | None:
    named = (path for path in paths if hashlib.sha256(path.encode(errors="replace")).hexdigest() == digest)
    return next(named, None)


def _spot(file: str, lines: re.Match[str]) -> Spot:
    return Spot(file, int(lines["line"]), int(lines["end"]) if lines["end"] else None)
