"""What an entry's conditions add to a case's prompt."""

from pathlib import Path

from needleboard.formats.bundle import Submission
from needleboard.formats.problems import Problem, quoted, raise_errors, refusal
from needleboard.formats.prompts import BUGS, added_prompts
from needleboard.store.project import Project, named_held_folder, refuse_public_held_folder
from needleboard.store.truth import load_truth, missing_truth


def _templates(project: Project, entry: Submission) -> dict[str, str]:
    return added_prompts(project.track(entry.track, entry.edition), entry.conditions)


def tells_held_truth(project: Project, entry: Submission) -> str | None:
    """The name of the condition that puts held cases' bugs in the prompts, if the entry has one."""
    has_held = any(case.held for case in project.cases_of(entry.track, entry.edition).values())
    return next(
        (name for name, text in _templates(project, entry).items() if BUGS in text and has_held), None
    )


def require_truth_access(project: Project, entry: Submission, held: Path | None) -> None:
    """Require the held folder if the entry's prompts describe held bugs, and set it on the project."""
    if condition := tells_held_truth(project, entry):
        folder = named_held_folder(project, held)
        if not (folder and (folder / "truth").is_dir()):
            cause = (
                f"with {quoted(condition)} the prompt describes held bugs, which only the maintainers have"
            )
            remedy = "ask them to run your tool; if you are one, name the held folder with --held"
            raise refusal(project.folder / "benchmark.yaml", cause, remedy)
        refuse_public_held_folder(project, folder)
        project.held_folder = folder


def condition_texts(project: Project, entry: Submission) -> dict[str, str]:
    """The text that the conditions add to each case's prompt. The truth is read only if one needs it."""
    template = "\n\n".join(_templates(project, entry).values())
    cases = project.cases_of(entry.track, entry.edition)
    if BUGS not in template:
        return dict.fromkeys(cases, template)
    problems: list[Problem] = []
    load_truth(project, problems)
    raise_errors(problems)
    raise_errors(missing_truth(project, held=False))
    task, texts = project.benchmark.tracks[entry.track].task, {}
    for name, case in cases.items():
        truth = project.truth[name]
        told = [(bug.issue or bug.description or "").strip() for bug in task.scored(truth.bugs)]
        if not (all(told) or truth.excluded):
            cause, remedy = (
                "a bug has no words to describe it to a tool",
                "give it an `issue` or a `description`",
            )
            problems.append(Problem(project.truth_file(name), cause, remedy, private=case.held))
        # Several bugs may come from one report.
        told = list(dict.fromkeys(filter(None, told)))
        numbered = told if len(told) == 1 else [f"{number}. {text}" for number, text in enumerate(told, 1)]
        texts[name] = template.replace(BUGS, "\n\n".join(numbered) or "No bug is known in this code.")
    raise_errors(problems)
    return texts
