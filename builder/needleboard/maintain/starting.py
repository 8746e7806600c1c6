"""Start a benchmark, or give one that `mine` or `import` made whatever it lacks."""

import os
import re
from pathlib import Path

from needleboard.formats.benchmark import Benchmark, Limits, Track
from needleboard.formats.fields import FORMAT
from needleboard.formats.problems import refusal
from needleboard.formats.tasks import FIND
from needleboard.store.loading import load_project
from needleboard.store.parsing.files import enclosing_repository
from needleboard.store.project import Project, named_held_folder, yaml_path
from needleboard.store.writing.editing import save_changes
from needleboard.store.writing.transaction import WORK_FOLDER, Transaction, refuse_filled
from needleboard.system.git import git_if_any

from .keys import set_up_held
from .scaffold import write_first_case, write_scaffold

_PROMPT = "Find the bugs in this code. For each, give its file, its line and what goes wrong."
# The files of a repository that was just made on GitHub. A folder with only these counts as empty.
_OF_NEW_REPOSITORY = re.compile(rf"\.git|\.gitignore|(README|LICEN[CS]E)(\.\w+)?|{re.escape(WORK_FOLDER)}")
_GITHUB = re.compile(r"(?:(?:\w+://)?(?:[^/@]*@)?github\.com[:/])?([\w-]+)/([\w.-]+?)(?:\.git)?/?", re.ASCII)


def is_started(root: Path) -> bool:
    return yaml_path(root / "benchmark", "benchmark").exists()


def start(change: Transaction, root: Path, held: Path | None, settings: dict[str, str]) -> Project:
    """Write what a benchmark lacks. Of the files that exist, only the given `settings` change."""
    if is_new := not is_started(root):
        if root.exists() and not all(_OF_NEW_REPOSITORY.fullmatch(path.name) for path in root.iterdir()):
            refuse_filled(root)
        scan = Track(task=FIND, title="Find bugs", prompt=_PROMPT, limits=Limits.of_new_track())
        project = Project(root, Benchmark(format=FORMAT, name=root.name[:200], tracks={"scan": scan}))
    else:
        project = load_project(root, open_only=True, bundles=False)
    if "repository" in settings and project.benchmark.url == _pages_address(project.benchmark.repository):
        # The site's address was derived from the old repository, so it is derived again.
        project.benchmark.url = None
    project.benchmark = project.benchmark.model_copy(update=settings)
    fill_in_addresses(project)
    if held or not (project.benchmark.recipients or enclosing_repository(root.parent)):
        if is_new and not held:
            refuse_filled(root.with_name(f"{root.name}-held"))
        give_held_folder(change, project, held)
    write_scaffold(change, root, project.benchmark)
    if is_new:
        write_first_case(change, root)
    else:
        save_changes(change, yaml_path(project.folder, "benchmark"), project.benchmark)
    return project


def give_held_folder(change: Transaction, project: Project, option: Path | None) -> None:
    """Set up the held folder. The first that `--held` names is saved, so it need not be named again."""
    root, folder = project.root.resolve(), named_held_folder(project, option)
    outer = enclosing_repository(root.parent)
    is_inside = outer and folder and enclosing_repository(folder.resolve()) == outer
    if is_inside and not (project.benchmark.recipients or project.benchmark.demonstration):
        cause = f"the held folder would lie in the git repository {outer}"
        raise refusal(project.root, cause, "name a folder outside that with --held")
    is_first = not (project.benchmark.held or project.benchmark.recipients)
    set_up_held(change, project, option)
    if option and is_first:
        project.benchmark.held = Path(os.path.relpath(option.resolve(), root)).as_posix()


def github_address(given: str) -> str | None:
    """The web address for `owner/name` or for a git remote, without any password that the remote has."""
    return f"https://github.com/{'/'.join(named)}" if (named := owner_and_name(given)) else None


def owner_and_name(given: str) -> tuple[str, str] | None:
    return (found[1], found[2]) if (found := _GITHUB.fullmatch(given.strip())) else None


def remote_of(root: Path) -> str | None:
    """The benchmark's own repository on GitHub, if its folder is a clone of that."""
    remote = git_if_any(root, "config", "--get", "remote.origin.url") if (root / ".git").exists() else ""
    return github_address(remote) if "github.com" in remote else None


def fill_in_addresses(project: Project) -> None:
    """The workflows publish the site on GitHub Pages, so its address follows from the repository's."""
    benchmark = project.benchmark
    benchmark.repository = benchmark.repository or remote_of(project.root)
    benchmark.url = benchmark.url or _pages_address(benchmark.repository)


def _pages_address(repository: str | None) -> str | None:
    if not (named := owner_and_name(repository or "")):
        return None
    host, name = f"{named[0].lower()}.github.io", named[1]
    return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"
