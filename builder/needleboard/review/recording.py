"""Turn rows of answers into verdicts: all of them, or none."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, get_args

from needleboard.formats import limits
from needleboard.formats.fields import fold
from needleboard.formats.problems import Problem, quoted, raise_errors, suggest
from needleboard.formats.verdict import Judge, JudgeKind, Verdict
from needleboard.store.parsing.json_file import read_json_lines
from needleboard.store.parsing.table_file import column_name, read_table
from needleboard.store.project import Project
from needleboard.store.writing.saving import add_verdicts
from needleboard.store.writing.transaction import Transaction

from .export import JSON_LINES
from .lookup import Cells, Lookup, RowError
from .questions import Answer, Question, Topic, answers_of
from .queue import Queue
from .subjects import MATCH

_KINDS: dict[str, JudgeKind] = {kind: kind for kind in get_args(JudgeKind)}


class AnswerRow(NamedTuple):
    """One answer, and where it was given."""

    file: Path | str
    line: int | None
    cells: Cells


class Reply(NamedTuple):
    """One answer that a row gives, with its question and its judge."""

    question: Question
    judge: Judge
    answer: Answer


def read_rows(path: Path) -> list[AnswerRow]:
    """The rows of a CSV or JSON Lines file, with every cell as text."""
    if path.suffix.lower() not in JSON_LINES:
        wanted = "`answer` and either `id` or `case`"
        table = read_table(path, lambda names: "answer" in names and bool(names & {"id", "case"}), wanted)
        return [AnswerRow(path, line, cells) for line, cells in table]
    problems: list[Problem] = []
    rows = []
    for document in read_json_lines(path, problems):
        cells = (
            {column_name(k): cell for k, cell in document.data.items()} if type(document.data) is dict else {}
        )
        if "answer" in cells:
            rows.append(AnswerRow(path, document.line, {name: _text(value) for name, value in cells.items()}))
        else:
            problems.append(document.problem((), "expected an object with an `answer`", "write one a line"))
    raise_errors(problems)
    return rows


def understand(project: Project, rows: Iterable[AnswerRow], judge: Judge) -> list[Reply]:
    """The answers in the rows, or a DataError with every row that is wrong."""
    lookup = Lookup(Queue(project))
    replies: dict[tuple[str, Topic, str], tuple[AnswerRow, Reply]] = {}
    problems = []
    for row in rows:
        case = None
        try:
            case = lookup.case(row.cells)
            for reply in _replies(lookup, case, row.cells, judge):
                key = case, reply.question.topic, fold(reply.judge.name)
                first_row, first = replies.setdefault(key, (row, reply))
                if first.answer.value != reply.answer.value:
                    raise RowError("answer", f"it contradicts line {first_row.line}", "keep one of the two")
        except RowError as error:
            field, cause, remedy = error.args
            private = case is not None and project.cases[case].held
            problems.append(Problem(row.file, cause, remedy, row.line, field, private=private))
    raise_errors(problems[: limits.PROBLEMS_PER_FILE])
    return [reply for _, reply in replies.values()]


def save(change: Transaction, project: Project, replies: Iterable[Reply]) -> int:
    """Write the answers that the judge has not given already, and count them."""
    given = cache(partial(answers_of, project))
    by_case: dict[str, list[Verdict]] = {}
    for question, judge, answer in replies:
        earlier = given(question.case.id, judge).get(question.topic)
        if earlier is None or earlier != answer._replace(reason=answer.reason or earlier.reason):
            by_case.setdefault(question.case.id, []).append(question.verdict(judge, answer))
    add_verdicts(change, project, by_case)
    return sum(map(len, by_case.values()))


def _replies(lookup: Lookup, case: str, cells: Cells, default: Judge) -> Iterator[Reply]:
    name, kind = cells.get("judge") or default.name, fold(cells.get("kind") or default.kind)
    if kind not in _KINDS:
        raise RowError("kind", f"unknown kind {quoted(kind)}", suggest(kind, _KINDS))
    if len(name) > 200:
        raise RowError("judge", "the name is longer than 200 characters", "shorten it")
    messages, answers = lookup.questions(case, cells), [cells["answer"]]
    if cells.get("id") and messages[0][0].subject is MATCH:
        answers = _for_each_finding(cells["answer"], len(messages))
    answered = zip(messages, answers, strict=True)
    for question, given in ((question, given) for repeats, given in answered for question in repeats):
        subject = question.subject
        if (choice := subject.choice(given)) is None:
            words = ", ".join(quoted(choice.word) for choice in subject.choices)
            cause = f"{quoted(cells['answer'])} is no answer to `{subject.name}`"
            raise RowError("answer", cause, f"use one of {words}")
        repeats = lookup.repeated(question, cells) if choice.value == "repeat" else None
        answer = Answer(choice.value, cells.get("reason") or None, repeats)
        yield Reply(question, Judge(name, _KINDS[kind]), answer)


def _for_each_finding(given: str, count: int) -> list[str]:
    """Yes or no for each finding of a row, from an answer that may list those that describe the bug."""
    if fold(given) in ("none", "none of these") or ((choice := MATCH.choice(given)) and not choice.value):
        return ["no"] * count
    # A spreadsheet reads `1,20` as a decimal and saves `1.2`, so bare numbers need a space between them.
    listed = re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(given.casefold().split()))
    if re.fullmatch(r"(?:f ?)?[0-9]{1,2}(?:(?: ?[,;+&/]| and)?(?: ?f ?| )[0-9]{1,2})*\.?", listed):
        chosen = set(map(int, re.findall(r"[0-9]+", listed)))
        if chosen <= set(range(1, count + 1)):
            return ["yes" if number in chosen else "no" for number in range(1, count + 1)]
    if count == 1:
        return [given]
    cause = f"{quoted(given)} does not say which of the row's {count} findings describe the bug"
    raise RowError("answer", cause, "list them, as in `F1 F2`, or answer `no`")


def _text(value: object) -> str:
    return "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)
