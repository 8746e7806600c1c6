"""Turn rows of answers into verdicts: all of them, or none."""

import json
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, get_args

from needleboard.formats import limits
from needleboard.formats.fields import fold
from needleboard.formats.problems import Problem, quoted, raise_errors, suggest
from needleboard.formats.verdict import JudgeKind, Verdict
from needleboard.review.export import JSON_LINES
from needleboard.review.lookup import Cells, Lookup, RowError
from needleboard.review.questions import Answer, Judge, Question, Topic, answers_of
from needleboard.review.queue import Docket
from needleboard.store.json_file import read_json_lines
from needleboard.store.project import Project
from needleboard.store.saving import add_verdicts, remove_verdicts
from needleboard.store.table_file import column_name, read_table

_KINDS: dict[str, JudgeKind] = {kind: kind for kind in get_args(JudgeKind)}


class Row(NamedTuple):
    """One answer, and where it was given."""

    file: Path | str
    line: int | None
    cells: Cells


class Entry(NamedTuple):
    """A row, understood."""

    question: Question
    judge: Judge
    answer: Answer


def read_rows(path: Path) -> list[Row]:
    """The rows of a CSV or JSON Lines file, with every cell as text."""
    if path.suffix.lower() not in JSON_LINES:
        wanted = "`answer` and either `id` or `case`"
        table = read_table(path, lambda names: "answer" in names and bool(names & {"id", "case"}), wanted)
        return [Row(path, line, cells) for line, cells in table]
    problems: list[Problem] = []
    rows = []
    for document in read_json_lines(path, problems):
        cells = {column_name(k): v for k, v in document.data.items()} if type(document.data) is dict else {}
        if "answer" in cells:
            rows.append(Row(path, document.line, {name: _text(value) for name, value in cells.items()}))
        else:
            problems.append(document.problem((), "expected an object with an `answer`", "write one a line"))
    raise_errors(problems)
    return rows


def understand(project: Project, rows: Iterable[Row], judge: Judge) -> list[Entry]:
    """The answers in the rows, or a DataError with every row that is wrong."""
    lookup = Lookup(Docket(project))
    entries: dict[tuple[str, Topic, str], tuple[Row, Entry]] = {}
    problems = []
    for row in rows:
        case = None
        try:
            case = lookup.case(row.cells)
            for entry in _entries(lookup, case, row.cells, judge):
                key = case, entry.question.topic, fold(entry.judge.name)
                first_row, first = entries.setdefault(key, (row, entry))
                if first.answer.value != entry.answer.value:
                    raise RowError("answer", f"it contradicts line {first_row.line}", "keep one of the two")
        except RowError as error:
            field, cause, remedy = error.args
            private = case is not None and project.cases[case].held
            problems.append(Problem(row.file, cause, remedy, row.line, field, private=private))
    raise_errors(problems[: limits.PROBLEMS_PER_FILE])
    return [entry for _, entry in entries.values()]


def save(project: Project, entries: Iterable[Entry]) -> int:
    """Write the answers that the judge has not given already, and count them."""
    given = cache(partial(answers_of, project))
    by_case: dict[str, list[Verdict]] = {}
    for question, judge, answer in entries:
        earlier = given(question.case.id, judge).get(question.topic)
        if earlier is None or earlier != answer._replace(reason=answer.reason or earlier.reason):
            by_case.setdefault(question.case.id, []).append(question.verdict(judge, answer))
    written = []
    try:
        for case, verdicts in by_case.items():
            add_verdicts(project, case, verdicts)
            written.append(case)
    except BaseException:
        for case in written:
            remove_verdicts(project, case, by_case[case])
        raise
    return sum(map(len, by_case.values()))


def _entries(lookup: Lookup, case: str, cells: Cells, default: Judge) -> Iterator[Entry]:
    name, kind = cells.get("judge") or default.name, fold(cells.get("kind") or default.kind)
    if kind not in _KINDS:
        raise RowError("kind", f"unknown kind {quoted(kind)}", suggest(kind, _KINDS))
    if len(name) > 200:
        raise RowError("judge", "the name is longer than 200 characters", "shorten it")
    for question in lookup.questions(case, cells):
        subject = question.subject
        if (choice := subject.choice(cells["answer"])) is None:
            words = ", ".join(quoted(choice.word) for choice in subject.choices)
            cause = f"{quoted(cells['answer'])} is no answer to `{subject.name}`"
            raise RowError("answer", cause, f"use one of {words}")
        repeats = lookup.repeated(question, cells) if choice.value == "repeat" else None
        answer = Answer(choice.value, cells.get("reason") or None, repeats)
        yield Entry(question, Judge(name, _KINDS[kind]), answer)


def _text(value: object) -> str:
    return "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)
