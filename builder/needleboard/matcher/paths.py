"""File paths as tools write them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from urllib.parse import unquote

_FILE_URL = re.compile(r"file:(?://[^/]*(?=/)(?<!:)|/+(?=[a-z]:))?", re.IGNORECASE)
_FILE_NAME = re.compile(r"[\w.-]+")
_DRIVE = re.compile(r"/?([A-Za-z]:/)")


@lru_cache(maxsize=1 << 16)
def clean_path(text: str) -> str:
    """One spelling of a path: forward slashes, and no `./`, doubled slash or `file://`.

    It looks at the text alone, and cleaning twice changes nothing more.
    """
    # Dropping a part can uncover more to clean, as in "./ a.py".
    while (path := _clean_once(text)) != text:
        text = path
    return path


def _clean_once(text: str) -> str:
    path = text.strip().replace("\\", "/")
    if path[:6].lower() == "file:/":
        path = unquote(_FILE_URL.sub("", path, count=1)).replace("\\", "/")
    path = posixpath.normpath(path).replace("//", "/")
    if drive := _DRIVE.match(path):
        path = drive[1].upper() + path[drive.end() :]
    return "" if path == "." else path


class Resolver:
    """Tells which of the bugs' files a reported path means."""

    def __init__(self, wanted: Iterable[str], files: Callable[[], Collection[str]]) -> None:
        self._wanted = set(wanted)
        self._names = {_name(path) for path in self._wanted}
        self._files = files

    def resolve(self, reported: str) -> str | None:
        """The wanted file that `reported` names, or None if it names another file or could name two."""
        path = clean_path(reported)
        if path in self._wanted:
            return path
        if _name(path) not in self._names:
            return None
        meant = _meant(path, self._namesakes[_name(path)])
        return meant if meant in self._wanted else None

    @cached_property
    def _namesakes(self) -> dict[str, set[str]]:
        by_name = defaultdict(set)
        for path in (*self._wanted, *map(clean_path, self._files())):
            by_name[_name(path)].add(path)
        return by_name


def mention(texts: Collection[str], paths: Iterable[str]) -> list[bool]:
    """Whether each text has the name of one of the files, with its extension, as a word."""
    names = {name for path in paths if "." in (name := _name(clean_path(path)))} if texts else set()
    return [not names.isdisjoint(word.rstrip(".") for word in _FILE_NAME.findall(text)) for text in texts]


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _meant(path: str, known: set[str]) -> str | None:
    if path in known:
        return path
    if path.startswith("/") or _DRIVE.match(path):
        inside = [file for file in known if path.endswith("/" + file)]
        if inside:
            return max(inside, key=len)
    longer = [file for file in known if file.endswith("/" + path.removeprefix("/"))]
    return longer[0] if len(longer) == 1 else None
