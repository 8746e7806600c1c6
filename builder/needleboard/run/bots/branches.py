"""The two commits of each case's pull request. They have no other history."""

import os
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from needleboard.formats.problems import DataError, refusal
from needleboard.formats.prompts import BASE
from needleboard.run.briefs import Brief
from needleboard.run.checkout import check_out
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.system.git import NEUTRAL, call_git, git, user_environment
from needleboard.system.process import as_text

# Where a case's workflow files are put, so that they cannot run while Actions are on.
WORKFLOWS, INERT_WORKFLOWS = ".github/workflows/", ".github/workflows-not-run/"
# A rule of GitHub's or the owner's, a size limit, or an object that git takes for harmful.
_REFUSED = re.compile(
    r"\bGH\d{3}\b|\bdeclined\b|(?:HTTP|error:) 413\b|\bexceeds\b|\bfsck\b|remote: error: object "
)


@dataclass(frozen=True, slots=True)
class Commits:
    base: str
    head: str
    paths: list[str]


class Branches:
    """One local repository with the commits of all cases. A push sends only what its commit holds."""

    def __init__(self, checkouts: Checkouts) -> None:
        self._checkouts = checkouts
        self._folder = folder = checkouts.scratch / "branches"
        folder.mkdir(exist_ok=True)
        git(folder, "init", "--quiet", "--bare", "--template=")

    def make(self, brief: Brief, *, actions: bool) -> Commits:
        """Commit the case's change or, if it has none to review, a change that adds the files in scope."""
        with scratch_folder(self._checkouts.scratch) as scratch:
            check_out(self._checkouts, brief, code := scratch / "code")
            before, after = as_text(git(code, "rev-parse", f"{BASE}^{{tree}}", "HEAD^{tree}")).split()
            objects = self._folder / "objects"
            shutil.copytree(code / ".git/objects", objects, copy_function=os.replace, dirs_exist_ok=True)
        self._git("read-tree", before)
        if not brief.reviews:
            scope = brief.scope or ["."]
            self._git("--literal-pathspecs", "rm", "-rfq", "--cached", "--ignore-unmatch", "--", *scope)
        base = self._commit("Start", None, actions)
        self._git("read-tree", after)
        head = self._commit(brief.title, base, actions)
        if not (paths := self._git("diff-tree", "-r", "-z", "--name-only", base, head).split("\0")[:-1]):
            file = self._checkouts.project.case_file(brief.case)
            raise refusal(file, "its pull request would change nothing", "check its `diff` and `scope`")
        return Commits(base, head, [path.replace(INERT_WORKFLOWS, WORKFLOWS) for path in paths])

    def again(self, commits: Commits, title: str, retries: int) -> Commits:
        """The same change as another commit, since a bot's checks stay with the commit that it has seen."""
        message = ("-m", title, "-m", f"Try {retries + 1}")
        head = self._git("commit-tree", *message, "-p", commits.base, f"{commits.head}^{{tree}}")
        return replace(commits, head=head)

    def push(self, branches: dict[str, str], address: str, credentials: dict[str, str]) -> str | None:
        """Push the branches, and return the reason if the server will never take this code.

        Any other failure raises, since repeating the command may get past it.
        """
        env = user_environment() | NEUTRAL | credentials | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        # The first branch that arrives becomes the default.
        for branch, commit in branches.items():
            arguments = ("push", "--quiet", "--", address, f"+{commit}:refs/heads/{branch}")
            try:
                call_git(
                    ["-C", self._folder, *arguments], env, Path("git push"), "repeat the command to go on"
                )
            except DataError as error:
                if not _REFUSED.search(cause := error.problems[0].cause):
                    raise
                return cause
        return None

    def _commit(self, message: str, parent: str | None, actions: bool) -> str:
        """Commit the index. With Actions on, its workflow files are moved first."""
        listing = ("ls-files", "-z", "--stage", "--", f":(icase){WORKFLOWS}")
        if actions and (workflows := git(self._folder, *listing)):
            self._git("rm", "-rfq", "--cached", "--", listing[-1])
            moved = re.sub(rb"(?i)\t\.github/workflows/", f"\t{INERT_WORKFLOWS}".encode(), workflows)
            git(self._folder, "update-index", "-z", "--index-info", stdin=moved)
        parents = ("-p", parent) if parent else ()
        return self._git("commit-tree", "-m", message, *parents, self._git("write-tree"))

    def _git(self, *arguments: str) -> str:
        return as_text(git(self._folder, *arguments)).rstrip("\n")
