"""Find the question that a row names, by its id or by its case, entry, finding and bug."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from needleboard.formats.keys import finding_key
from needleboard.formats.problems import quoted, suggest
from needleboard.matching.model import JudgedCase, Run
from needleboard.store.parsing.files import spelled_as

from .export import repeat_label
from .questions import Question, short
from .queue import Queue, runs_by_finding
from .subjects import DETECTION, FOUND, MATCH, SUBJECTS, TRIAGE, Subject

Cells = Mapping[str, str]

_DIGEST = "[0-9a-f]{10}"
_ITEMS = rf"{_DIGEST}(?:[.+]{_DIGEST}){{0,98}}"
_ID = re.compile(
    rf"({'|'.join(SUBJECTS)})-({_DIGEST})-({_ITEMS})(?:-({_DIGEST}))?(?:@(.{{1,200}}))?", re.IGNORECASE
)
_NEEDS_BUG = (MATCH, FOUND, DETECTION)


class RowError(Exception):
    """A row that cannot be recorded: the field, the cause and the remedy."""


class Lookup:
    """Finds any question, open or not, so that an answer can also be changed."""

    def __init__(self, queue: Queue) -> None:
        self.queue = queue
        self.project = queue.project
        self._by_item: dict[tuple[str, str], dict[str, list[Question]]] = {}

    def case(self, row: Cells) -> str:
        """The case that a row is about. Its `id` decides, since a spreadsheet may have rewritten `case`."""
        if row.get("id"):
            if (name := self._cases.get(_parts(row["id"])[1])) is None:
                raise RowError("id", "its case is not in this benchmark", "delete the row")
        else:
            name = _one_of("case", row, self.project.cases)
        if name not in self.project.truth:
            raise RowError("case", f"the truth of {quoted(name)} is not loaded", "leave out --open-only")
        return name

    def questions(self, case: str, row: Cells) -> list[list[Question]]:
        """The row's questions, grouped by message. A row that names no bug is about all the case's bugs."""
        if not row.get("id"):
            return [self._by_fields(case, row)]
        messages = _parts(row["id"])[2].split(".")
        return [[self._by_id(case, row, item) for item in repeats.split("+")] for repeats in messages]

    def repeated(self, question: Question, row: Cells) -> str:
        """The key of the finding that `repeats` names, by its label or by its number in the entry's row."""
        given = row.get("repeats", "").lower()
        keys = [finding_key(finding) for run in question.runs if run.row for finding in run.row.findings]
        if given and not row.get("id") and not given.startswith("f"):
            key: str | None = _finding_key(self._run(question.case.id, row)[1], "repeats", row)
        else:
            key = next((key for key in keys if repeat_label(key) == given), None)
        if key is None or (question.finding and key == question.finding.key):
            remedy = "give its label from `other_findings`, or with `submission`, its number"
            raise RowError("repeats", "`repeat` needs the other finding that is repeated", remedy)
        return key

    @cached_property
    def _cases(self) -> dict[str, str]:
        return {short(name): name for name in self.project.cases}

    def _by_id(self, case: str, row: Cells, item: str) -> Question:
        name, _, _, bug, seed = _parts(row["id"])
        subject = SUBJECTS[name]
        if not (found := self._items(case, subject).get(item)):
            cause = f"its finding or run on case {quoted(case)} has changed or is gone"
            raise RowError("id", cause, "delete the row, and export the open questions again")
        if not bug:
            return replace(found[0], sample=seed)
        for question in found:
            for bug_id, key in question.case.bug_keys.items():
                if short(key) == bug:
                    return replace(question, bug=bug_id, sample=seed)
        named = f"bug {quoted(row['bug'])}" if row.get("bug") else "its bug"
        cause = f"{named} of case {quoted(case)} was reworded, moved or removed after the export"
        raise RowError("id", cause, "delete the row, and export the open questions again")

    def _items(self, name: str, subject: Subject) -> dict[str, list[Question]]:
        if (name, subject.name) not in self._by_item:
            index = self._by_item[name, subject.name] = {}
            for case in self.queue.judged(name):
                if subject in (MATCH, TRIAGE):
                    senders = runs_by_finding([case])
                    all_of = [
                        question
                        for finding in case.findings.values()
                        for question in Question(subject, case, [], finding).by_text(senders[finding.name])
                    ]
                else:
                    all_of = [Question(subject, case, [run]) for run in case.runs]
                for question in all_of:
                    index.setdefault(short(question.topic[1]), []).append(question)
        return self._by_item[name, subject.name]

    def _by_fields(self, name: str, row: Cells) -> list[Question]:
        subject = SUBJECTS[_one_of("question", row, SUBJECTS)]
        case, run = self._run(name, row)
        finding = None
        if subject in (MATCH, TRIAGE):
            key = _finding_key(run, "finding", row)
            if (finding := next((own for own in run.findings if own.key == key), None)) is None:
                cause = "this finding does not count: its run failed or is contaminated, or it is a duplicate"
                raise RowError("finding", cause, "leave it out")
        elif row.get("finding"):
            raise RowError("finding", f"`{subject.name}` is asked of a whole run", "leave the finding out")
        return [Question(subject, case, [run], finding, bug) for bug in _bugs(subject, case, row)]

    def _run(self, name: str, row: Cells) -> tuple[JudgedCase, Run]:
        entry = _one_of("submission", row, self.project.bundles)
        wanted = entry, _number("trial", row), _number("attempt", row)
        for case in self.queue.judged(name):
            for run in case.runs:
                if (run.bundle.id, run.trial, run.attempt) == wanted and run.status != "missing":
                    return case, run
        cause = f"{quoted(entry)} has no trial {wanted[1]}, attempt {wanted[2]} on case {quoted(name)}"
        raise RowError("submission", cause, "check its results.jsonl")


