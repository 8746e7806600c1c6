"""Put drafts on the fix track, where their fixes' tests fail before and pass after."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from needleboard.formats.problems import quoted
from needleboard.formats.truth import Checks
from needleboard.store.demands import untold
from needleboard.system.process import in_threads

from .destination import Destination
from .drafts import Draft
from .fix_tests import NoChecks
from .repository import Commit
from .search import MiningResult


class Candidate(NamedTuple):
    draft: Draft
    fixes: list[Commit]
    # Runs the tests, and gives the checks and their environment.
    measure: Callable[[], tuple[Checks, str]]


def add_checks(
    candidates: Sequence[Candidate],
    destination: Destination,
    result: MiningResult,
    on_progress: Callable[[str], None],
) -> None:
    with in_threads(_measured, candidates, None) as outcomes:
        for done, (candidate, outcome) in enumerate(outcomes, 1):
            on_progress(f"Ran the tests of {done:,} of {len(candidates):,} cases")
            case, truth, notes = candidate.draft.case, candidate.draft.truth, []
            if isinstance(outcome, NoChecks):
                notes.append(f"not on the fix track: {outcome}")
                result.environments |= {outcome.environment} if outcome.environment else set()
            else:
                truth.checks, case.environment = outcome
                case.tracks = [*(case.tracks or ()), destination.fix_track()]
                result.environments.add(case.environment)
                if demands := untold(destination.benchmark, case, truth):
                    notes.append(f"its tests demand what no prompt tells: {', '.join(map(quoted, demands))}")
            for commit in candidate.fixes:
                result.notes_of(commit).extend(notes)


def _measured(candidate: Candidate) -> tuple[Candidate, tuple[Checks, str] | NoChecks]:
    try:
        return candidate, candidate.measure()
    except NoChecks as why:
        return candidate, why
