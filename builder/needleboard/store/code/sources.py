"""The code that a case hands out: a folder or an archive."""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import refusal

HISTORY = {".git", ".hg", ".svn"}
# Left behind by running the code or looking at it, and never part of a case.
_GENERATED = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"}
# Each unpacked archive keeps a file open, and macOS allows 256.
_KEPT_ARCHIVES = 128


def source_files(source: Path) -> list[str]:
    """The paths of a source's regular files. Links are left out, so nothing outside it is ever read."""
    if not source.is_dir():
        return list(_names_in(_Archive.at(source)))
    paths = []
    for folder, folders, names in os.walk(source):
        folders[:] = set(folders) - _GENERATED - HISTORY
        paths += [Path(folder, name) for name in names if name not in _GENERATED]
    return sorted(path.relative_to(source).as_posix() for path in paths if not path.is_symlink())


def read_sources(source: Path, names: list[str] | None = None) -> Iterator[tuple[str, bytes]]:
    """The path and content of each named file that the source has, or of all its files."""
    if source.is_dir():
        inside = source.resolve()
        for name in source_files(source) if names is None else names:
            path = inside / name
            if path.is_relative_to(inside) and os.path.isfile(path) and path.resolve() == path:  # noqa: PTH113
                yield name, path.read_bytes()
        return
    contents, places = _unpacked(_Archive.at(source))
    for name in places if names is None else filter(places.__contains__, dict.fromkeys(names)):
        if len(content := contents[places[name]]) > DATA_FILE_BYTES:
            raise refusal(source, "it holds a file past the size limit", "leave that file out")
        yield name, content


def history_in(source: Path) -> str | None:
    """The version-control folder in a source, if it has one."""
    if source.is_dir():
        found = {name for _, folders, names in os.walk(source) for name in (*folders, *names)}
    else:
        found = set("/".join(source_files(source)).split("/")) if source.exists() else set()
    return min(found & HISTORY, default=None)


class _Archive(NamedTuple):
    """One version of an archive. Hundreds of cases can share it, so it is decompressed once for them all."""

    path: Path
    modified: int
    size: int

    @classmethod
    def at(cls, path: Path) -> "_Archive":
        details = path.stat()
        return cls(path.resolve(), details.st_mtime_ns, details.st_size)


@lru_cache(_KEPT_ARCHIVES)
def _names_in(archive: _Archive) -> tuple[str, ...]:
    with _archive(archive.path) as (members, _):
        return tuple(sorted(members))


@lru_cache(_KEPT_ARCHIVES)
def _unpacked(archive: _Archive) -> tuple[mmap.mmap, dict[str, slice]]:
    """All the contents, end to end in a temporary file rather than in memory, and where each one is."""
    places = {}
    with _archive(archive.path) as (members, open_member), TemporaryFile() as file:
        # An empty file cannot be mapped.
        file.write(b"\0")
        for name, member in members.items():
            start = file.tell()
            places[name] = slice(start, start + file.write(open_member(member).read(DATA_FILE_BYTES + 1)))
        file.flush()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), places


@contextmanager
def _archive(source: Path) -> Iterator[tuple[dict[str, Any], Any]]:
    import tarfile
    import zipfile
    import zlib

    try:
        if source.suffix.lower() == ".zip":
            with zipfile.ZipFile(source) as zipped:
                yield _by_path({m.filename: m for m in zipped.infolist() if not m.is_dir()}), zipped.open
        else:
            with tarfile.open(source) as tarred:
                yield _by_path({m.name: m for m in tarred if m.isfile()}), tarred.extractfile
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError):
        raise refusal(source, "not a readable archive", "use a folder, .zip or .tar.gz") from None


def _by_path(members: dict[str, Any]) -> dict[str, Any]:
    paths = {PurePosixPath(name): member for name, member in members.items()}
    return {
        str(path): member
        for path, member in paths.items()
        if not path.is_absolute() and ".." not in path.parts
    }
