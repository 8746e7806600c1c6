"""Which file a reported path means."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from needleboard.formats.paths import clean_path, is_absolute

_FILE_NAME = re.compile(r"[\w.-]+")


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
    if is_absolute(path):
        inside = [file for file in known if path.endswith("/" + file)]
        if inside:
            return max(inside, key=len)
    longer = [file for file in known if file.endswith("/" + path.removeprefix("/"))]
    return longer[0] if len(longer) == 1 else None
