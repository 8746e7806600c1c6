"""Read what a pull request changes straight from git's objects. Nothing of it is checked out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from needleboard.formats.limits import BUNDLE_BYTES, BUNDLE_FILES, MIB
from needleboard.formats.problems import DataError, Problem, quoted, refusal
from needleboard.store.writing.atomic import write_file
from needleboard.system.git import NEUTRAL, git, running_git, user_environment

_PLAIN_FILES = ("100644", "100755")
_KINDS = {"120000": "symbolic links", "160000": "submodules"}


@dataclass(frozen=True)
class Proposal:
    """A commit that is to be merged into the one checked out at `root`."""

    root: Path
    head: str

    @cached_property
    def changed_paths(self) -> set[str]:
        return self._changed(f"HEAD...{self.head}")

    def changed_on_both_sides(self) -> set[str]:
        """The files whose merged content cannot be told, as the base branch has changed them too."""
        return self.changed_paths & self._changed(f"{self.head}...HEAD") & self._changed(f"HEAD..{self.head}")

    def _changed(self, commits: str) -> set[str]:
        listing = git(self.root, "diff", "--name-only", "--no-renames", "--relative", "-z", commits, "--")
        return set(listing.decode(errors="replace").split("\0")[:-1])

    def _merged(self, folder: str) -> Iterator[tuple[str, str]]:
        """Each file's path and details: the pull request's where it changes the file, or else the base's."""
        for commit, changed in (("HEAD", False), (self.head, True)):
            listing = git(self.root, "--literal-pathspecs", "ls-tree", "-r", "-l", "-z", commit, "--", folder)
            for line in listing.decode(errors="replace").split("\0")[:-1]:
                details, _, path = line.partition("\t")
                if (path in self.changed_paths) == changed:
                    yield path, details

    def deletes(self, bundle: str) -> bool:
        return not any(self._merged(f"submissions/{bundle}"))

    def extract(self, bundle: str, target: Path) -> list[Problem]:
        """Write a bundle as merged under `target`, or say why not. A deleted bundle leaves no folder."""
        folder = f"submissions/{bundle}"
        files, problems, total = {}, [], 0
        for path, details in self._merged(folder):
            mode, _, blob, size = details.split()
            parts = path.split("/")[2:]
            if mode not in _PLAIN_FILES:
                problems.append(
                    Problem(path, f"{_KINDS.get(mode, mode)} are not allowed", "put the file itself there")
                )
            elif not parts or any(part.lower() in ("", ".", "..", ".git") or "\\" in part for part in parts):
                problems.append(Problem(path, "the path leaves the bundle", "keep plain files in its folder"))
            else:
                files[target.joinpath(*parts)] = blob
                total += int(size)
        if total > BUNDLE_BYTES or len(files) > BUNDLE_FILES:
            cause = f"past the limit of {BUNDLE_BYTES // MIB} MiB or {BUNDLE_FILES:,} files"
            problems.append(Problem(folder, cause, "keep logs and other large files elsewhere"))
        if not problems:
            self._write(files)
        return problems

    def _write(self, files: dict[Path, str]) -> None:
        reading = ["-C", str(self.root), "cat-file", "--batch"]
        with running_git(reading, user_environment() | NEUTRAL, self.root, "fetch it again") as ask:
            for path, blob in files.items():
                # Git puts a header line before the content, and a line break after it.
                write_file(path, ask(blob).partition(b"\n")[2][:-1])


def bundle_of(path: str) -> str:
    """The bundle that a path is part of, or "" for none."""
    top, _, inside = path.partition("/")
    # Of the dot files only .gitkeep is let through: .gitattributes would change how entries are checked out.
    is_note = "/" not in inside and (inside == ".gitkeep" or inside.endswith(".md"))
    return inside.partition("/")[0] if top == "submissions" and not is_note else ""


@contextmanager
def proposal(root: Path, head: str, base: str) -> Iterator[Proposal]:
    """Compare a commit with what is checked out or, if that has it already, with a checkout of `base`."""
    commit = _commit(root, head, "fetch it first")
    if not _has(root, "HEAD", commit):
        yield Proposal(root, commit)
        return
    remedy = "name the branch that it is to be merged into with --base, such as origin/main"
    if _has(root, target := _commit(root, base, remedy), commit):
        raise refusal(root, f"the base branch {quoted(base)} has this commit already", remedy)
    top, inner = git(root, "rev-parse", "--show-toplevel", "--show-prefix").decode().split("\n")[:2]
    with TemporaryDirectory() as scratch:
        git(root, "clone", "--quiet", "--shared", "--no-checkout", top, scratch)
        git(Path(scratch), "checkout", "--quiet", "--detach", target)
        yield Proposal(Path(scratch, inner), commit)


def _commit(root: Path, name: str, remedy: str) -> str:
    try:
        return git(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").decode().strip()
    except DataError:
        raise refusal(root, f"{quoted(name)} is no commit of this repository", remedy) from None


def _has(root: Path, branch: str, commit: str) -> bool:
    return not git(root, "rev-list", "--max-count=1", f"{branch}..{commit}", "--")
