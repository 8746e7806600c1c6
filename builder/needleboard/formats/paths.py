"""One spelling for each file path. Stored digests depend on it, so it must not change."""

import posixpath
import re
from functools import lru_cache
from urllib.parse import unquote

_FILE_URL = re.compile(r"file:(?://[^/]*(?=/)(?<!:)|/+(?=[a-z]:))?", re.IGNORECASE)
_MOST_PASSES = 5
_DRIVE = re.compile(r"/?([A-Za-z]:/)")


# Every finding is given a digest of its path, and findings name the same few files.
@lru_cache(maxsize=1 << 16)
def clean_path(text: str) -> str:
    """One spelling of a path: forward slashes, and no `./`, doubled slash or `file://`.

    It looks at the text alone, and cleaning twice changes nothing more.
    """
    # Dropping a part can uncover more to clean, as in "./ a.py".
    while (path := _clean_once(text)) != text:
        text = path
    return path


def is_contrived(text: str) -> bool:
    """Whether cleaning takes so many passes that a bundle of such paths would hold up a build."""
    for _ in range(_MOST_PASSES):
        text = _clean_once(text)
    return text != _clean_once(text)


def _clean_once(text: str) -> str:
    path = text.strip().replace("\\", "/")
    if path[:6].lower() == "file:/":
        path = unquote(_FILE_URL.sub("", path, count=1)).replace("\\", "/")
    path = posixpath.normpath(path).replace("//", "/")
    if drive := _DRIVE.match(path):
        path = drive[1].upper() + path[drive.end() :]
    return "" if path == "." else path


def is_absolute(cleaned: str) -> bool:
    return cleaned.startswith("/") or _DRIVE.match(cleaned) is not None
