"""Fresh copies of a case's code, with no history and no truth."""

import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from needleboard.formats.keys import key_of
from needleboard.formats.problems import DataError, Problem, quoted
from needleboard.store.project import Project, named_held_folder
from needleboard.system.git import git
from needleboard.system.process import if_abandoned

from .sources import HISTORY, read_sources

# Removal is tried three times, since programs that are being stopped may still write in the folder.
_REMOVE = 'for try in 1 2 3; do chmod -R u+rwX "$1"; rm -rf "$1" && exit; sleep 1; done'
# Git takes this depth for no limit, also in a repository that is already shallow.
_WHOLE_HISTORY = "--depth=2147483647"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A temporary folder.

    It can hold held tests, so without a `parent` it is removed even if we are killed.
    """
    folder = Path(tempfile.mkdtemp(prefix="needleboard-", dir=parent)).resolve()
    # A tool may leave read-only folders behind, and a patch may nest deeper than Python goes.
    by_force = ["/bin/sh", "-c", _REMOVE, "sh", str(folder)]
    with ExitStack() as stack:
        if not parent and os.name == "posix":
            stack.callback(stack.enter_context(if_abandoned(by_force)))
        try:
            yield folder
        finally:
            with suppress(RecursionError):
                shutil.rmtree(folder, ignore_errors=True)
            if folder.exists():
                subprocess.run(by_force, capture_output=True, check=False)


class Checkouts:
    """Writes out cases' code, fetching each remote commit once into `scratch`."""

    def __init__(self, project: Project, scratch: Path) -> None:
        self.project = project
        self.scratch = scratch
        self._fetching = threading.Lock()

    def problem(self, name: str) -> Problem | None:
        """Why a case's code cannot be handed out."""
        case = self.project.cases[name]
        if case.private_code and not self.project.held_folder:
            remedy = "ask them to run your tool; if you are one, name the held folder with --held"
            return self._problem(
                name, "its code is private, so only the maintainers can run tools on it", remedy
            )
        if source := self.project.source(name):
            secrets = (self.project.folder / "truth", named_held_folder(self.project, None))
            if any(folder and folder.resolve().is_relative_to(source.resolve()) for folder in secrets):
                return self._problem(
                    name, "its `source` holds the truth", "give the code a folder of its own"
                )
        elif not (case.clone and case.commit):
            return self._problem(name, "the case has no code", "give it `source`, or `clone` and `commit`")
        return None

    def export(self, name: str, target: Path) -> None:
        case = self.project.cases[name]
        target.mkdir()
        if source := self.project.source(name):
            _copy_source(source, target)
        elif case.clone and case.commit:
            with self._errors_name_the_case(name):
                self._export_commit(case.clone, case.commit, target)

    def change(self, name: str) -> bytes:
        """What the commit of a case with a `clone` changed, against its first parent."""
        case = self.project.cases[name]
        assert case.clone and case.commit
        diff = ("--patch", "--binary", "--diff-merges=first-parent", "--no-ext-diff", "--no-textconv")
        with self._errors_name_the_case(name):
            repository = self.repository(case.clone, case.commit)
            return git(repository, "log", "-1", "--format=", *diff, "--end-of-options", case.commit)

    def repository(self, clone: str, commit: str) -> Path:
        """A git folder that has the commit."""
        repository = self.project.root / Path(clone).expanduser()
        return repository if repository.is_dir() else self._fetch(clone, commit.removesuffix("^"))

    @contextmanager
    def _errors_name_the_case(self, name: str) -> Iterator[None]:
        case = self.project.cases[name]
        try:
            yield
        except DataError as error:
            cause = f"cannot take {quoted(case.commit)} from {quoted(case.clone)}: {error.problems[0].cause}"
            raise DataError(self._problem(name, cause, "check `clone` and `commit`")) from None

    def _export_commit(self, clone: str, commit: str, target: Path) -> None:
        repository = self.repository(clone, commit)
        with scratch_folder(self.scratch) as scratch:
            # Not `git archive`, which leaves out what a project marks `export-ignore`: often its tests.
            env = {"GIT_INDEX_FILE": str(scratch / "index")}
            exact = (f"--work-tree={target}", "-c", "core.autocrlf=false", "-c", "core.sparseCheckout=false")
            git(repository, *exact, "read-tree", "--end-of-options", f"{commit}^{{tree}}", env=env)
            git(repository, *exact, "checkout-index", "--all", env=env)
        # A benchmark may live in the repository that it is about.
        if self.project.root.resolve().is_relative_to(repository.resolve()):
            nested = target / self.project.root.resolve().relative_to(repository.resolve())
            if (nested / "benchmark/benchmark.yaml").exists():
                for folder in ("benchmark", "submissions"):
                    shutil.rmtree(nested / folder, ignore_errors=True)

    def _fetch(self, address: str, commit: str) -> Path:
        mirror = self.scratch / key_of(f"{address} {commit}").replace(":", "-")
        with self._fetching:
            if not mirror.exists():
                git(self.scratch, "init", "--quiet", "--bare", mirror)
                env = {"GIT_TERMINAL_PROMPT": "0"}
                try:
                    git(mirror, "fetch", "--quiet", "--depth=2", "--", address, commit, env=env)
                    git(mirror, "cat-file", "-e", "--end-of-options", commit)
                except DataError:
                    # Only a full hash can be fetched alone.
                    everything = (_WHOLE_HISTORY, "--", address, "+refs/*:refs/*")
                    git(mirror, "fetch", "--quiet", *everything, env=env)
        return mirror

    def _problem(self, name: str, cause: str, remedy: str) -> Problem:
        return Problem(self.project.case_file(name), cause, remedy)


def _copy_source(source: Path, target: Path) -> None:
    for name, content in read_sources(source):
        if HISTORY.isdisjoint(name.lower().split("/")):
            path = target / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            if os.access(source / name, os.X_OK) if source.is_dir() else content.startswith(b"#!"):
                path.chmod(0o755)
