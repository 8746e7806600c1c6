"""Publish a held case's truth and verdicts."""

from needleboard.edit import set_field
from needleboard.load.project import Project, yaml_path
from needleboard.load.truth import changed_since_sealed
from needleboard.problems import Problem, quoted, raise_errors, suggest
from needleboard.storage import write_atomic


def retire(project: Project, names: list[str]) -> None:
    """The seals stay, so that anyone can check that the published truth is what was held."""
    held = project.held_cases()
    problems = [
        Problem(
            project.folder / "cases",
            f"{quoted(name)} is not a held case",
            suggest(name, held, "check its id"),
        )
        for name in names
        if name not in held
    ]
    raise_errors(problems + changed_since_sealed(project))
    for name in names:
        private = [path for path in (project.truth_file(name), project.verdict_file(name)) if path.exists()]
        for path in private:
            write_atomic(project.folder / path.parent.name / path.name, path.read_bytes())
        set_field(yaml_path(project.folder / "cases", name), project.cases[name], "held", False)
        for path in private:
            path.unlink()
