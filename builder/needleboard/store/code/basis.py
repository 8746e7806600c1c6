"""The digest of all that a case's test verdicts rest on. Stored verdicts depend on every byte."""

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
