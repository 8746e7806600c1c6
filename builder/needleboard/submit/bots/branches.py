"""The two commits of each case's pull request. They have no other history."""

import re
from dataclasses import dataclass
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.problems import DataError, refusal
from needleboard.store.checkouts import Checkouts, scratch_folder
from needleboard.submit.run.briefs import Brief
from needleboard.system.git import NEUTRAL, call_git, git, user_environment
from needleboard.system.patches import apply_patch, parse_diff
from needleboard.system.process import Finished, as_text, execute

BASE, HEAD = "main", "change"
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
    """One repository for all cases. A push sends only what the two commits hold."""

    def __init__(self, checkouts: Checkouts) -> None:
        self._checkouts = checkouts
        self._folder = folder = checkouts.scratch / "branches"
        folder.mkdir(exist_ok=True)
        git(folder, "init", "--quiet", "--bare", "--template=")
        (folder / "info").mkdir(exist_ok=True)
        (folder / "info/attributes").write_text("* -text -eol -filter -ident -working-tree-encoding\n")

    def make(self, brief: Brief) -> Commits:
        """The case's diff or, where tools get none, a change that adds the files in its scope."""
        before, after = self._trees(brief)
        if before == after:
            file = self._checkouts.project.case_file(brief.case)
            raise refusal(file, "its pull request would change nothing", "check its `diff` and `scope`")
        base = self._git("commit-tree", "-m", "Start", before)
        head = self._git("commit-tree", "-m", "Change", "-p", base, after)
        return Commits(
            base, head, self._git("diff-tree", "-r", "-z", "--name-only", base, head).split("\0")[:-1]
        )

    def push(self, commits: Commits, address: str, credentials: dict[str, str]) -> str | None:
        """Returns why, if the server will never take this code. Any other failure may pass, so it raises."""
        env = user_environment() | NEUTRAL | credentials | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        # The first branch that arrives becomes the default.
        for commit, branch in ((commits.base, BASE), (commits.head, HEAD)):
            arguments = ("push", "--quiet", "--", address, f"{commit}:refs/heads/{branch}")
            try:
                call_git(
                    ["-C", self._folder, *arguments], env, Path("git push"), "repeat the command to go on"
                )
            except DataError as error:
                if not _REFUSED.search(cause := error.problems[0].cause):
                    raise
                return cause
        return None

    def _trees(self, brief: Brief) -> tuple[str, str]:
        project = self._checkouts.project
        with scratch_folder(self._checkouts.scratch) as scratch:
            if brief.diff and self._checkouts.problem(brief.case):
                _write_hunks(as_text(brief.diff.read_bytes()), scratch / "before", scratch / "after")
                return self._tree_of(scratch / "before"), self._tree_of(scratch / "after")
            self._checkouts.export(brief.case, scratch / "code")
            code = self._tree_of(scratch / "code")
            if not brief.diff:
                self._git(
                    "--literal-pathspecs",
                    "rm",
                    "-rfq",
                    "--cached",
                    "--ignore-unmatch",
                    "--",
                    *brief.scope or ["."],
                )
                return self._git("write-tree"), code
            if self._apply(brief.diff, scratch, "--reverse"):
                return self._git("write-tree"), code
            if self._apply(brief.diff, scratch):
                return code, self._git("write-tree")
        cause = "its `diff` does not fit its code, so no pull request can be made of it"
        raise refusal(project.case_file(brief.case), cause, "give the code as it is just after the change")

    def _tree_of(self, files: Path) -> str:
        """Leaves the files in the index."""
        files.mkdir(exist_ok=True)
        self._git("read-tree", "--empty")
        self._git(f"--work-tree={files}", "add", "--all", "--force")
        return self._git("write-tree")

    def _apply(self, diff: Path, scratch: Path, *options: str) -> bool:
        file, env = scratch / "change.diff", user_environment() | NEUTRAL

        def run(arguments: list[str]) -> Finished:
            command = [*arguments, "--cached", *options, str(file)]
            return execute(command, cwd=self._folder, env=env, seconds=120, output_bytes=limits.MIB)

        return apply_patch(diff.read_bytes(), file, run)

    def _git(self, *arguments: str) -> str:
        return as_text(git(self._folder, *arguments)).rstrip("\n")


def _write_hunks(diff: str, before: Path, after: Path) -> None:
    """The lines that a diff shows, at their own numbers, with blank lines for the others."""
    for file in parse_diff(diff):
        for folder, name, side in ((before, file.source_file, "source"), (after, file.target_file, "target")):
            lines = {getattr(line, f"{side}_line_no"): line.value for hunk in file for line in hunk}
            lines.pop(None, None)
            path = folder / (name[2:] if name.startswith(("a/", "b/")) else name)
            if lines and path.resolve().is_relative_to(folder):
                path.parent.mkdir(parents=True, exist_ok=True)
                text = "".join(lines.get(number, "\n") for number in range(1, max(lines) + 1))
                path.write_text(text, "utf-8")
