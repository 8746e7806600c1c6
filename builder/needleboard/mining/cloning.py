"""Keep a clone of each listed repository up to date."""

from pathlib import Path

from needleboard.formats.fields import to_id
from needleboard.formats.keys import key_of
from needleboard.store.writing.transaction import work_folder
from needleboard.system.git import call_git, git, is_address, user_environment

_TIP = "refs/needleboard/head"
_REFS = (f"+HEAD:{_TIP}", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
# Nobody is there to type a password, or to notice a transfer that has stalled for five minutes.
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "300"}


def local_clone(root: Path, clone: str) -> Path | None:
    """The folder that `clone` names, if it is a path. A user's own clone is read, and never changed."""
    folder = root / Path(clone).expanduser()
    return folder if folder.is_dir() or not is_address(clone) else None


def fetch(root: Path, name: str, address: str) -> Path:
    """A bare clone in the benchmark's work folder, level with the address."""
    folder = work_folder(root).resolve() / "repositories" / f"{to_id(name)}-{key_of(address)[-8:]}"
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "--bare")
    git(folder, "symbolic-ref", "HEAD", _TIP)
    arguments = ["-C", str(folder), "fetch", "--quiet", "--prune", "--update-shallow", "--", address, *_REFS]
    remedy = "check the address, and that `git clone` of it needs no password typed"
    call_git(arguments, user_environment() | _UNATTENDED, Path(name), remedy)
    return folder
