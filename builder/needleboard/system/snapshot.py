"""The commit from which a tool's patch is taken."""

import shutil
from pathlib import Path

from needleboard.formats.problems import DataError

from .git import git

_GENERATED = ("__pycache__/", "*.pyc", ".*_cache/", ".hypothesis/", ".coverage", ".venv/", "node_modules/")


class Snapshot:
    """Makes a checkout a repository of one commit, and tells what has changed in it since."""

    def __init__(self, checkout: Path, private: Path) -> None:
        git(checkout, "init", "--quiet", "--template=", "--initial-branch=main")
        info = checkout / ".git/info"
        info.mkdir(exist_ok=True)
        (info / "attributes").write_text("* -text -eol -filter -ident -working-tree-encoding !diff\n")
        (info / "exclude").write_text("\n".join(_GENERATED) + "\n")
        git(checkout, "add", "--all", "--force")
        git(checkout, "-c", "maintenance.auto=false", "commit", "--quiet", "--allow-empty", "-m", "Snapshot")
        # The tool may commit to its repository, or delete it.
        shutil.copytree(checkout / ".git", private)
        self._git = (checkout, f"--git-dir={private}", f"--work-tree={checkout}")

    def patch(self) -> bytes | None:
        """None if the checkout is beyond reading, as when the tool has deleted it."""
        try:
            git(*self._git, "add", "--all")
            return git(*self._git, "diff", "--cached", "--binary", "--no-renames", "--no-ext-diff", "HEAD")
        except DataError:
            return None
