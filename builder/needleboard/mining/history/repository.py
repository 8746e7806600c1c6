"""A repository's objects, read so that nobody's git settings can change an answer."""

import datetime
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from needleboard.formats.problems import DataError, quoted, refusal
from needleboard.system.git import call_git, running_git

_LOG = "--format=%H%x00%P%x00%ct%x00%s%x00%b"
_LAST_SECOND = 253_402_300_799
_DIFF = ("diff-tree", "--stdin", "--no-commit-id", "-r", "--find-renames")
_FULL_CLONE = "mine a full clone, made without --filter"


@dataclass(frozen=True, slots=True)
class Commit:
    sha: str
    parents: tuple[str, ...]
    date: datetime.date
    subject: str
    body: str


class Repository:
    """Reads through an empty repository that shares the objects. Only names are looked up in the user's."""

    def __init__(self, path: Path, cleanup: ExitStack) -> None:
        self.path = path
        self._scratch = scratch = Path(cleanup.enter_context(TemporaryDirectory(prefix="needleboard-")))
        if not path.is_dir():
            raise refusal(path, "there is no such folder", "give the path of a local git clone")
        objects, shallow = self._git_file("objects"), self._git_file("shallow")
        bare = self._ask("rev-parse", "--is-bare-repository") == "true"
        self.top = Path(self._ask("rev-parse", "--absolute-git-dir" if bare else "--show-toplevel"))
        self.is_shallow = shallow.exists()
        self._env = {
            **_without_git_variables(),
            **dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), str(scratch)),
            **dict.fromkeys(("GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM", "GIT_LITERAL_PATHSPECS"), "1"),
            "GIT_DIR": str(scratch),
        }
        hashes = self._ask("rev-parse", "--show-object-format")
        self.git("init", "--quiet", "--bare", "--template=", f"--object-format={hashes}")
        self._env["GIT_OBJECT_DIRECTORY"] = str(objects)
        if self.is_shallow:
            shutil.copyfile(shallow, scratch / "shallow")

        def start(*arguments: str) -> Callable[[str], bytes]:
            return cleanup.enter_context(
                running_git(["-C", scratch, *arguments], self._env, path, _FULL_CLONE)
            )

        # Starting git takes longer than most of these answers.
        self._object = start("cat-file", "--batch")
        self._listing = start(*_DIFF, "-z", "--raw", "--numstat")
        self._patch = start(*_DIFF, "--patch", "--abbrev=12")

    def git(self, *arguments: str, given: str = "") -> bytes:
        return call_git(["-C", self._scratch, *arguments], self._env, self.path, _FULL_CLONE, given.encode())

    def resolve(self, name: str) -> str:
        try:
            return self._ask("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        except DataError:
            remedy = "name a commit, branch or tag that `git log` shows there"
            raise refusal(self.path, f"{quoted(name)} is not a commit", remedy) from None

    def log(self, *tips: str) -> dict[str, Commit]:
        """Every commit that the tips reach, newest first and never before one of its children."""
        fields = self.git("log", "-z", "--date-order", _LOG, *tips).decode(errors="replace").split("\0")
        return {
            sha: Commit(sha, tuple(parents.split()), _day(seconds), subject, body)
            for sha, parents, seconds, subject, body in zip(*[iter(fields)] * 5, strict=False)
        }

    def between(self, old: str, new: str) -> list[str]:
        """The commits that `new` reaches and `old` does not."""
        return self.git("rev-list", f"{old}..{new}").decode().split()

    def read(self, commit: str, path: str) -> bytes:
        return self.git("cat-file", "blob", f"{commit}:{path}")

    def blob(self, name: str) -> bytes:
        """A file's content, by its object name."""
        header, _, content = self._object(name).partition(b"\n")
        if header.endswith(b" missing"):
            raise refusal(self.path, f"git lacks the content of a file (object {name})", _FULL_CLONE)
        return content[:-1]

    def listing(self, commit: Commit) -> bytes:
        """What it changed since its first parent, as `-z --raw --numstat` gives it."""
        return self._listing(f"{commit.sha} {commit.parents[0]}")

    def patch(self, commit: Commit) -> bytes:
        """Its unified diff against its first parent."""
        return self._patch(f"{commit.sha} {commit.parents[0]}")

    def modes(self, commit: str) -> dict[str, str]:
        """The mode of every file in a commit, by path."""
        return {path: mode for path, mode, _ in self.entries(commit)}

    def entries(self, commit: str) -> Iterator[tuple[str, str, str]]:
        """The path, mode and object name of every file in a commit."""
        for entry in self.git("ls-tree", "-r", "-z", commit).split(b"\0")[:-1]:
            facts, path = entry.split(b"\t", 1)
            mode, _, blob = facts.decode().split()
            yield os.fsdecode(path), mode, blob

    def existing(self, names: Iterable[str]) -> set[str]:
        """The full hashes of those names that are commits here, on any branch."""
        asked = "".join(f"{name}\n" for name in names if re.fullmatch(r"[0-9a-fA-F]{7,64}", name))
        answers = self.git("cat-file", "--batch-check", given=asked).decode()
        return set(re.findall(r"(?m)^(\w+) commit ", answers))

    def reached_by(self, commits: Iterable[str]) -> set[str]:
        """These commits and all their ancestors."""
        given = "".join(f"{commit}\n" for commit in commits)
        return set(self.git("rev-list", "--stdin", given=given).decode().split()) if given else set()

    def ignored_by_blame(self, tip: str) -> str:
        """A file of the commits that the project itself lists as reformatting."""
        name = ".git-blame-ignore-revs"
        listed = self.read(tip, name) if self.git("ls-tree", tip, "--", name)[:3] == b"100" else b""
        path = self._scratch / "ignored-by-blame"
        path.write_bytes(b"\n".join(re.findall(rb"(?m)^[0-9a-f]{%d}\b" % len(tip), listed)))
        return str(path)

    def _git_file(self, name: str) -> Path:
        return (self.path / self._ask("rev-parse", "--git-path", name)).resolve()

    def _ask(self, *arguments: str) -> str:
        remedy = "give the path of a local git clone"
        answer = call_git(["-C", self.path, *arguments], _without_git_variables(), self.path, remedy)
        return os.fsdecode(answer)[:-1]


@contextmanager
def open_repository(path: Path) -> Iterator[Repository]:
    with ExitStack() as cleanup:
        yield Repository(path, cleanup)


def _day(seconds: str) -> datetime.date:
    return datetime.datetime.fromtimestamp(min(int(seconds or 0), _LAST_SECOND), datetime.UTC).date()


def _without_git_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
