"""A case's code as the git repository that every tool is given, and the patch that a tool makes in it."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from unidiff.patch import PatchedFile

from needleboard.formats import limits
from needleboard.formats.problems import DataError, quoted, refusal
from needleboard.formats.prompts import BASE, HEAD
from needleboard.store.code.checkouts import Checkouts
from needleboard.store.code.sources import HISTORY
from needleboard.store.writing.atomic import write_file
from needleboard.system.git import NEUTRAL, git, user_environment
from needleboard.system.patches import apply_patch, parse_diff
from needleboard.system.process import Finished, as_text, execute

from .briefs import Brief

_GENERATED = ("__pycache__/", "*.pyc", ".*_cache/", ".hypothesis/", ".coverage", ".venv/", "node_modules/")
# Tools keep their histories, settings and caches in hidden files.
_HIDDEN = ".*"
_FILE_OF_DIFF = re.compile(rb"^(?=diff --git )", re.MULTILINE)
# Diffs of binaries, submodules and links, which git cannot always undo: a case's code has no submodules, and
# a held case's lacks links and blobs' ids.
_NOT_TEXT = re.compile(
    rb"^(?:GIT binary patch|[-+]Subproject commit \w{40,}|(?:index \S+|\w+ file mode) 120000)\r?$",
    re.MULTILINE,
)
_NEW_FILE = re.compile(rb'^diff --git "?a/(.*?)"? "?b/\1"?\nnew file mode ', re.MULTILINE)
_NAMED_FILES = 20


def check_out(checkouts: Checkouts, brief: Brief, folder: Path) -> None:
    """Make the case's repository: one commit and, for a review, the change as a second on a branch."""
    if not (brief.reviews and brief.diff):
        check_out_code(checkouts, brief.case, folder)
        return
    diff = b"".join(
        part for part in _FILE_OF_DIFF.split(brief.diff.read_bytes()) if not _NOT_TEXT.search(part)
    )
    if not _stage_base(checkouts, brief, diff, folder):
        cause = "its `diff` does not fit its code" if brief.has_code else "its `diff` is not a unified diff"
        remedy = "give what `git diff` prints, and the code as it is just after the change"
        raise refusal(checkouts.project.case_file(brief.case), cause, remedy)
    _commit(folder, "Start")
    git(folder, "branch", BASE)
    git(folder, "add", "--all", "--force")
    _commit(folder, brief.title)


def check_out_code(checkouts: Checkouts, case: str, folder: Path) -> None:
    checkouts.export(case, folder)
    _stage_all(folder, BASE)
    _commit(folder, "Start")


def apply_to(folder: Path, patch: bytes, *options: str) -> bool:
    """Apply a patch, from a file written beside the folder. Returns whether it applied."""
    file = folder.with_name("applied.diff")
    env = user_environment() | NEUTRAL | {"GIT_CEILING_DIRECTORIES": str(folder.parent)}

    def run(arguments: list[str]) -> Finished:
        command = [*arguments, *options, str(file)]
        return execute(command, cwd=folder, env=env, seconds=120, output_bytes=limits.MIB)

    return apply_patch(patch, file, run)


def _stage_base(checkouts: Checkouts, brief: Brief, diff: bytes, folder: Path) -> bool:
    """Put the code before the change in the index, and the code after it in the folder."""
    if brief.has_code:
        checkouts.export(brief.case, folder)
        _stage_all(folder, HEAD)
        # A case's code is usually from after the change, and sometimes from before it.
        return apply_to(folder, diff, "--cached", "--reverse") or apply_to(folder, diff)
    files, before = parse_diff(as_text(diff)), folder.with_name("before")
    _write_hunks(files, "source", before)
    _stage_all(before, HEAD)
    _write_hunks(files, "target", folder)
    (before / ".git").rename(folder / ".git")
    return bool(files)


def _stage_all(folder: Path, branch: str) -> None:
    git(folder, "init", "--quiet", "--template=", f"--initial-branch={branch}")
    write_file(folder / ".git/info/attributes", "* -text -eol -filter -ident -working-tree-encoding !diff\n")
    write_file(folder / ".git/info/exclude", "\n".join((*_GENERATED, _HIDDEN, "")))
    # Compressing takes most of the time, and the repository lasts for one run.
    git(folder, "-c", "core.compression=0", "add", "--all", "--force")


def _commit(folder: Path, message: str) -> None:
    git(folder, "-c", "maintenance.auto=false", "commit", "--quiet", "--allow-empty", f"--message={message}")


def _write_hunks(files: list[PatchedFile], side: str, folder: Path) -> None:
    """Write the lines that a diff shows on one side, at their own numbers. Other lines are blank."""
    folder.mkdir()
    for file in files:
        lines = {getattr(line, f"{side}_line_no"): line.value for hunk in file for line in hunk}
        lines.pop(None, None)
        name = re.sub("^[ab]/", "", getattr(file, f"{side}_file"))
        is_inside = (folder / name).resolve().is_relative_to(folder)
        if lines and is_inside and HISTORY.isdisjoint(name.lower().split("/")):
            write_file(folder / name, "".join(lines.get(number, "\n") for number in range(1, max(lines) + 1)))


@dataclass(frozen=True, slots=True)
class Edits:
    patch: bytes
    # Notes for the user, which name the new files that are in the patch and those that are not.
    notes: list[str]


class Snapshot:
    """Tells what has changed in a checkout since it was made."""

    def __init__(self, checkout: Path, private: Path) -> None:
        # The history is copied, because the tool may commit to its repository or delete it.
        shutil.copytree(checkout / ".git", private)
        self._git = (checkout, f"--git-dir={private}", f"--work-tree={checkout}")

    def edits(self) -> Edits | None:
        """The changes so far, or None if git cannot read the checkout, as when the tool has deleted it."""
        try:
            if left_out := self._untracked():
                git(*self._git, "add", "--all")
                left_out = self._untracked("--directory", "--no-empty-directory")
            patch = git(*self._git, "diff", "--binary", "--no-renames", "--no-ext-diff", "HEAD")
        except DataError:
            return None
        named = {
            "its patch adds these files, and they will be published": _NEW_FILE.findall(patch),
            "these new files are hidden or ignored, so they are not in its patch": left_out,
        }
        return Edits(patch, [f"{what}: {_listed(names)}" for what, names in named.items() if names])

    def _untracked(self, *options: str) -> list[bytes]:
        generated = (f"--exclude={pattern}" for pattern in _GENERATED)
        return git(*self._git, "ls-files", "-z", "--others", *generated, *options).split(b"\0")[:-1]


def _listed(names: list[bytes]) -> str:
    more = f" and {len(names) - _NAMED_FILES:,} more" if len(names) > _NAMED_FILES else ""
    return ", ".join(quoted(as_text(name)) for name in names[:_NAMED_FILES]) + more
