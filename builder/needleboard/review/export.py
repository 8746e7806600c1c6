"""Write open questions to a file that `record` reads back."""

import json
from collections.abc import Sequence
from pathlib import Path

from needleboard.formats.problems import refusal
from needleboard.formats.text import csv_text
from needleboard.store.parsing.files import enclosing_repository
from needleboard.store.project import Project
from needleboard.store.writing.atomic import write_atomic

from .evidence import Evidence, EvidenceReader
from .questions import Question, by_message, group_id, short
from .queue import grouped, queue_order
from .subjects import ASK_OF_SEVERAL, GENUINE

JSON_LINES = (".jsonl", ".ndjson", ".json")
COLUMNS = (
    *("id", "case", "bug", "asks", "bug_text", "submitted", "choices"),
    *("answer", "reason", "repeats", "other_findings", "code", "rubric"),
)
# Excel refuses a cell of more than 32,767 characters, and escaping can lengthen one.
_LONGEST_CELL = 20_000
_TOO_LONG = "This patch is too long for a cell. Leave this row, and read it in `needleboard review`."
# Each of the findings that a row may repeat is cut to this length.
_LONGEST_OTHER = 300


def export(project: Project, questions: Sequence[Question], path: Path) -> int:
    """Write the questions, and return the number of rows.

    JSON Lines has a row per message, for scripts. CSV has a row per group, for people.
    """
    for_scripts = path.suffix.lower() in JSON_LINES
    if path.exists() and not (path.is_file() and path.read_bytes() == _text([], for_scripts).encode()):
        raise refusal(path, "already exists, and may hold answers", "name a new file")
    if any(project.cases[question.case.id].held for question in questions) and _is_public(project, path):
        cause = "the questions show held truth, and this is inside the public repository"
        raise refusal(path, cause, "name a file outside it, or pass --open-only")
    evidence_for = EvidenceReader(project)
    groups = grouped(questions)
    if for_scripts:
        messages = (repeats for group in groups for repeats in by_message(group))
        groups = sorted(messages, key=lambda repeats: queue_order(repeats[0]))
    by_case = sorted(groups, key=lambda group: group[0].case.id)
    made = {group[0].id: _row(group, evidence_for(*group)) for group in by_case}
    rows = [made[group[0].id] for group in groups]
    for (question, *_), row in zip(groups, rows, strict=True):
        # The end of a patch is where a cheat would hide, so none is shown in part.
        if not for_scripts and question.subject is GENUINE and len(row["submitted"]) > _LONGEST_CELL:
            row["submitted"] = _TOO_LONG
    # Each rubric stands once, in the first row that needs it.
    for rubric, group in {group[0].subject.rubric: group for group in reversed(groups)}.items():
        made[group[0].id]["rubric"] = rubric
    write_atomic(path, _text(rows, for_scripts))
    return len(rows)


def _text(rows: list[dict[str, str]], for_scripts: bool) -> str:
    if for_scripts:
        return "".join(json.dumps(row) + "\n" for row in rows)
    # Without the byte order mark, Excel does not read it as UTF-8.
    return "\ufeff" + csv_text([COLUMNS, *(map(_clipped, row.values()) for row in rows)])


def repeat_label(key: str) -> str:
    """How a row names one of the entry's other findings."""
    return f"f{short(key)[:6]}"


def _row(group: list[Question], evidence: Evidence) -> dict[str, str]:
    question = group[0]
    others = (
        f"{repeat_label(key)}: {_clipped(str(other), _LONGEST_OTHER)}"
        for key, other in evidence.others.items()
    )
    outcome_only = question.subject.form == "outcome" and not evidence.work
    cells = {
        "id": group_id(group),
        "case": question.case.id,
        "bug": question.bug or "",
        "asks": "\n".join([question.subject.ask, *question.doubts]),
        "bug_text": "\n\n".join(map(str, evidence.bugs)),
        "submitted": f"Only outcomes are known for {question.runs[0].bundle.id}."
        if outcome_only
        else "\n\n".join(map(str, evidence.work)),
        "choices": " / ".join(choice.word for choice in question.subject.choices),
        "other_findings": "\n\n".join(others),
        "code": "\n\n".join(map(str, evidence.code)),
    }
    if len(by_message(group)) > 1:
        # Indented, so that a finding's own text cannot pass for the next finding.
        texts = ("\n  ".join(str(finding).splitlines()) for finding in evidence.work)
        numbered = (f"F{number}: {text}" for number, text in enumerate(texts, 1))
        cells |= {"asks": ASK_OF_SEVERAL, "submitted": "\n\n".join(numbered)}
        cells["choices"] = "no / all that do, as in F1 F2"
    return {column: cells.get(column, "") for column in COLUMNS}


def _clipped(text: str, length: int = _LONGEST_CELL) -> str:
    return text if len(text) <= length else f"{text[:length]}… [cut short]"


def _is_public(project: Project, path: Path) -> bool:
    root, target = project.root.resolve(), path.resolve()
    repository = enclosing_repository(root) or root
    with_the_truth = project.held_folder is not None and target.is_relative_to(project.held_folder.resolve())
    return target.is_relative_to(repository) and not with_the_truth
