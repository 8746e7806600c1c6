"""Put drafts on the fix track, where their fixes' tests fail before and pass after."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from needleboard.formats.problems import quoted
from needleboard.formats.truth import Checks
from needleboard.mining.alive import AliveBug
from needleboard.mining.destination import Destination
from needleboard.mining.drafts import Draft
from needleboard.mining.history.repository import Commit
from needleboard.mining.search import MiningResult
from needleboard.store.code.demands import untold
from needleboard.system.process import in_threads

from .check_maker import CheckMaker
from .fix_tests import NoChecks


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
                candidate.draft.join(destination.fix_track())
                result.environments.add(case.environment)
                if demands := untold(destination.benchmark, case, truth):
                    notes.append(f"its tests demand what no prompt tells: {', '.join(map(quoted, demands))}")
            for commit in candidate.fixes:
                result.notes_of(commit).extend(notes)


def subsystem_candidate(maker: CheckMaker, commit: str, draft: Draft, bugs: list[AliveBug]) -> Candidate:
    def measure() -> tuple[Checks, str]:
        if draft.case.scope and any(path not in draft.case.scope for bug in bugs for path in bug.lines):
            raise NoChecks("a bug reaches outside the scope")
        return maker.for_bugs(commit, bugs, draft.case.environment)

    return Candidate(draft, [bug.fix.commit for bug in bugs], measure)


def share_environment(drafts: Sequence[Draft]) -> None:
    """Give all of a snapshot's cases the environment, or it would show which of them have bugs."""
    environment = next((draft.case.environment for draft in drafts if draft.truth.checks), None)
    for draft in drafts:
        draft.case.environment = draft.case.environment or environment


def add_held_controls(buggy: Sequence[Draft], clean: Sequence[Draft], destination: Destination) -> None:
    """Put controls on the fix track in the same share as the cases with bugs, so the track tells nothing."""
    if not (fixable := sum(bool(draft.truth.checks) for draft in buggy)):
        return
    share, track = round(len(clean) * fixable / len(buggy)), destination.fix_track()
    if fixable < len(buggy):
        share = max(1, min(share, len(clean) - 1))
    for draft in sorted(clean, key=lambda draft: track not in (draft.case.tracks or [track]))[:share]:
        draft.join(track)


def _measured(candidate: Candidate) -> tuple[Candidate, tuple[Checks, str] | NoChecks]:
    try:
        return candidate, candidate.measure()
    except NoChecks as why:
        return candidate, why
