"""Find readable results on held cases in git's history, where deleting a file does not reach."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from needleboard.formats.encrypted import ENCRYPTED, MANIFEST
from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import DataError
from needleboard.system.git import git

from .project import Project

_DATA = (".jsonl", ".ndjson", ".json", ".sarif", ".csv", ".tsv")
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
    held = {name.casefold() for name in project.held_cases()}
    written: dict[str, tuple[str, str]] = {}
    with suppress(DataError):
        # With -c, a merge lists what is in none of its parents.
        log = (
            "log",
            "--raw",
            "-c",
            "--root",
            "-z",
            "--no-abbrev",
            "--no-renames",
            "--relative",
            "--format=%x01%h",
        )
        listing = git(project.root, *log, "--full-history", commits, "--", within).decode(errors="replace")
        for commit in listing.split("\x01")[1:] if held else ():
            for blob, path in _CHANGED_FILE.findall(commit):
                if blob.strip("0") and PurePosixPath(path).name not in (ENCRYPTED, MANIFEST):
                    written[f"{blob} {path}"] = commit[:10], path
    for key, (commit, path) in written.items():
        named = not held.isdisjoint(re.split(r"[/+]|\.(?=\w+$)", path.casefold()))
        if named or (path.lower().endswith(_DATA) and _names_a_case(project, key.split()[0], held)):
            yield commit, path


def _names_a_case(project: Project, blob: str, held: set[str]) -> bool:
    text = (
        git(project.root, "cat-file", "blob", blob)[:DATA_FILE_BYTES]
        .decode("utf-8-sig", "replace")
        .casefold()
    )
    return any(value.strip() in held for pattern in _CASE_IDS for value in pattern.findall(text))
