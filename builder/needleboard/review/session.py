"""One person's way through the queue."""

from collections.abc import Sequence

from needleboard.formats.verdict import Judge, Verdict
from needleboard.store.writing.saving import add_verdicts, remove_verdicts
from needleboard.store.writing.transaction import transaction

from .questions import Answer, Question
from .queue import Queue, grouped, queue_order, unanswered

Group = list[Question]


class Session:
    """Saves each answer at once, and judges its case again to drop the questions that it made needless."""

    def __init__(self, queue: Queue, judge: Judge) -> None:
        self.queue = queue
        self.judge = judge
        # Each group that was answered or skipped, with its verdicts. A skipped group has none.
        self.steps: list[tuple[Group, list[Verdict]]] = []
        self.skipped: set[str] = set()
        self._taken_back: Group | None = None
        self._waiting: dict[str, list[Group]] = {}
        for case in queue.cases:
            self._list(case)

    @property
    def left(self) -> int:
        return sum(map(len, self._waiting.values()))

    @property
    def answered(self) -> int:
        return sum(bool(verdicts) for _, verdicts in self.steps)

    @property
    def saved(self) -> int:
        return sum(len(verdicts) for _, verdicts in self.steps)

    def current(self) -> Group | None:
        if self._taken_back:
            return self._taken_back
        if not self.left:
            # Matches made in this session can have changed which findings are in a sample.
            for case in self.queue.redraw() & self._waiting.keys():
                self._list(case)
        firsts = (waiting[0] for waiting in self._waiting.values() if waiting)
        return min(firsts, key=lambda group: queue_order(group[0]), default=None)

    def answer(self, group: Group, answer: Answer, only: Sequence[Question] = ()) -> None:
        """Give one answer to a whole group, or to some of it."""
        case = group[0].case.id
        verdicts = [question.verdict(self.judge, answer) for question in only or group]
        with transaction(self.queue.project.root, "review") as change:
            add_verdicts(change, self.queue.project, {case: verdicts})
        self.steps.append((group, verdicts))
        self._changed(case)

    def skip(self, group: Group) -> None:
        self.skipped |= {question.id for question in group}
        self.steps.append((group, []))
        self._changed(group[0].case.id)

    def undo(self) -> bool:
        """Take back the last answer or skip, if there is one."""
        if not self.steps:
            return False
        group, verdicts = self.steps[-1]
        if verdicts:
            with transaction(self.queue.project.root, "review") as change:
                remove_verdicts(change, self.queue.project, group[0].case.id, verdicts)
        self.steps.pop()
        self.skipped -= {question.id for question in group}
        self._changed(group[0].case.id)
        self._taken_back = group
        return True

    def _changed(self, case: str) -> None:
        self._taken_back = None
        self.queue.refresh(case)
        self._list(case)

    def _list(self, case: str) -> None:
        questions = unanswered(self.queue, self.judge, case)
        self._waiting[case] = grouped(question for question in questions if question.id not in self.skipped)
