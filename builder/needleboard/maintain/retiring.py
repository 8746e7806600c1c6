"""Publish a held case's truth and verdicts."""

from needleboard.edit import set_field
from needleboard.load.project import Project, yaml_path
from needleboard.load.truth import broken_seals
from needleboard.load.whole import RESEAL
from needleboard.problems import Problem, quoted, raise_errors, suggest
from needleboard.storage import write_atomic


def retire(project: Project, names: list[str]) -> None:
    """The seals stay, so that anyone can check that the published truth is what was held."""
    held, broken = project.held_cases(), broken_seals(project)
    problems = [
        Problem(
            project.folder / "cases",
            f"{quoted(name)} is not a held case",
            suggest(name, held, "check its id"),
        )
        for name in names
        if name not in held
    ]
    if any(name in broken for name in held):
        cause = "held truth has changed since it was sealed"
        problems.append(Problem(project.folder / "seals.yaml", cause, RESEAL))
    raise_errors(problems)
    for name in names:
        private = [path for path in (project.truth_file(name), project.verdict_file(name)) if path.exists()]
        for path in private:
            write_atomic(project.folder / path.parent.name / path.name, path.read_bytes())
        set_field(yaml_path(project.folder / "cases", name), project.cases[name], "held", False)
        for path in private:
            path.unlink()
