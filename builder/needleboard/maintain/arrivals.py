"""Record the entries that have been merged. Only here do git, GitHub and the clock have a say in a rank."""

import datetime
import os
from collections.abc import Iterator
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import NamedTuple

from needleboard.formats.arrivals import Arrival, Arrivals
from needleboard.formats.problems import DataError
from needleboard.public.log import say
from needleboard.store.cases import load_valid_cases
from needleboard.store.entries.arrivals import arrival_order, has_arrived, unrecorded_arrivals
from needleboard.store.entries.bundles import load_bundles, stored_folders
from needleboard.store.project import Project
from needleboard.store.writing.saving import yaml_text
from needleboard.store.writing.transaction import Transaction
from needleboard.system.git import git


class Commit(NamedTuple):
    """One on this branch's own line, numbered from the oldest."""

    number: float
    # None without a parent: the first commit of a shallow clone seems to add every file.
    sha: str | None


UNCOMMITTED = Commit(inf, None)


def record_arrivals(change: Transaction, root: Path) -> list[Arrival]:
    """Add the entries and results that are new to benchmark/arrivals.yaml. Returns all of its arrivals."""
    project, added, changed = load_valid_cases(root), {}, {}
    for commit, status, path in changes(root, "submissions"):
        name, _, file = path.removeprefix("submissions/").partition("/")
        changed[name] = commit
        if status == "A" and file.startswith("submission.y"):
            added[name] = commit
    merges = added | {name: commit for name, commit in changed.items() if has_arrived(project, name)}
    folders = {folder.name: folder for folder in stored_folders(project)}
    known = arrival_order(project, folders)
    order = sorted(folders, key=lambda name: (known[name], merges.get(name, UNCOMMITTED).number))
    # An entry with errors has arrived too, if its board is known.
    load_bundles(project, [], [folders[name] for name in order])
    bundles = [project.bundles[name] for name in order if name in project.bundles]
    before = [arrival.model_copy() for arrival in project.arrivals]
    # An entry that was recorded on a laptop gets its account from the next workflow.
    for name, first in {arrival.submission: arrival for arrival in reversed(project.arrivals)}.items():
        if not first.account and project.record(name).run_by == "vendor":
            first.account = _author(added.get(name, UNCOMMITTED))
    for arrival in unrecorded_arrivals(project, bundles, datetime.date.today()):
        arrival.account = _author(merges.get(arrival.submission, UNCOMMITTED))
        project.arrivals.append(arrival)
    if project.arrivals != before:
        save_arrivals(change, project)
    return project.arrivals


def save_arrivals(change: Transaction, project: Project) -> None:
    change.write(project.arrivals_file, yaml_text(Arrivals(arrivals=project.arrivals)))


def changes(root: Path, *folders: str) -> Iterator[tuple[Commit, str, str]]:
    """Each change to a file in these folders, oldest first, with git's letter for it. None without git."""
    with suppress(DataError):
        log = ("log", "--first-parent", "--reverse", "--no-renames", "--name-status", "--format=%x00%H %P")
        listing = git(root, *log, "--relative", "--", *folders).decode(errors="replace")
        for number, text in enumerate(listing.split("\0")[1:]):
            heading, *lines = filter(None, text.split("\n"))
            sha, *parents = heading.split()
            for status, _, path in (line.partition("\t") for line in lines):
                yield Commit(number, sha if parents else None), status, path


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
