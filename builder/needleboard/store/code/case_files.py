"""Single files of cases' code, read without checking all of it out."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from needleboard.formats.keys import key_of
from needleboard.formats.problems import DataError
from needleboard.store.project import Project
from needleboard.store.writing.transaction import WORK_FOLDER, work_folder
from needleboard.system.git import git

from .checkouts import Checkouts, scratch_folder
from .sources import read_sources, source_files

# How git's modes of regular files begin: 100644 and 100755.
_REGULAR_FILE = b"100"


class CaseFiles:
    """The files of one version of a repository. A case without code has none."""

    def __init__(self, paths: list[str], read: Callable[[str], bytes], history: frozenset[str]) -> None:
        self.read = cache(read)
        # The commit and its ancestors, where they are known.
        self.history = history
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[path.rpartition("/")[2]].append(path)

    def has(self, path: str) -> bool:
        return path in self._by_name.get(path.rpartition("/")[2], ())

    def places_of(self, path: str) -> list[str]:
        """The path if it exists or, since the file may have been moved, the others with its name."""
        return [path] if self.has(path) else self._by_name.get(path.rpartition("/")[2], [])


def files_at(source: Path) -> CaseFiles:
    """The files of a folder or an archive."""
    paths = source_files(source) if source.exists() else []
    return CaseFiles(paths, lambda path: dict(read_sources(source, [path]))[path], frozenset())


def note_local_clone(root: Path, address: str, folder: Path) -> None:
    """Record that this folder is a clone of the address, so that this machine need not fetch from it."""
    (work_folder(root) / _clone_record_name(address)).write_bytes(os.fsencode(folder.resolve()))


@contextmanager
def open_case_files(project: Project) -> Iterator[Callable[[str], CaseFiles]]:
    """Yield a function from a case's name to its files. It raises DataError if the commit cannot be had."""
    with scratch_folder() as scratch:
        checkouts = Checkouts(project, scratch)

        of_source = cache(files_at)

        @cache
        def of_commit(clone: str, commit: str) -> CaseFiles:
            with suppress(OSError, DataError):
                local = (project.root / WORK_FOLDER / _clone_record_name(clone)).read_bytes()
                return _commit_files(Path(os.fsdecode(local)), commit)
            return _commit_files(checkouts.repository(clone, commit), commit)

        def files_of(name: str) -> CaseFiles:
            case = project.cases[name]
            if source := project.source(name):
                return of_source(source)
            if case.clone and case.commit:
                return of_commit(case.clone, case.commit)
            return CaseFiles([], lambda _: b"", frozenset())

        yield files_of


def _clone_record_name(address: str) -> str:
    return f"clone-{key_of(address)[-16:]}"


def _commit_files(repository: Path, commit: str) -> CaseFiles:
    entries = git(repository, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit).split(b"\0")
    blobs = {
        os.fsdecode(path): facts.split()[2].decode()
        for facts, _, path in (entry.partition(b"\t") for entry in entries)
        if facts.startswith(_REGULAR_FILE)
    }
    history = git(repository, "rev-list", "--end-of-options", commit, "--").decode().split()
    return CaseFiles(
        list(blobs), lambda path: git(repository, "cat-file", "blob", blobs[path]), frozenset(history)
    )
