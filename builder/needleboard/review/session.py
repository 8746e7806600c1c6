"""One person's way through the queue: answer, skip and undo."""

from needleboard.formats.verdict import Verdict
from needleboard.review.questions import Answer, Judge, Question, answers_of
from needleboard.review.queue import Queue, queue_order
from needleboard.store.changes import changing
from needleboard.store.saving import add_verdicts, remove_verdict


def unanswered(queue: Queue, judge: Judge, case: str) -> list[Question]:
    """A case's open questions, without those on which the judge has had a say."""
    questions = queue.questions([case])
    given = answers_of(queue.project, case, judge) if questions else {}
    return [question for question in questions if question.topic not in given]


class Session:
    """Each answer is saved at once, and its case is judged again so that moot questions go."""

    def __init__(self, queue: Queue, judge: Judge) -> None:
        self.queue = queue
        self.judge = judge
        # A skip has no verdict.
        self.steps: list[tuple[Question, Verdict | None]] = []
        self._skipped: set[str] = set()
        self._taken_back: Question | None = None
        self._waiting: dict[str, list[Question]] = {}
        self._list_all()

    @property
    def left(self) -> int:
        return sum(map(len, self._waiting.values()))

    @property
    def answered(self) -> int:
        return len(self.steps) - len(self._skipped)

    def current(self) -> Question | None:
        if self._taken_back:
            return self._taken_back
        if not self.left:
            # Matches made in this session can have changed who is in a sample.
            self.queue.redraw()
            self._list_all()
        return min(
            (waiting[0] for waiting in self._waiting.values() if waiting), key=queue_order, default=None
        )

    def answer(self, question: Question, answer: Answer) -> None:
        verdict = question.verdict(self.judge, answer)
        with changing(self.queue.project.root, "review") as change:
            add_verdicts(change, self.queue.project, {question.case.id: [verdict]})
        self.steps.append((question, verdict))
        self._changed(question.case.id)

    def skip(self, question: Question) -> None:
        self._skipped.add(question.id)
        self.steps.append((question, None))
        self._changed(question.case.id)

    def undo(self) -> bool:
        """Take back the last answer or skip, if there is one."""
        if not self.steps:
            return False
        question, verdict = self.steps[-1]
        if verdict:
            with changing(self.queue.project.root, "review") as change:
                remove_verdict(change, self.queue.project, question.case.id, verdict)
        self.steps.pop()
        self._skipped.discard(question.id)
        self._changed(question.case.id)
        self._taken_back = question
        return True

    def _changed(self, case: str) -> None:
        self._taken_back = None
        self.queue.refresh(case)
        self._list(case)

    def _list(self, case: str) -> None:
        questions = unanswered(self.queue, self.judge, case)
        self._waiting[case] = [question for question in questions if question.id not in self._skipped]

    def _list_all(self) -> None:
        for case in self.queue.cases:
            self._list(case)
