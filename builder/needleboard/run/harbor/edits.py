"""Repeat in a checkout the edits that `changes.sh` brought back from a container."""

import os
import tarfile
import zlib
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.problems import DataError, refusal

_MOST_FILES = 100_000


def repeat_edits(archive: Path, checkout: Path) -> None:
    files, links = _read(archive)
    paths, executables = (
        set(os.fsdecode(files.pop(name, b"")).split("\0")) for name in ("paths", "executables")
    )
    for path in _files_of(checkout):
        if f"code/{path.relative_to(checkout)}" not in paths:
            path.unlink()
    for name, content in files.items():
        _clear_path(archive, checkout, name).write_bytes(content)
    for name, target in links.items():
        _clear_path(archive, checkout, name).symlink_to(target)
    for path in _files_of(checkout):
        if not path.is_symlink():
            path.chmod(0o755 if f"code/{path.relative_to(checkout)}" in executables else 0o644)


def _read(archive: Path) -> tuple[dict[str, bytes], dict[str, str]]:
    files, links, size = {}, {}, 0
    try:
        with tarfile.open(archive, "r:gz") as packed:
            for count, member in enumerate(packed):
                if (size := size + member.size) > limits.BUNDLE_BYTES or count > _MOST_FILES:
                    raise _damaged(archive, "the agent changed too much to read")
                if member.issym():
                    links[member.name] = member.linkname
                elif content := packed.extractfile(member):
                    files[member.name] = content.read()
    except (tarfile.TarError, zlib.error, EOFError, OSError, KeyError) as error:
        raise _damaged(archive, f"the agent's changes cannot be read ({error})") from None
    if "paths" not in files:
        raise _damaged(archive, "it does not list the agent's files")
    return files, links


def _files_of(checkout: Path) -> list[Path]:
    """The checkout's files and links, outside `.git`. Links are not followed."""
    found = []
    for folder, folders, names in os.walk(checkout):
        folders[:] = [name for name in folders if name != ".git"]
        found += [Path(folder, name) for name in names]
        found += [Path(folder, name) for name in folders if Path(folder, name).is_symlink()]
    return found


def _clear_path(archive: Path, checkout: Path, name: str) -> Path:
    """Clear the path that a name in the archive has in the checkout, and return it.

    The name is checked, because the agent could have written the archive itself.
    """
    parts = name.split("/")
    path = checkout.joinpath(*parts[1:])
    is_plain = parts[0] == "code" and parts[1:] and {"", "..", ".git"}.isdisjoint(map(str.lower, parts))
    if not is_plain or path.parent.resolve() != path.parent:
        raise _damaged(archive, "it has a file outside the code")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # If a folder became a file, only empty folders are left in it by now.
        for folder, _, _ in os.walk(path, topdown=False) if not path.is_symlink() else ():
            Path(folder).rmdir()
        path.unlink(missing_ok=True)
    except OSError as error:
        raise _damaged(archive, f"a file of it cannot be written ({error.strerror})") from None
    return path


def _damaged(archive: Path, cause: str) -> DataError:
    return refusal(archive, cause, "run the trial again")
