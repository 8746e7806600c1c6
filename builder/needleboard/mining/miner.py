"""What the ways of mining share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from .checks.check_maker import CheckMaker
from .checks.fix_track import Candidate, add_checks
from .destination import Destination
from .drafts import Source
from .history.repository import Repository
from .search import MiningResult, Search, Settings


class Miner(ABC):
    """Makes drafts from one repository for one benchmark. It writes nothing."""

    def __init__(
        self,
        repository: Repository,
        source: Source,
        destination: Destination,
        settings: Settings,
        on_progress: Callable[[str], None],
    ) -> None:
        self._repository = repository
        self._source = source
        self._destination = destination
        self._settings = settings
        self._on_progress = on_progress
        self._search = Search(repository, destination, settings)
        self._result = self._search.result

    @abstractmethod
    def mine(self, maker: CheckMaker | None) -> MiningResult:
        """With a maker, the fixes' tests are run too."""

    def _add_checks(self, candidates: Sequence[Candidate]) -> None:
        add_checks(candidates, self._destination, self._result, self._on_progress)
