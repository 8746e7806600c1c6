"""Replace the output folder in one step, and only if it is a site made here."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path

from filelock import FileLock

from needleboard.problems import DataError, Problem, quoted
from needleboard.storage import scratch_name

# Lists what the build put at the top of the folder.
MARKER = ".needleboard-site"
_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db"}
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def refuse_foreign(target: Path) -> None:
    """Stop if replacing `target` would delete anything that a build did not write."""
    if not target.exists():
        return
    remedy = "name a new or empty folder"
    if not target.is_dir():
        raise DataError(Problem(target, "is a file", remedy))
    marker = target / MARKER
    ours = {MARKER, *marker.read_text("utf-8", "replace").splitlines()} if marker.is_file() else set()
    if foreign := sorted({path.name for path in target.iterdir()} - ours - _LEFT_BY_FILE_MANAGERS):
        cause = f"holds {quoted(foreign[0])}, which no build made, so it is left as it is"
        raise DataError(Problem(target, cause, f"move that away, or {remedy}"))


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `target` if the block succeeds."""
    target = target.resolve()
    refuse_foreign(target)
    _remove_abandoned(target)
    scratch = scratch_name(target)
    scratch.mkdir(parents=True)
    try:
        with FileLock(scratch / "lock"):
            new = scratch / "site"
            new.mkdir(parents=True)
            yield new
            names = sorted(path.name for path in new.iterdir())
            (new / MARKER).write_text("\n".join(names) + "\n", "utf-8")
            _swap_in(new, target)
    except OSError as error:
        # A full disk names no file.
        error.filename = error.filename or str(target)
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _remove_abandoned(target: Path) -> None:
    """A killed build leaves its scratch folder behind, with a lock that nobody holds."""
    for lock in target.parent.glob(f".{escape(target.name[:100])}.{'[0-9a-f]' * 8}.partial/lock"):
        with suppress(OSError), FileLock(lock, blocking=False):
            shutil.rmtree(lock.parent)


def _swap_in(new: Path, target: Path) -> None:
    with suppress(OSError):
        # Succeeds where the target is absent or empty.
        new.rename(target)
        return
    refuse_foreign(target)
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
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    paths = (_AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second))
    return rename is not None and rename(*paths, _RENAME_EXCHANGE) == 0
