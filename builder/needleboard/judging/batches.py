"""Group the questions that each model has yet to answer into calls."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from needleboard.judging.exhibits import Exhibit, Exhibits
from needleboard.judging.prompt import Prompt
from needleboard.judging.questions import Judge, Question, answers_of
from needleboard.judging.subjects import FOUND
from needleboard.load.project import Project

# In characters of bugs, code and findings.
BATCH_TEXT = 60_000
QUESTION_TEXT = 300_000

Asked = list[tuple[Question, Exhibit]]


class Batch(NamedTuple):
    """Questions that go, in one call each, to some of the models."""

    questions: list[Question]
    prompt: Prompt
    models: tuple[Judge, ...]


def make_batches(
    project: Project, questions: Sequence[Question], models: Sequence[Judge], size: int
) -> list[Batch]:
    """A call holds only text that the same entries sent, so no vendor's words reach a rival's verdict.

    A held case shares a call with no other case, since a reason may quote anything in the call.
    """
    exhibits, given = Exhibits(project), cache(partial(answers_of, project))
    groups: dict[tuple[tuple[Judge, ...], object], Asked] = {}
    for question in sorted(questions, key=lambda question: (question.case.id, question.topic[:2])):
        case = question.case.id
        if wanted := tuple(model for model in models if question.topic not in given(case, model)):
            exhibit = exhibits(question)
            # A cut text could hide what matters, and an outcome without findings has nothing to read.
            if _length([(question, exhibit)]) <= QUESTION_TEXT and (
                exhibit.work or question.subject is not FOUND
            ):
                company = question.subject.name, question.entries, project.cases[case].held and case
                groups.setdefault((wanted, company), []).append((question, exhibit))
    return [
        Batch([question for question, _ in asked], Prompt(asked), wanted)
        for (wanted, _), group in groups.items()
        for asked in _split(group, size)
    ]


def _split(group: Asked, size: int) -> Iterator[Asked]:
    """The questions on one finding stay together, so that the model sees all of its candidate bugs."""
    batch: Asked = []
    for _, same_item in groupby(group, key=lambda asked: (asked[0].case.id, asked[0].topic[1])):
        longer = [*batch, *same_item]
        if batch and (len(longer) > size or _length(longer) > BATCH_TEXT):
            yield batch
            longer = longer[len(batch) :]
        batch = longer
    yield batch


def _length(asked: Asked) -> int:
    texts = {
        str(text) for _, one in asked for text in (*one.bugs, *one.code, *one.work, *one.others.values())
    }
    return sum(map(len, texts))
