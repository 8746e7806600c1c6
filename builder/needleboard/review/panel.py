"""Put batches to a panel of models, and save their answers."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from needleboard.formats.problems import DataError
from needleboard.formats.verdict import Judge, Verdict
from needleboard.public.log import Log, report, say
from needleboard.public.progress import progress_of_calls
from needleboard.store.project import Project
from needleboard.store.writing.saving import add_verdicts
from needleboard.store.writing.transaction import transaction
from needleboard.system.endpoint import Endpoint, Settings

from .asking import ModelJudge
from .batches import BATCH_SIZE, Batch, make_batches
from .prompt import VERSION
from .questions import Answer
from .queue import Queue
from .spending import Budget
from .subjects import FOUND, GENUINE, MATCH


def model_judges(names: Sequence[str]) -> list[Judge]:
    return [Judge(name, "model", VERSION) for name in names]


@dataclass
class Panel:
    """Asks several models, saves their answers, and counts their failures by model and cause."""

    project: Project
    settings: Settings
    models: Sequence[Judge]
    batch_size: int = BATCH_SIZE
    budget: Budget = field(default_factory=Budget)
    # Whether to ask a model only on the tracks that count its answers.
    counted_only: bool = False
    answered: int = 0
    failures: Counter[tuple[str, str]] = field(default_factory=Counter)
    # The fault that stopped the calls about some entries. Their text may be its cause, so other calls go on.
    stopped: dict[frozenset[str], DataError] = field(default_factory=dict)
    # The ids of the questions asked so far, so that a failed one is not paid for twice in this run.
    _asked: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._endpoint = Endpoint(self.settings)
        self._judges = {name: ModelJudge(name, self._endpoint, self.budget) for name, *_ in self.models}

    @property
    def has_failed(self) -> bool:
        return bool(self.failures or self.stopped)

    def answer(self, queue: Queue) -> None:
        """Ask the models the queue's questions.

        A signal raises KeyboardInterrupt, after every answer received is saved.
        """
        # Matches and readings go first: they decide what is unmatched and which fixes are graded.
        for matching in (True, False):
            questions = [
                asked for asked in queue.questions() if (asked.subject in (MATCH, FOUND, GENUINE)) == matching
            ]
            questions = [question for question in questions if question.id not in self._asked]
            self._asked.update(question.id for question in questions)
            batches = make_batches(
                self.project, questions, self.models, self.batch_size, counted_only=self.counted_only
            )
            try:
                self._ask(self.budget.affordable(batches))
            finally:
                for name in {case for batch in batches for case in batch.prompt.cases}:
                    queue.refresh(name)
            queue.redraw()

    def say_outcome(self) -> None:
        log = Log(self.project)
        received = "the answers received" if self.answered else "0 answers"
        say(f"Saved {log.counted(self.answered, 'answer', otherwise=received)}.")
        report(problem for error in self.stopped.values() for problem in error.problems)
        for (model, why), count in sorted(self.failures.items()):
            say(f"{model} failed on {log.counted(count, 'question', otherwise='some questions')}: {why}.")
        for model, judge in self._judges.items():
            for why, excerpts in judge.failed_replies.items():
                shown = (text for cases, text in excerpts.items() if log.shows(*cases))
                say(f"Where {why}, {model} sent: {next(shown, '(shown only in your own terminal)')}")
            if judge.lacks_token_counts:
                say(f"{model} reported no token counts, so a truncated prompt would have gone unnoticed.")

    def _ask(self, batches: Sequence[Batch]) -> None:
        with progress_of_calls(sum(len(batch.models) for batch in batches), Log(self.project)) as called:
            self._endpoint.map(partial(self._ask_models, called=called), batches)

    async def _ask_models(self, batch: Batch, called: Callable[[], None]) -> None:
        if batch.prompt.entries in self.stopped or not self.budget.allows(batch):
            return
        replies: dict[Judge, list[Answer]] = {}
        try:
            for model in batch.models:
                replies[model] = []
                async for answer in self._judges[model.name].answers(batch.prompt):
                    replies[model].append(answer)
                called()
        except DataError as error:
            self.stopped.setdefault(batch.prompt.entries, error)
            if len(batch.models) > 1:
                # The failures of a misnamed model would block every later majority.
                replies.clear()
        finally:
            self._save(batch, replies)

    def _save(self, batch: Batch, replies: dict[Judge, list[Answer]]) -> None:
        """Record failures beside answers, so that the models who did answer cannot pass for a majority."""
        unasked = batch.prompt.failed("the run was interrupted")
        filled = {model: replies.get(model, []) + unasked for model in batch.models}
        by_case: dict[str, list[Verdict]] = {}
        for number, question in enumerate(batch.prompt.questions):
            answers = {model: filled[model][number] for model in batch.models}
            # If every model failed, nothing is saved: the failures would count against the next model tried.
            if any(answer.value is not None for answer in answers.values()):
                verdicts = [question.verdict(model, answer) for model, answer in answers.items()]
                by_case.setdefault(question.case.id, []).extend(verdicts)
        with transaction(self.project.root, "judge") as change:
            add_verdicts(change, self.project, by_case)
        for model, model_answers in replies.items():
            self.answered += sum(answer.value is not None for answer in model_answers)
            self.failures.update(
                (model.name, answer.reason or "") for answer in model_answers if answer.value is None
            )
