"""Files and lines as people and models write them in sentences."""

import re
from typing import NamedTuple

_START = r"(?<![\w./\\@+~:-])"
_CHARACTERS = r"(?:[A-Za-z]:(?=[/\\]))?[\w./\\@+~-]{0,300}"
_NAMED = r"(?:\w\.[A-Za-z]\w{0,9}|Makefile|Dockerfile)"
# Without a line or a folder, `os.path` and `items.length` would pass for files.
_SOURCE = (
    r"\w\.(?:py|pyi|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|cs|swift|[ch]|[ch]pp|cc|sh|sql|vue|ya?ml|toml)"
)
_LINES = r"(?P<line>\d{1,9})(?: ?[-–] ?L?(?P<last>\d{1,9}))?"
_JOINED = re.compile(
    rf"{_START}(?P<file>{_CHARACTERS}{_NAMED})"
    rf"(?::L?|#L|:? ?[,(—–-]? ?(?:(?:at|on) )?(?:[Ll]ines?:? |L)){_LINES}(?::\d+)?"
)
_FILE = re.compile(rf"{_START}(?:{_CHARACTERS}{_SOURCE}|{_CHARACTERS}/[\w.-]{{0,100}}{_NAMED})(?![\w(/])")
_LABELLED_FILE = re.compile(rf"\b(?:File|Path|Location): ?(?P<file>{_CHARACTERS}{_NAMED})(?![\w(/])")
_LINE = re.compile(rf"(?:\b[Ll]ines?(?:\(s\))?:? ?|\bL(?=\d)){_LINES}\b")
_HOST = re.compile(r"//|[\w.-]+\.(?:com|net|org|io|ai|dev|local|internal)$")
_EMPHASIS = re.compile(r"[*`]")


class Mention(NamedTuple):
    file: str | None
    line: int | None = None
    last: int | None = None


def unmarked(text: str) -> str:
    return _EMPHASIS.sub("", text)


def is_host(name: str) -> bool:
    return bool(_HOST.match(name))


def is_path(text: str) -> bool:
    return bool(_FILE.fullmatch(text))


def is_place(text: str) -> bool:
    return bool(_JOINED.fullmatch(text))


def _mention(file: str | None, found: re.Match[str]) -> Mention:
    return Mention(file, int(found["line"]), int(found["last"]) if found["last"] else None)


def places_in(text: str) -> list[Mention]:
    """Each file that is named with its line."""
    found = _JOINED.finditer(unmarked(text))
    return [_mention(place["file"], place) for place in found if not is_host(place["file"])]


def place_in(text: str, file: str | None = None) -> Mention:
    """The first place that a text names. `file` is the one that it is about, if that is known."""
    text = unmarked(text)
    line, joined = _LINE.search(text), _JOINED.search(text)
    if joined and not is_host(joined["file"]) and not (line and line.start() < joined.start()):
        return _mention(joined["file"], joined)
    if labelled := _LABELLED_FILE.search(text):
        file = labelled["file"]
    elif not file and (named := _FILE.search(text)) and not is_host(named[0]):
        file = named[0]
    return _mention(file, line) if line else Mention(file)


def only_file_in(text: str) -> str | None:
    files = set(_FILE.findall(unmarked(text)))
    return files.pop() if len(files) == 1 else None


def after_place(text: str) -> str | None:
    """The rest of a text that starts with a file or a line."""
    start = re.match(r"[*`\[(]*", text)
    assert start
    plain = unmarked(text[start.end() : 400])
    found = _JOINED.match(plain) or _FILE.match(plain) or _LINE.match(plain)
    if not found:
        return None
    # The same characters again, with any marks between them.
    marked = re.match("[*`]*".join(map(re.escape, found[0])), text[start.end() :])
    assert marked
    return re.sub(r"^[*`)\]]*(?:\([^\s()]*\))?[*`]*\s*[:—–|-]?\**\s*", "", text[start.end() + marked.end() :])
