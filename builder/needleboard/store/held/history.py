"""Find readable results on held cases in git's history and index, where deleting a file does not reach."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from needleboard.formats.encrypted import ENCRYPTED, MANIFEST
from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import Problem
from needleboard.store.project import Project
from needleboard.system.git import git, git_if_any

_WITHOUT_ROWS = (".diff", ".patch", "/submission.yaml", "/submission.yml")
_SUFFIX = re.compile(r"[.~]|--|$")
# As a row's `case`, as a key, or as a table's first cell.
_CASE_IDS = [
    re.compile(pattern)
    for pattern in (
        r'"(?:case|case_id|instance_id|task_id)"\s*:\s*"([^"]*)"',
        r'"([^"\n]*)"\s*:\s*[\[{]',
        r'(?m)^"?([\w.-]+)"?[,;\t]',
    )
]
_CHANGED_FILE = re.compile(r"(?:100644|100755) (?:[0-9a-f]{40,} )+([0-9a-f]{40,}) [A-Z]+\0([^\0]*)")


def committed_held_files(project: Project, commits: str, within: str = ".") -> Iterator[tuple[str, str]]:
    """The commit and path of each file that these commits wrote, and that tells of a held case."""
    held = project.held_cases()
    written: dict[str, tuple[str, str]] = {}
    # With -c, a merge lists what is in none of its parents.
    log = ["log", "--raw", "-c", "--root", "-z", "--no-abbrev", "--no-renames", "--relative"]
    listing = git_if_any(project.root, *log, "--format=%x01%h", "--full-history", commits, "--", within)
    for commit in listing.split("\x01")[1:] if held else ():
        for blob, path in _CHANGED_FILE.findall(commit):
            if blob.strip("0"):
                written[f"{blob} {path}"] = commit[:10], path
    tells = HeldNames(project).in_git
    for key, (commit, path) in written.items():
        if tells(path, key.split()[0]):
            yield commit, path


def staged_secrets(project: Project, within: str, is_secret: Callable[[str, str], bool]) -> list[Problem]:
    """An error for each secret file in git's index, which is committed even if the file has changed or gone.

    `is_secret` takes a path and a blob's id.
    """
    listed = git_if_any(project.root, "ls-files", "--stage", "-z", "--", within)
    remedy = f"unstage it with `git reset -- {within}`, and run this command before you add files"
    return [
        Problem(project.root / path, "it is staged in git, so the next commit would publish it", remedy)
        for details, _, path in (line.partition("\t") for line in listed.split("\0")[:-1])
        if details.startswith("100") and is_secret(path, details.split()[1])
    ]


class HeldNames:
    """Tells whether a file is about a held case."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._known = {name.casefold() for name in project.cases}
        self._held = {name.casefold() for name in project.held_cases()}

    def in_path(self, path: str) -> bool:
        for part in re.split(r"[/+]", path.casefold()):
            stems = [part[: found.start()] for found in _SUFFIX.finditer(part)]
            # An id can hold a dot, so the longest stem that is a case's id decides.
            if next((stem for stem in reversed(stems) if stem in self._known), None) in self._held:
                return True
        return False

    def in_words(self, content: bytes) -> bool:
        words = re.findall(r"[\w.-]+", _folded(content))
        return any(self.in_path(word) for word in set(words))

    def in_git(self, path: str, blob: str) -> bool:
        """Whether a file in git is about a held case: by its path, or by rows in a file of any name."""
        if PurePosixPath(path).name in (ENCRYPTED, MANIFEST):
            return False
        if self.in_path(path):
            return True
        if path.lower().endswith(_WITHOUT_ROWS):
            return False
        text = _folded(git(self._root, "cat-file", "blob", blob))
        return any(value.strip() in self._held for pattern in _CASE_IDS for value in pattern.findall(text))


def _folded(content: bytes) -> str:
    return content[:DATA_FILE_BYTES].decode("utf-8-sig", "replace").casefold()
