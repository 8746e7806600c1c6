"""The ways in which bots write a place in the code."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import unquote

from needleboard.submit.readers import mentions

from .markup import shown

_LINES = r"(?P<line>\d{1,9})(?: ?[-–] ?[LR]?(?P<end>\d{1,9}))?"
PERMALINK = re.compile(
    rf"https?://[^\s/]+/[^\s/]+/[^\s/]+/blob/[^\s/]+/(?P<file>[^\s#?]+?)/?(?:\?plain=1)?#L{_LINES}"
)
# GitHub names a file in a pull request by the SHA-256 of its path.
_IN_CHANGE = re.compile(rf"/files#diff-(?P<digest>[0-9a-f]{{64}})R{_LINES}")
# Qodo writes `a.py[R6-7]`.
_IN_BRACKETS = re.compile(r"(?<=\w) ?\[R?(\d{1,9}(?:-R?\d{1,9})?)\]")
_WITHOUT_ENDING = re.compile(
    rf"(?<![\w./-])(?P<file>(?:[\w.-]{{1,99}}/){{1,20}}[\w-]+|[A-Z][a-z]+file):{_LINES}\b"
)
_LINK_WORDS = re.compile(r"\[[^\[\]]*\]\($")
_ADDRESS = re.compile(r"\w{1,10}://[^\s)]+")
# On a line of its own, any name will do.
_LABEL = re.compile(rf"\*\*(?P<file>[^*\n:`]{{1,300}}):{_LINES}\*\* *$", re.MULTILINE)
_FILE_ALONE = re.compile(r"\*\*(?P<file>[^*\s]{1,300})\*\*(?::|$)")
FILE_FIELD = re.compile(r"^[-* ]*(?:file|path|location)\**:.*", re.IGNORECASE | re.MULTILINE)
_END_OF_LABEL = re.compile(r":? [-–—] |: |:?$")


@dataclass(frozen=True, slots=True)
class Spot:
    file: str
    line: int | None = None
    end_line: int | None = None


def find_spot(text: str, paths: Collection[str] = (), *, apart: bool = False) -> Spot | None:
    """The first place that a text cites. A link knows the whole path, so it goes before words.

    With `apart`, the line of a changed file may be named elsewhere in the text.
    """
    text = shown(text)
    if label := _LABEL.match(text):
        return _spot(label["file"], label)
    if (found := _IN_CHANGE.search(text)) and (path := _with_digest(found["digest"], paths)):
        return _spot(path, found)
    # Not the port in `https://example.com:8080`.
    words = _IN_BRACKETS.sub(r":\1", _ADDRESS.sub("", text))
    written, joined = mentions.place_in(words), next(iter(mentions.places_in(words)), None)
    # A file and a line that stand apart may have nothing to do with each other.
    is_field = FILE_FIELD.search(text) is not None
    is_changed = apart and any(f"/{path}".endswith(f"/{written.file}") for path in paths)
    if link := PERMALINK.search(text):
        before = mentions.places_in(_ADDRESS.sub("", _LINK_WORDS.sub("", text[: link.start()])))
        if not before or link["file"].endswith(before[0].file or ""):
            return _spot(unquote(link["file"]), link)
    if written.file and (is_field or is_changed) and (written.line or (is_field and not joined)):
        return Spot(written.file, written.line, written.last)
    if joined and joined.file:
        return Spot(joined.file, joined.line, joined.last)
    if bare := _WITHOUT_ENDING.search(words):
        return _spot(bare["file"], bare)
    return Spot(file) if (file := _file_alone(text)) else None


def _file_alone(text: str) -> str | None:
    found = _FILE_ALONE.match(text)
    return file if found and mentions.is_path(file := mentions.unmarked(found["file"])) else None


def links_into_change(text: str) -> bool:
    return _IN_CHANGE.search(text) is not None


def starts_with_spot(line: str) -> bool:
    """Whether the line is a place, or has one as its label."""
    line = shown(line).strip()
    if PERMALINK.match(line) or _LABEL.match(line) or _file_alone(line):
        return True
    label = _END_OF_LABEL.split(mentions.unmarked(line[:400]), maxsplit=1)[0]
    return mentions.is_place(label) or bool(_WITHOUT_ENDING.fullmatch(label))


def _with_digest(digest: str, paths: Collection[str]) -> str | None:
    named = (path for path in paths if hashlib.sha256(path.encode(errors="replace")).hexdigest() == digest)
    return next(named, None)


def _spot(file: str, lines: re.Match[str]) -> Spot:
    return Spot(file, int(lines["line"]), int(lines["end"]) if lines["end"] else None)
