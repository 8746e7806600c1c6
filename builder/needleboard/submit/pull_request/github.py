"""Annotations and a job summary, in which submitted text stays text."""

import re
from collections import Counter

from needleboard.formats.problems import Problem
from needleboard.formats.text import printable
from needleboard.public import wording
from needleboard.public.model import METRICS, PublicView
from needleboard.store.project import Project

from .workload import most_work

# GitHub shows ten annotations of each severity per step, and takes 1 MiB of summary.
_ANNOTATIONS = 10
_SUMMARY_PROBLEMS = 100


def log_lines(problems: list[Problem]) -> list[str]:
    """Each problem as a workflow annotation or, past GitHub's limit, as a plain line."""
    seen: Counter[str] = Counter()
    lines = []
    for problem in problems:
        seen[problem.severity] += 1
        place = f"file={_escaped(problem.file, '%:,')}" + (f",line={problem.line}" if problem.line else "")
        annotation = f"::{problem.severity} {place}::{_escaped(problem.message, '%')}"
        lines.append(annotation if seen[problem.severity] <= _ANNOTATIONS else str(problem))
    return lines


def summary(problems: list[Problem], project: Project, preview: PublicView | None, *, passed: bool) -> str:
    parts = ["## The submission is valid" if passed else "## The submission needs changes"]
    if problems:
        listed = problems[:_SUMMARY_PROBLEMS]
        rows: list[list[object]] = [[problem.severity, problem.place, problem.message] for problem in listed]
        parts.append(_table(["", "Where", "What to do"], rows))
    if len(problems) > _SUMMARY_PROBLEMS:
        parts.append(f"The log lists {len(problems) - _SUMMARY_PROBLEMS:,} more.")
    if preview:
        headings = ["Entry", "Board", "Coverage", "Score (95% interval)", "State"]
        parts += ["### Preview, from open cases only", _table(headings, _preview_rows(preview, project))]
        parts.append(
            "The published score comes after the merge and the maintainers' verdicts, "
            "and from held cases where the track has them."
        )
        work: list[list[object]] = [
            [preview.entries[name].name, most_work(project, bundle)]
            for name, bundle in project.bundles.items()
        ]
        parts += ["### What settling it can cost", _table(["Entry", "At most"], work)]
    return "\n\n".join(parts) + "\n"


def _preview_rows(view: PublicView, project: Project) -> list[list[object]]:
    rows: list[list[object]] = []
    for board in view.boards:
        for name in (name for name in board.open.order if name in project.bundles):
            figures, metric = board.open.figures[name], board.track.metric
            answered = {
                row.case
                for row in project.bundles[name].rows
                if row.status == "ok" and not project.cases[row.case].held
            }
            cases = project.cases_of(board.track_id, board.edition).values()
            held = sum(case.held for case in cases)
            coverage = f"{len(answered)} of {len(cases) - held} open cases answered"
            if held:
                coverage += f", and {held} held"
            score = f"{METRICS[metric].title} {wording.figure(figures, metric)}"
            state = f"provisional: {wording.progress(figures)}" if figures.pending else "open cases settled"
            if held:
                state += "; its held results are read after the merge"
            rows.append([view.entries[name].name, board.title, coverage, score, state])
    return rows


def _table(headings: list[str], rows: list[list[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *([_as_plain_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _as_plain_text(value: object) -> str:
    """A value as Markdown that shows as plain text.

    Signs become character references, and what GitHub would turn into a link goes inside `<code>`.
    """
    text = printable(value)[:1000]
    escaped = re.sub(r"[^\w ,.%()/:;–≈-]|_", lambda mark: f"&#{ord(mark[0])};", text)
    return f"<code>{escaped}</code>" if re.search(r"://|www\.|[@#]", text) else escaped


def _escaped(value: object, special: str) -> str:
    return "".join(f"%{ord(mark):02X}" if mark in special else mark for mark in printable(value)[:2000])
