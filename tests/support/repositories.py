"""Real git repositories."""

import subprocess
from pathlib import Path

from needleboard.system.git import NEUTRAL, user_environment

# Each commit would start another git, to look for work to do.
GIT = "git", "-c", "maintenance.auto=false"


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
    git(folder, "commit", "--quiet", "--message", message)
    return git(folder, "rev-parse", "HEAD")


def every_object(folder):
    """The content of every object in a repository, whatever commit it is from."""
    command = ["git", "-C", folder, "cat-file", "--batch", "--batch-all-objects"]
    return subprocess.run(command, capture_output=True, check=True).stdout
