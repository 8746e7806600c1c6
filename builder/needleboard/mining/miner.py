"""What the ways of mining share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from needleboard.formats.problems import refusal

from .checks.check_maker import CheckMaker
from .checks.fix_track import Candidate, add_checks
from .destination import Destination
from .drafts import Source
from .history.fixes import Fix
from .history.repository import Repository
from .labelling import Evidence, Labeller
from .search import MiningResult, Request, Search

# The share of calls that may fail. A provider's filter can refuse a few commits however often it is asked.
_MAY_FAIL = 0.1
_CALLS_PER_REPORT = 20


@dataclass
class Miner(ABC):
    """Makes drafts from one repository for one benchmark. It writes nothing but the models' answers."""

    repository: Repository
    source: Source
    destination: Destination
    request: Request
    on_progress: Callable[[str], None]

    def __post_init__(self) -> None:
        self._options = self.request.options
        self._search = Search(self.repository, self.destination, self.request)
        self._result = self._search.result

    @abstractmethod
    def mine(self, maker: CheckMaker | None) -> MiningResult:
        """With a maker, the fixes' tests are run too."""

    def _label(self, fixes: list[Fix]) -> list[Fix]:
        """The fixes with what the models make of them, if there are models."""
        if not (fixes and (panel := self.request.panel)):
            return fixes
        project = self.destination.project
        # The answers tell of held bugs, so they are kept beside those.
        labeller = Labeller(panel, project.benchmark, project.held_folder or project.root)
        questions = [(model, Evidence.of_fix(fix)) for fix in fixes for model in panel.models]
        answered = count(1)

        def report() -> None:
            if (number := next(answered)) % _CALLS_PER_REPORT == 0:
                self.on_progress(f"Asked the models {number:,} of {len(questions):,} questions")

        answers = iter(labeller.label(questions, report))
        self._result.calls += labeller.calls
        if labeller.failures.total() > max(1, _MAY_FAIL * len(questions)):
            (model, why), _ = labeller.failures.most_common(1)[0]
            remedy = "run the command again, which asks only what is missing, or go on without a model"
            raise refusal(panel.settings.address.url, f"too many calls to {model} failed: {why}", remedy)
        by_fix = ([next(answers) for _ in panel.models] for _ in fixes)
        return [replace(fix, labels=tuple(filter(None, own))) for fix, own in zip(fixes, by_fix, strict=True)]

    def _add_checks(self, candidates: Sequence[Candidate]) -> None:
        add_checks(candidates, self.destination, self._result, self.on_progress)
