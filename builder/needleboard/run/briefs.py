"""All that a tool is told about a case. Commands, agents and bots get the same `task`."""

from dataclasses import dataclass
from pathlib import Path

from needleboard.formats.benchmark import Track
from needleboard.formats.bundle import Submission
from needleboard.formats.problems import raise_errors
from needleboard.formats.prompts import BASE, HEAD, shows_diff, stated_limits
from needleboard.formats.text import fenced, printable
from needleboard.formats.truth import Location
from needleboard.store.code.checkouts import Checkouts
from needleboard.store.project import Project
from needleboard.submit.conditions import condition_texts

from .answer_format import INSTRUCTION

_REVIEW_PROMPT = "Review this change. Report each bug in it with its file, its line and what goes wrong."
_CHANGE = (
    f"The change is the one commit of the branch `{HEAD}`, on top of the branch `{BASE}`. "
    f"`git diff {BASE}...{HEAD}` shows it. Give line numbers as they are after the change."
)
_ONLY_HUNKS = " The files have only the lines that the diff shows, and their other lines are blank."
_HAND_IN_EDITS = (
    "Edit the files in place. Whatever differs when you finish is your patch, except for new files that are "
    "hidden or that git ignores. Delete any other file of yours that is not part of the fix."
)
_FEEDBACK = "Your last attempt did not succeed. The public tests printed this:"
# GitHub allows 256 characters in a pull request's title.
_LONGEST_TITLE = 250


@dataclass(frozen=True, slots=True)
class Brief:
    case: str
    track: Track
    # The case's or the track's prompt, with what the entry's conditions add to it.
    prompt: str
    scope: list[str]
    # The stretches of the scope to look at, if not all of it.
    lines: list[Location]
    diff: Path | None
    # Whether there is code around the diff.
    has_code: bool
    # The title of the change's commit and pull request.
    title: str
    # The time limit of this run, if it has one.
    seconds: float | None

    @property
    def reviews(self) -> bool:
        return bool(self.diff) and not self.track.task.takes_patches

    @property
    def task(self) -> str:
        places = [*map(_stretch, self.lines)] or self.scope
        return _paragraphs(
            self.prompt,
            _CHANGE + ("" if self.has_code else _ONLY_HUNKS) if self.reviews else "",
            stated_limits(self.track, self.seconds),
            "\n- ".join(["Look at:", *places]) if places else "",
        )

    def instruction(self, diff_file: str, feedback: str | None = None) -> str:
        """The task and how to answer, for a tool that works in a checkout and finds the diff in that file."""
        return _paragraphs(
            self.task,
            f"The diff of the change is in {diff_file}." if self.diff else "",
            "" if feedback is None else f"{_FEEDBACK}\n\n{fenced(feedback.rstrip(), 'text')}",
            _HAND_IN_EDITS if self.track.task.takes_patches else INSTRUCTION,
        )


def _stretch(at: Location) -> str:
    return f"{at.file}, lines {at.line} to {at.end_line or at.line}" if at.line else at.file


def _paragraphs(*texts: str) -> str:
    # No argument or variable can hold a NUL.
    return "\n\n".join(text.rstrip() for text in texts if text).replace("\0", "")


def briefs_for(project: Project, entry: Submission, seconds: float | None) -> dict[str, Brief]:
    """The brief for each case of the entry's track."""
    track, briefs = project.track(entry.track, entry.edition), {}
    for name, added in condition_texts(project, entry).items():
        case = project.cases[name]
        has_code = bool(case.source or (case.clone and case.commit))
        diff = project.diff(name) if shows_diff(track, case) else None
        reviews = diff and not track.task.takes_patches
        prompt = case.prompt or track.prompt or (_REVIEW_PROMPT if reviews else track.task.prompt)
        title = printable(case.title)[:_LONGEST_TITLE] if reviews and case.title else "A change"
        lines = case.lines_on(entry.track)
        scope = list(dict.fromkeys(at.file for at in lines)) or case.scope
        briefs[name] = Brief(
            name, track, _paragraphs(prompt, added), scope, lines, diff, has_code, title, seconds
        )
    return briefs


def require_code(checkouts: Checkouts, briefs: dict[str, Brief]) -> None:
    """Stop if a case's code is missing. A change can be reviewed without the code around it."""
    needing_code = [name for name, brief in briefs.items() if brief.has_code or not brief.diff]
    raise_errors(filter(None, map(checkouts.problem, needing_code)))
