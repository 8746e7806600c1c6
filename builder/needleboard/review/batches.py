"""Which questions share a call."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from needleboard.formats.verdict import Judge
from needleboard.matching.rulings import is_eligible
from needleboard.store.project import Project

from .evidence import Evidence, EvidenceReader
from .prompt import MOST_TRIAGE_QUESTIONS, Asked, Prompt
from .questions import Question, answers_of
from .subjects import FOUND, TRIAGE

BATCH_SIZE = 24
# The most characters of bugs, code and findings in one call, and in one question.
BATCH_TEXT = 60_000
QUESTION_TEXT = 300_000


class Batch(NamedTuple):
    """A prompt, and the models that are each sent it in one call."""

    prompt: Prompt
    models: tuple[Judge, ...]


def make_batches(
    project: Project,
    questions: Sequence[Question],
    models: Sequence[Judge],
    size: int = BATCH_SIZE,
    *,
    counted_only: bool = False,
) -> list[Batch]:
    """Group the questions that the models have not answered into calls.

    A call holds only text that the same entries sent, so no vendor's words sway a rival's call. A held
    case shares a call with no other case, since a reason may quote anything in the call. With `counted_only`,
    a model is asked only on the tracks that count its answers.
    """
    evidence_for, given = EvidenceReader(project), cache(partial(answers_of, project))
    groups: dict[tuple[tuple[Judge, ...], object], Asked] = {}
    for question in sorted(questions, key=lambda question: (question.case.id, question.topic[:2])):
        case, track = question.case.id, project.benchmark.tracks[question.case.track]
        eligible = (model for model in models if not counted_only or is_eligible(model, track))
        if wanted := tuple(model for model in eligible if question.topic not in given(case, model)):
            evidence = evidence_for(question)
            if _can_be_asked(question, evidence):
                batch_key = question.subject.name, question.entries, project.cases[case].held and case
                groups.setdefault((wanted, batch_key), []).append((question, evidence))
    return [
        Batch(Prompt(asked), wanted) for (wanted, _), group in groups.items() for asked in _split(group, size)
    ]


def halves(prompt: Prompt) -> tuple[Prompt, Prompt]:
    """Split a prompt in two, between findings if it has more than one."""
    asked = prompt.asked
    places = range(1, len(asked))
    between_items = [place for place in places if _item(asked[place - 1]) != _item(asked[place])]
    middle = min(between_items or places, key=lambda place: abs(2 * place - len(asked)))
    return Prompt(asked[:middle]), Prompt(asked[middle:])


def _item(asked: tuple[Question, Evidence]) -> tuple[str, str]:
    return asked[0].case.id, asked[0].topic[1]


def _split(group: Asked, size: int) -> Iterator[Asked]:
    """Cut a group into batches. A finding's questions stay together, so the model sees all its bugs."""
    if group[0][0].subject is TRIAGE:
        size = min(size, MOST_TRIAGE_QUESTIONS)
    batch: Asked = []
    texts: set[str] = set()
    for _, same_item in groupby(group, key=_item):
        added = list(same_item)
        added_texts = {text for _, evidence in added for text in _texts(evidence)}
        if batch and (len(batch) + len(added) > size or sum(map(len, texts | added_texts)) > BATCH_TEXT):
            yield batch
            batch, texts = [], set()
        batch += added
        texts |= added_texts
    yield batch


def _can_be_asked(question: Question, evidence: Evidence) -> bool:
    """Whether a model can be asked: the text fits uncut, and a `found` question has findings to read."""
    fits = sum(map(len, _texts(evidence))) <= QUESTION_TEXT
    return fits and (bool(evidence.work) or question.subject is not FOUND)


def _texts(evidence: Evidence) -> set[str]:
    return {str(text) for text in (*evidence.bugs, *evidence.code, *evidence.work, *evidence.others.values())}
