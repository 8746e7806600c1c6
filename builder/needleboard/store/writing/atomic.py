"""Replace one output, a file or the site, in one step. For a benchmark's files, see `transaction`."""

import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from glob import escape
from pathlib import Path

from needleboard.formats.problems import quoted, refusal

# This file in a built site lists what the build put at the top of the folder.
MARKER = ".needleboard-site"
_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db"}
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def _scratch_name(target: Path) -> Path:
    """A hidden neighbour of `target`: the same file system, and ignored by every reader."""
    return target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:8]}.partial")


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """Make an OSError name this path. A full disk names no file, and a scratch file's name would not help."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_file(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Write a file, making its folder if need be. This is not atomic."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb", opener=partial(os.open, mode=mode)) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def write_atomic(path: Path, content: str | bytes) -> None:
    """Replace a file in one step."""
    scratch = _scratch_name(path)
    try:
        with naming_errors(path):
            write_file(scratch, content)
            flush_to_disk(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _refuse_foreign(target: Path) -> None:
    """Stop if replacing `target` would delete anything that a build did not write."""
    if not target.exists():
        return
    remedy = "name a new or empty folder"
    if not target.is_dir():
        raise refusal(target, "is a file", remedy)
    marker = target / MARKER
    ours = {MARKER, *marker.read_text("utf-8", "replace").splitlines()} if marker.is_file() else set()
    if foreign := sorted({path.name for path in target.iterdir()} - ours - _LEFT_BY_FILE_MANAGERS):
        cause = f"holds {quoted(foreign[0])}, which no build made, so it is left as it is"
        raise refusal(target, cause, f"move that away, or {remedy}")


@contextmanager
def replacing_site(target: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `target` if the block succeeds."""
    from filelock import FileLock

    target = target.resolve()
    _refuse_foreign(target)
    _remove_abandoned(target)
    scratch = _scratch_name(target)
    scratch.mkdir(parents=True)
    try:
        with FileLock(scratch / "lock"):
            new = scratch / "site"
            new.mkdir(parents=True)
            yield new
            names = sorted(path.name for path in new.iterdir())
            write_file(new / MARKER, "\n".join(names) + "\n")
            _swap_in(new, target)
    except OSError as error:
        # A full disk names no file.
        error.filename = error.filename or str(target)
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _remove_abandoned(target: Path) -> None:
    """Remove the scratch folders that killed builds left behind. Nobody holds their locks."""
    from filelock import FileLock

    for lock in target.parent.glob(f".{escape(target.name[:100])}.{'[0-9a-f]' * 8}.partial/lock"):
        with suppress(OSError):
            # Released at once, since Windows cannot remove an open file.
            with FileLock(lock, blocking=False):
                pass
            shutil.rmtree(lock.parent)


def _swap_in(new: Path, target: Path) -> None:
    with suppress(OSError):
        # Succeeds where the target is absent or empty.
        new.rename(target)
        return
    _refuse_foreign(target)
    if not _exchange(new, target):
        old = target.rename(new.with_name("old"))
        try:
            new.rename(target)
        except BaseException:
            with suppress(OSError):
                old.rename(target)
            raise


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders atomically, where the system can."""
    import ctypes

    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    paths = (_AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second))
    return rename is not None and rename(*paths, _RENAME_EXCHANGE) == 0
