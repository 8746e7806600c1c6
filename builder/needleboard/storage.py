"""Writes that finish whole or leave things as they were."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from needleboard.problems import DataError, Problem


def scratch_name(target: Path) -> Path:
    """A hidden neighbour of `target`: the same file system, and ignored by every reader."""
    return target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:8]}.partial")


def write_atomic(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, making its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_name(path)
    try:
        with scratch.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Fill a scratch folder that becomes `target` only on success. Existing work is never overwritten."""
    target = target.resolve()
    taken = DataError(Problem(target, "already exists and is not empty", "name a new or empty folder"))
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise taken
    scratch = scratch_name(target)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if target == Path.cwd():
            # A shell stands in it, so it is filled rather than replaced.
            if any(target.iterdir()):
                raise taken
            for child in sorted(scratch.iterdir()):
                child.rename(target / child.name)
        else:
            _rename_onto_empty(scratch, target, taken)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _rename_onto_empty(folder: Path, target: Path, taken: DataError) -> None:
    """The system refuses a target that another command has filled in the meantime."""
    try:
        with suppress(FileNotFoundError):
            target.rmdir()
        folder.rename(target)
    except OSError as error:
        raise (taken if error.errno in (errno.ENOTEMPTY, errno.EEXIST) else error) from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make commands that read, change and write files under `folder` take turns. Re-entrant."""
    from filelock import FileLock

    with FileLock(folder.resolve() / ".needleboard.lock", is_singleton=True):
        yield
