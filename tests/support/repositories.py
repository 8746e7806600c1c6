"""Real git repositories."""

import re
import subprocess
from pathlib import Path

from needleboard.system.git import NEUTRAL, user_environment

# Otherwise each commit would take two more gits: one to look for work to do, and one to tell its whole hash.
GIT = "git", "-c", "maintenance.auto=false", "-c", "core.abbrev=no"


def git(folder, *arguments):
    command = [*GIT, "-C", folder, *arguments]
    done = subprocess.run(
        command, env=user_environment() | NEUTRAL, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, message="A change"):
    """Commit everything, making the folder a repository if it is none yet."""
    if not Path(folder, ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    return hash_in(git(folder, "commit", "--message", message))


def hash_in(summary):
    """From what `git commit` prints."""
    return re.search(r" ([0-9a-f]{40,})\]", summary)[1]


def every_object(folder):
    """The content of every object in a repository, whatever commit it is from."""
    command = ["git", "-C", folder, "cat-file", "--batch", "--batch-all-objects"]
    return subprocess.run(command, capture_output=True, check=True).stdout
