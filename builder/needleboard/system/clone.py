"""Commit in a clone, and keep it level with the repository that it is pushed to."""

from dataclasses import dataclass, field
from pathlib import Path

from needleboard.formats.problems import DataError, Problem, as_private, refusal

from .git import call_git, user_environment
from .process import as_text

_REMEDY = "check that the key or token may push there, which `needleboard publish --check` does too"


@dataclass
class Clone:
    """A git clone. If it is `private`, git's messages can name held files, so they stay out of logs."""

    folder: Path
    private: bool = False
    remote: str = "origin"
    # The remote's branch. By default it has the name of the one that is checked out.
    branch: str | None = None
    credentials: dict[str, str] = field(default_factory=dict)

    def git(self, *arguments: str) -> str:
        env = user_environment() | self.credentials
        try:
            return as_text(call_git(["-C", self.folder, *arguments], env, self.folder, _REMEDY)).strip()
        except DataError as error:
            if not self.private:
                raise
            plainly = Problem("the held repository", "git failed there", _REMEDY)
            raise DataError(plainly, *as_private(error.problems)) from None

    def has_changes(self, *paths: str) -> bool:
        return bool(self.git("status", "--porcelain", "--untracked-files=all", "--", *paths))

    def commit(self, message: str, *paths: str) -> bool:
        """Commit the changes under the paths, and return whether there were any."""
        if changed := [path for path in paths if self.has_changes(path)]:
            self.git("add", "--all", "--", *changed)
            self.git("commit", "--quiet", "--message", message, "--", *changed)
        return bool(changed)

    def answer(self, *arguments: str) -> str | None:
        """What git prints, or None if it fails."""
        try:
            return self.git(*arguments)
        except DataError:
            return None

    def take_back_commit(self) -> None:
        self.git("reset", "--quiet", "--keep", "HEAD^")

    def compare(self) -> tuple[int, int]:
        """How many commits only this clone has, and how many only the remote."""
        if not self.git("ls-remote", self.remote, self._ref):
            return int(self.git("rev-list", "--count", "HEAD")), 0
        self.git("fetch", "--quiet", self.remote, self._ref)
        ahead, behind = self.git("rev-list", "--count", "--left-right", "HEAD...FETCH_HEAD").split()
        return int(ahead), int(behind)

    def push(self) -> bool:
        """Push, and return False if somebody else pushed first."""
        try:
            self.git("push", "--quiet", self.remote, f"HEAD:{self._ref}")
        except DataError:
            if not self.compare()[1]:
                raise
            return False
        return True

    def push_after_others(self, attributes: Path) -> bool:
        """Put this clone's commits after any that were pushed meanwhile, and tell whether there were some.

        `attributes` says how to merge files, in case the others' commits have no `.gitattributes`.
        """
        has_pulled = False
        while not self.push():
            if (
                self.answer("-c", f"core.attributesFile={attributes}", "rebase", "--autostash", "FETCH_HEAD")
                is None
            ):
                self.answer("rebase", "--abort")
                remedy = f"run `git pull --rebase {self.remote} {self._ref}` there, and resolve the conflict"
                raise refusal(self.folder, "its commits conflict with those that are pushed already", remedy)
            has_pulled = True
        return has_pulled

    @property
    def _ref(self) -> str:
        return f"refs/heads/{self.branch}" if self.branch else self.git("symbolic-ref", "HEAD")
