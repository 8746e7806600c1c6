"""The digest of the code and tests that a patch is checked on."""

from needleboard.formats.keys import key_of, key_of_all
from needleboard.load.project import Project
from needleboard.load.sources import read_sources


def basis_key(project: Project, name: str) -> str | None:
    """Changes with the case's code, checks or human fix. None if the case has no checks."""
    case, truth = project.cases[name], project.truth[name]
    if truth.checks is None:
        return None
    files = read_sources(project.folder / case.source) if case.source else ()
    code = [f"code {path} {key_of(content)}" for path, content in files] or [f"commit {case.commit}"]
    checks = truth.checks
    return key_of_all(
        [
            *code,
            *(f"fix {bug.fix}" for bug in truth.bugs if bug.fix),
            *(f"file {path} {key_of(text)}" for path, text in checks.files.items()),
            *(f"protect {glob}" for glob in checks.protect),
            f"target {checks.target.command} {sorted(checks.target.tests)}",
            f"preservation {checks.preservation.command} {sorted(checks.preservation.tests)}",
            f"seconds {checks.seconds}",
        ]
    )