def _parts(given: str) -> tuple[str, str, str, str | None, str | None]:
    parts = _ID.fullmatch(given)
    if (
        parts
        and bool(parts[4]) == (SUBJECTS[parts[1].lower()] in _NEEDS_BUG)
        and ("." not in parts[3] or parts[1].lower() == MATCH.name)
    ):
        return parts[1].lower(), parts[2].lower(), parts[3].lower(), parts[4] and parts[4].lower(), parts[5]
    raise RowError("id", f"{quoted(given)} is not a question's id", "keep the ids as they were exported")


def _bugs(subject: Subject, case: JudgedCase, row: Cells) -> list[str | None]:
    ids = list(case.bugs)
    if row.get("bug"):
        if subject not in _NEEDS_BUG and subject.name != "fixed":
            raise RowError("bug", f"`{subject.name}` is not asked of one bug", "leave the bug out")
        if not ids:
            raise RowError("bug", "the case has no bugs", "class the finding with `triage` instead")
        return [_one_of("bug", row, ids)]
    if subject not in _NEEDS_BUG:
        return [None]
    choice = subject.choice(row.get("answer", ""))
    if len(ids) > 1 and choice and choice.value:
        raise RowError("bug", "the case has several bugs, and none is named", suggest("", ids))
    return [*ids]


def _one_of(field: str, row: Cells, known: Iterable[str]) -> str:
    given = row.get(field, "")
    if given in known:
        return given
    if name := spelled_as(given, known):
        return name
    raise RowError(field, f"unknown {field} {quoted(given)}" if given else "missing", suggest(given, known))


def _number(field: str, row: Cells) -> int:
    if whole := re.fullmatch(r"([0-9]{1,9})(?:[.,]0+)?", row.get(field) or "1"):
        return int(whole[1])
    raise RowError(field, f"{quoted(row[field])} is not a whole number", "count from 1")


def _finding_key(run: Run, field: str, row: Cells) -> str:
    findings = run.row.findings if run.row else []
    number = _number(field, row)
    if not 1 <= number <= len(findings) or (len(findings) > 1 and not row.get(field)):
        cause = f"the run's findings number {len(findings)}, and this names none of them"
        raise RowError(field, cause, "give its place in the row of results.jsonl, counted from 1")
    return finding_key(findings[number - 1])
