"""The digests of a case's code and tests. Stored verdicts and revisions depend on every byte."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from needleboard.formats.keys import key_of, key_of_all
from needleboard.store.project import Project

from .environments import recipe_of, shared_command
from .sources import read_sources


def basis_key(project: Project, name: str) -> str | None:
    """The digest of a case's code, checks, human fix and environment. None if the case has no checks."""
    case, truth = project.cases[name], project.truth[name]
    if (checks := truth.checks) is None:
        return None
    files = read_sources(source) if (source := project.source(name)) else ()
    code = [f"code {path} {key_of(content)}" for path, content in files] or [f"commit {case.commit}"]
    fixes = [f"fix {bug.fix}" for bug in truth.bugs if bug.fix and not bug.find_only]
    tests = [f"file {path} {key_of(text)}" for path, text in checks.files.items()]
    tests += [f"inline {path} {key_of(text)}" for path, text in checks.inline.items()]
    tests += [f"protect {glob}" for glob in checks.protect]
    tests += [f"run {path}" for path in checks.run]
    for kind, check in checks.both.items():
        command = check.command or f"\n{shared_command(project, name)}"
        tests.append(f"{kind} {command} {sorted(check.tests)}{' own' if check.own_tests else ''}")
    if case.environment and (image := recipe_of(project, case.environment).image):
        tests.append(f"image {image}")
    return key_of_all([*code, *fixes, *tests, f"seconds {checks.seconds}"])


def code_keys(project: Project, names: Iterable[str]) -> dict[str, str]:
    """By case, the digest of its `source` and `diff`. A case that has neither is left out."""
    # Hundreds of cases can share one snapshot.
    content_key = cache(_content_key)
    paths = {name: [*filter(None, (project.source(name), project.diff(name)))] for name in names}
    return {name: key_of_all(map(content_key, files)) for name, files in paths.items() if files}


def _content_key(path: Path) -> str:
    files = read_sources(path) if path.is_dir() else read_sources(path.parent, [path.name])
    # Git can check a text file out with other line ends.
    keys = {name: key_of(content.replace(b"\r\n", b"\n")) for name, content in files}
    return key_of_all(f"{name} {key}" for name, key in keys.items())
