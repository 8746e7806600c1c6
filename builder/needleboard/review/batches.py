"""Group the questions that each model has yet to answer into calls."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from needleboard.review.evidence import Evidence, EvidenceReader
from needleboard.review.prompt import Prompt
from needleboard.review.questions import Judge, Question, answers_of
from needleboard.review.subjects import FOUND
from needleboard.store.project import Project

# In characters of bugs, code and findings.
BATCH_TEXT = 60_000
QUESTION_TEXT = 300_000

Asked = list[tuple[Question, Evidence]]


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
    evidence_for, given = EvidenceReader(project), cache(partial(answers_of, project))
    groups: dict[tuple[tuple[Judge, ...], object], Asked] = {}
    for question in sorted(questions, key=lambda question: (question.case.id, question.topic[:2])):
        case = question.case.id
        if wanted := tuple(model for model in models if question.topic not in given(case, model)):
            evidence = evidence_for(question)
            if _readable(question, evidence):
                company = question.subject.name, question.entries, project.cases[case].held and case
                groups.setdefault((wanted, company), []).append((question, evidence))
    return [
        Batch([question for question, _ in asked], Prompt(asked), wanted)
        for (wanted, _), group in groups.items()
        for asked in _split(group, size)
    ]


def _split(group: Asked, size: int) -> Iterator[Asked]:
    """The questions on one finding stay together, so that the model sees all of its candidate bugs."""
    batch: Asked = []
    texts: set[str] = set()
    for _, same_item in groupby(group, key=lambda asked: (asked[0].case.id, asked[0].topic[1])):
        added = list(same_item)
        added_texts = {text for _, evidence in added for text in _texts(evidence)}
        if batch and (len(batch) + len(added) > size or sum(map(len, texts | added_texts)) > BATCH_TEXT):
            yield batch
            batch, texts = [], set()
        batch += added
        texts |= added_texts
    yield batch


def _readable(question: Question, evidence: Evidence) -> bool:
    """A cut text could hide what matters, and an outcome without findings has nothing to read."""
    fits = sum(map(len, _texts(evidence))) <= QUESTION_TEXT
    return fits and (bool(evidence.work) or question.subject is not FOUND)


def _texts(evidence: Evidence) -> set[str]:
    return {str(text) for text in (*evidence.bugs, *evidence.code, *evidence.work, *evidence.others.values())}
