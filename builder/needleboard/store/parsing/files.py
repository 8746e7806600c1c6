"""Users' files: their bytes and text within limits, and their ids in any letter case."""

import codecs
import stat
from collections.abc import Iterable
from pathlib import Path

from needleboard.formats.fields import ID_REMEDY, fold, is_id
from needleboard.formats.limits import MIB
from needleboard.formats.problems import Problem, quoted, refusal

_SAVE_AS_UTF8 = "save the file as UTF-8"
_BACKUP_ENDINGS = ("~", ".bak", ".orig", ".save", ".swp", ".swo", ".tmp", "___jb_tmp___", "___jb_old___")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise refusal(path, "not a regular file", "put a plain file there")
        if status.st_size > limit:
            raise refusal(path, f"larger than the limit of {limit // MIB} MiB", "make it smaller")
        return path.read_bytes()
    except FileNotFoundError:
        raise refusal(path, "the file is missing", "add it, or check the path") from None
    except OSError as error:
        raise refusal(path, f"cannot be read ({error.strerror})", "check the path") from None


def read_verbatim(path: Path, limit: int) -> bytes:
    """A diff or a log, which may quote code in any encoding. Git cannot read one that is UTF-16."""
    if (content := read_bytes(path, limit)).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise refusal(path, "the text is UTF-16", _SAVE_AS_UTF8)
    return content


def read_text(path: Path, limit: int) -> str:
    content = read_verbatim(path, limit)
    # Windows PowerShell's `>>` appends UTF-16 with no mark, which would decode to text with NULs in it.
    if (nul := content.find(b"\0")) >= 0:
        raise refusal(path, "it holds a NUL, as UTF-16 does", _SAVE_AS_UTF8, content.count(b"\n", 0, nul) + 1)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise refusal(path, "the text is not in the UTF-8 encoding", _SAVE_AS_UTF8, line) from None


def is_backup(name: str) -> bool:
    """Whether this is a file that an editor keeps beside the real one, such as `c1.yaml~` or `#c1.yaml#`."""
    return name.lower().endswith(_BACKUP_ENDINGS) or name.startswith(".#") or name[0] == name[-1] == "#"


def visible(folder: Path) -> list[Path]:
    """A folder's contents in a fixed order, without hidden files. A missing folder is empty."""
    if not folder.is_dir():
        return []
    return sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=lambda p: p.name)


def shipped(path: str) -> Path:
    """A file or folder of Needleboard's own repository. The wheel carries copies."""
    package = Path(__file__).parents[2]
    return (package / "shared_files" if (package / "shared_files").is_dir() else package.parents[1]) / path


def enclosing_repository(folder: Path) -> Path | None:
    """The nearest git checkout that is this folder or holds it."""
    return next((outer for outer in (folder, *folder.parents) if (outer / ".git").exists()), None)


def spelled_as(given: object, known: Iterable[str]) -> str | None:
    """The known name that `given` is, in any letter case."""
    return next((name for name in known if fold(name) == fold(str(given))), None)


def by_id(named: Iterable[tuple[str, Path]], problems: list[Problem]) -> dict[str, Path]:
    """The paths whose ids are safe, and distinct on any file system."""
    kept: dict[str, tuple[str, Path]] = {}
    for name, path in named:
        if not is_id(name):
            problems.append(Problem(path, f"the id {quoted(name)} is not safe as a file name", ID_REMEDY))
        elif (first := kept.setdefault(name.casefold(), (name, path))[1]) is not path:
            cause = f"its id is the same as that of {quoted(first.name)}, letter case aside"
            problems.append(Problem(path, cause, "rename or remove one of them"))
    return dict(sorted(kept.values()))


def files_by_id(folder: Path, suffixes: tuple[str, ...], problems: list[Problem]) -> dict[str, Path]:
    """A folder's data files by id. Any other file is reported, since it might have been meant to count."""
    named = []
    for path in visible(folder):
        if path.suffix in suffixes:
            named.append((path.stem, path))
        elif path.suffix != ".md" and not is_backup(path.name):
            problems.append(
                Problem(path, "this file would not be read", f"end its name in {suffixes[0]}, or move it")
            )
    return by_id(named, problems)
