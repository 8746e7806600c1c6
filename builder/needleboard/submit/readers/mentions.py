"""Files and lines as people and models write them in sentences."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_START = r"(?<![\w./\\@+~:$-])"
# Stands for a space within a path that is set in backticks.
_SPACE = "\ue000"
# Web frameworks name routes `[id]`, `(shop)` and `$id`.
_ROUTE = r"\[\[?[\w.-]{1,40}\]\]?(?=[/.])|\([\w.-]{1,40}\)(?=[/\\])"
_CHARACTERS = rf"(?:[A-Za-z]:(?=[/\\]))?(?:[\w./\\@+~${_SPACE}-]|{_ROUTE}){{0,300}}"
_NAMED = r"(?:(?<=[\w\]])\.[A-Za-z]\w{0,9}|Makefile|Dockerfile)"
# Without a line or a folder, `os.path` and `items.length` would pass for files.
_ENDINGS = r"py|pyi|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|cs|swift|[ch]|[ch]pp|cc|sh|sql|vue|ya?ml|toml"
_SOURCE = rf"(?<=[\w\]])\.(?:{_ENDINGS})"
_LINES = r"(?P<line>\d{1,9})(?: ?[-–] ?L?(?P<last>\d{1,9}))?"
_JOINED = re.compile(
    rf"{_START}(?P<file>{_CHARACTERS}{_NAMED})"
    rf"(?::L?|#L|:? ?[,(—–-]? ?(?:(?:at|on) )?(?:[Ll]ines?:? |L)){_LINES}(?::\d+)?"
)
_FILE = re.compile(rf"{_START}(?:{_CHARACTERS}{_SOURCE}|{_CHARACTERS}/[\w.-]{{0,100}}{_NAMED})(?![\w(/])")
_LABELLED_FILE = re.compile(rf"\b(?:File|Path|Location): ?(?P<file>{_CHARACTERS}{_NAMED})(?![\w(/])")
_LINE = re.compile(rf"(?:\b[Ll]ines?(?:\(s\))?:? ?|\bL(?=\d)){_LINES}\b")
LABEL = re.compile(r"(?:[-*] )?\W{0,4}(?:file|path|location|where|lines?|line\(s\))\W{0,3}:", re.IGNORECASE)
_DOMAIN = re.compile(r"[a-z\d][a-z\d.-]*\.(?:com|net|org|io|ai|dev|local|internal)")
_EMPHASIS = re.compile(r"[*`]")
_SPACED_PATH = re.compile(r"`[\w./-]{1,200}/[\w-]{1,80}(?: [\w/-]{1,80}){1,4}\.\w{1,10}(?::[\d:-]{1,20})?`")
_LINK = re.compile(
    r"\[((?:[^\[\]\n]|\[[^\[\]\n]{1,40}\]){1,300})\]\(<?((?:[^\s()<>]|\([^\s()]{1,40}\)){1,500})>?\)"
)


class Mention(NamedTuple):
    file: str | None
    line: int | None = None
    last: int | None = None


def unmarked(text: str) -> str:
    return _EMPHASIS.sub("", text)


def _searchable(text: str) -> str:
    return unmarked(_SPACED_PATH.sub(lambda path: path[0].replace(" ", _SPACE), text))


def is_host(name: str, number: str | None = None) -> bool:
    """Whether a name and number are a host and its port, as `setup.local:4` is not."""
    is_port = number is None or int(number) in (22, 80, 443) or int(number) > 1023
    return name.startswith("//") or (is_port and bool(_DOMAIN.fullmatch(name)))


def is_path(text: str) -> bool:
    return bool(_FILE.fullmatch(text))


def is_place(text: str) -> bool:
    return bool(_JOINED.fullmatch(text))


def _mention(file: str | None, found: re.Match[str] | None) -> Mention:
    lines = (int(found["line"]), int(found["last"]) if found["last"] else None) if found else ()
    return Mention(file and file.replace(_SPACE, " "), *lines)


def places_in(text: str) -> list[Mention]:
    """Each file that is named with its line."""
    found = _JOINED.finditer(_searchable(text))
    return [_mention(place["file"], place) for place in found if not is_host(place["file"], place["line"])]


def place_in(text: str, file: str | None = None) -> Mention:
    """The place that a text labels as its own, or else its first. `file` is the one that it is about."""
    first = _first_place(text, file)
    labels = "\n".join(line for line in text.split("\n") if LABEL.match(line.lstrip()))
    labelled = _first_place(labels, None)
    if labelled.line:
        return labelled._replace(file=labelled.file or file or first.file)
    return labelled if labelled.file and not labelled.file.endswith(first.file or "") else first


def _first_place(text: str, file: str | None) -> Mention:
    text = _searchable(text)
    line, joined = _LINE.search(text), _JOINED.search(text)
    if (
        joined
        and not is_host(joined["file"], joined["line"])
        and not (line and line.start() < joined.start())
    ):
        return _mention(joined["file"], joined)
    if labelled := _LABELLED_FILE.search(text):
        file = labelled["file"]
    elif not file and (named := _FILE.search(text)) and not is_host(named[0]):
        file = named[0]
    return _mention(file, line)


def without_links(text: str) -> str:
    """With each link to a file written as its place, since the link's text may be only a base name."""
    return _LINK.sub(_linked_place, text)


def _linked_place(link: re.Match[str]) -> str:
    label, address = link[1], unquote(link[2]).removeprefix("file://")
    shown, target = place_in(label), place_in(f"`{address}`")
    if "://" in address:
        anchor = re.search(r"#L\d+(?:-L\d+)?$", address)
        return f"`{shown.file}{anchor[0]}`" if anchor and is_path(unmarked(label)) else link[0]
    if not target.file:
        return link[0]
    _, line, last = shown if shown.line and (shown.last or not target.line) else target
    place = f"`{target.file}{f':{line}' if line else ''}{f'-{last}' if last else ''}`"
    return place if after_place(label) == "" else f"{label} ({place})"


def only_file_in(text: str) -> str | None:
    files = set(_FILE.findall(unmarked(text)))
    return files.pop() if len(files) == 1 else None


def after_place(text: str) -> str | None:
    """The rest of a text that starts with a file or a line."""
    start = re.match(r"[*`\[(]*", text)
    assert start
    plain = _searchable(text[:400]).lstrip("[(")
    found = _JOINED.match(plain) or _FILE.match(plain) or _LINE.match(plain)
    if not found:
        return None
    # The same characters again, with any marks between them.
    pattern = "[*`]*".join(map(re.escape, found[0].replace(_SPACE, " ")))
    marked = re.match(pattern, text[start.end() :].replace(_SPACE, " "))
    assert marked
    return re.sub(r"^[*`)\]]*(?:\([^\s()]*\))?[*`]*\s*[:—–|-]?\**\s*", "", text[start.end() + marked.end() :])
