"""Bytes and text from users' files, within limits."""

import codecs
import stat
from pathlib import Path

from needleboard.formats.limits import MIB
from needleboard.problems import DataError, Problem


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise DataError(Problem(path, "not a regular file", "put a plain file there"))
        if status.st_size > limit:
            raise DataError(Problem(path, f"larger than the limit of {limit // MIB} MiB", "make it smaller"))
        return path.read_bytes()
    except FileNotFoundError:
        raise DataError(Problem(path, "the file is missing", "add it, or check the path")) from None
    except OSError as error:
        raise DataError(Problem(path, f"cannot be read ({error.strerror})", "check the path")) from None


def read_text(path: Path, limit: int) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        wide = error.object.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        cause = "the text is UTF-16" if wide else "the text is not in the UTF-8 encoding"
        raise DataError(Problem(path, cause, "save the file as UTF-8", line)) from None


def visible(folder: Path) -> list[Path]:
    """A folder's contents in a fixed order, without hidden files. A missing folder is empty."""
    if not folder.is_dir():
        return []
    return sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=lambda p: p.name)
