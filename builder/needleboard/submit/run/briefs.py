"""All that a tool is told about a case."""

from dataclasses import dataclass
from pathlib import Path

from needleboard.formats.bundle import Submission
from needleboard.formats.problems import raise_errors
from needleboard.store.checkouts import Checkouts
from needleboard.store.project import Project
from needleboard.submit.conditions import condition_texts

from .answer_format import INSTRUCTION

_REVIEW_PROMPT = "Review this change. Report each bug in it with its file, its line and what goes wrong."


@dataclass(frozen=True, slots=True)
class Brief:
    case: str
    # The task, with what the entry's conditions add to it.
    prompt: str
    scope: list[str]
    diff: Path | None
    # Empty on a fix track.
    answer_format: str = ""

    @property
    def instruction(self) -> str:
        return f"{self.prompt.rstrip()}\n\n{self.answer_format}" if self.answer_format else self.prompt


def briefs_for(project: Project, entry: Submission) -> dict[str, Brief]:
    """By case."""
    track, briefs = project.track(entry.track, entry.edition), {}
    for name, added in condition_texts(project, entry).items():
        case = project.cases[name]
        # The change that brought the bug in is a hint, so a track has to ask for it.
        shown = not (case.source or case.clone) if track.shows_diff is None else track.shows_diff
        diff = project.diff(name) if shown else None
        reviews = diff and not track.task.takes_patches
        prompt = case.prompt or track.prompt or (_REVIEW_PROMPT if reviews else track.task.prompt)
        prompt = f"{prompt.rstrip()}\n\n{added}" if added else prompt
        briefs[name] = Brief(name, prompt, case.scope, diff, "" if track.task.takes_patches else INSTRUCTION)
    return briefs


def require_code(checkouts: Checkouts, briefs: dict[str, Brief]) -> None:
    """Stop if a case's code is missing. A change can be reviewed without the code around it."""
    cases = checkouts.project.cases
    needing_code = [name for name, brief in briefs.items() if cases[name].source or not brief.diff]
    raise_errors(filter(None, map(checkouts.problem, needing_code)))
