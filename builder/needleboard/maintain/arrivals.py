"""Record the entries that have been merged. Only here do git, GitHub and the clock have a say in a rank."""

import datetime
import os
from collections.abc import Iterator
from math import inf
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from needleboard.formats.arrivals import Arrivals
from needleboard.formats.problems import Problem
from needleboard.public.log import say
from needleboard.store.entries.arrivals import arrival_order, has_arrived, unrecorded_arrivals
from needleboard.store.entries.bundles import read_stored_bundles, set_aside_unusable, stored_folders
from needleboard.store.held.held_rows import open_bundles
from needleboard.store.loading import load_project
from needleboard.store.project import Project
from needleboard.store.writing.saving import yaml_text
from needleboard.store.writing.transaction import Transaction
from needleboard.system.git import git_if_any


class Commit(NamedTuple):
    """A commit on this branch's first-parent line, numbered from the oldest."""

    number: float
    # None if it has no parent, since the first commit of a shallow clone seems to add every file.
    sha: str | None


UNCOMMITTED = Commit(inf, None)


class FileChange(NamedTuple):
    commit: Commit
    path: PurePosixPath
    is_added: bool

    @property
    def entry(self) -> str:
        """For a file under `submissions/`, the id of its entry."""
        return self.path.parts[1]

    @property
    def adds_entry(self) -> bool:
        return self.is_added and self.path.match("submissions/*/submission.y*")


class Commits(NamedTuple):
    # The commit that added each entry.
    added: dict[str, Commit]
    # For every stored entry, in the order of arrival, the commit that brought the results that it has now.
    results: dict[str, Commit]


def load_with_arrivals(
    change: Transaction, root: Path, held: Path | None, *, decrypt: bool = True, verdicts: bool = True
) -> Project:
    """As `load_project`, with new entries and results added to arrivals.yaml before any is admitted."""
    project = load_project(root, held, bundles=False, verdicts=verdicts)
    problems, commits = read_in_order(project)
    before = [arrival.model_copy() for arrival in project.arrivals]
    add_arrivals(project, commits)
    if project.arrivals != before:
        save_arrivals(change, project)
    set_aside_unusable(project, problems)
    if project.held_folder and decrypt:
        open_bundles(project)
    return project


def read_in_order(project: Project) -> tuple[list[Problem], Commits]:
    """Read the bundles, and find the order in which they came. A bundle with errors has arrived too."""
    history = list(file_changes(project.root, "submissions"))
    added = {changed.entry: changed.commit for changed in history if changed.adds_entry}
    latest = {changed.entry: changed.commit for changed in history}
    results = added | {name: commit for name, commit in latest.items() if has_arrived(project, name)}
    folders = stored_folders(project)
    known = arrival_order(project, [folder.name for folder in folders])
    folders.sort(key=lambda folder: (known[folder.name], results.get(folder.name, UNCOMMITTED).number))
    in_order = {folder.name: results.get(folder.name, UNCOMMITTED) for folder in folders}
    return read_stored_bundles(project, folders), Commits(added, in_order)


def add_arrivals(project: Project, commits: Commits) -> None:
    # An entry that was recorded on a laptop gets its account from the next workflow.
    for name, first in {arrival.submission: arrival for arrival in reversed(project.arrivals)}.items():
        if not first.account and project.record(name).run_by == "vendor":
            first.account = _author(commits.added.get(name, UNCOMMITTED))
    bundles = [project.bundles[name] for name in commits.results if name in project.bundles]
    for arrival in unrecorded_arrivals(project, bundles, datetime.date.today()):
        arrival.account = _author(commits.results[arrival.submission])
        project.arrivals.append(arrival)


def save_arrivals(change: Transaction, project: Project) -> None:
    change.write(project.arrivals_file, yaml_text(Arrivals(arrivals=project.arrivals)))


def file_changes(root: Path, *folders: str, since: str | None = None) -> Iterator[FileChange]:
    """Each change to a file in these folders, oldest first. Outside a git repository there is none."""
    log = ["log", "--first-parent", "--reverse", "--no-renames", "--name-status", "--format=%x00%H %P"]
    log += [f"--since={since}"] if since else []
    listing = git_if_any(root, *log, "--relative", "--", *folders)
    for number, text in enumerate(listing.split("\0")[1:]):
        heading, *lines = filter(None, text.split("\n"))
        sha, *parents = heading.split()
        for status, _, path in (line.partition("\t") for line in lines):
            # Git quotes a path with unusual characters.
            file = PurePosixPath(path.strip('"'))
            yield FileChange(Commit(number, sha if parents else None), file, status == "A")


def _author(commit: Commit) -> str | None:
    """The account whose pull request brought a commit. Only a workflow names the repository to ask."""
    owner, _, name = os.environ.get("GITHUB_REPOSITORY", "").partition("/")
    if not (commit.sha and name and os.environ.get("GITHUB_TOKEN")):
        return None
    from needleboard.system.github import GitHub

    github = GitHub(say)
    with github.connected():
        pull = github.merged_pull_request(owner, name, commit.sha)
    return str(pull["user"]["login"]) if pull and pull["user"] else None
