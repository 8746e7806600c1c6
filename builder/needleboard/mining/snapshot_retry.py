"""Run the tests of a snapshot's drafts that have no checks, since their environment may have been mended."""

from collections import defaultdict
from pathlib import Path

from .alive import Lifetimes
from .checks.check_maker import CheckMaker
from .checks.fix_track import add_held_controls, share_environment, subsystem_candidate
from .drafts import Draft, is_open_subsystem
from .history.fixes import read_fix
from .miner import Miner
from .search import MiningResult


class SnapshotRetry(Miner):
    def mine(self, maker: CheckMaker | None) -> MiningResult:
        project = self.destination.project
        snapshots: dict[Path | str | None, list[Draft]] = defaultdict(list)
        for name, truth in project.truth.items():
            case = project.cases[name]
            if case.draft and case.held == self._options.hold and (case.held or is_open_subsystem(name)):
                snapshots[project.source(name) or case.commit].append(Draft(name, case, truth))
        for code, drafts in snapshots.items():
            if maker and code:
                self._retry(maker, code, drafts)
        return self._result

    def _retry(self, maker: CheckMaker, code: Path | str, drafts: list[Draft]) -> None:
        result, commits = self._result, self._search.commits
        waiting = [draft for draft in drafts if not draft.truth.checks and commits.keys() & _fixes_of(draft)]
        if not waiting:
            return
        shas = dict.fromkeys(sha for draft in waiting for sha in _fixes_of(draft) if sha in commits)
        result.known += [commits[sha] for sha in shas]
        # A held case does not name its commit, but its bugs do.
        mined = (bug.mined for draft in waiting for bug in draft.truth.counting_bugs if bug.mined)
        commit = next(mined).snapshot if isinstance(code, Path) else code
        if commit is None or commit not in commits:
            result.notes.append(
                "No tests were run: the drafts name no commit that --rev reaches. Reject them to start anew."
            )
            return
        fixes = [read_fix(self.repository, commits[sha], None) for sha in shas]
        lifetimes = Lifetimes(self.repository, fixes)
        alive = {bug.fix.commit.sha: bug for bug in lifetimes.alive_in(commit)}
        candidates = []
        for draft in waiting:
            if alive.keys() >= set(own := _fixes_of(draft)):
                candidates.append(subsystem_candidate(maker, commit, draft, [alive[sha] for sha in own]))
            else:
                for sha in commits.keys() & own:
                    result.notes_of(commits[sha]).append(
                        "not on the fix track: a bug of its case has no fix that applies"
                    )
        self._add_checks(candidates)
        if not any(draft.truth.checks for draft in waiting):
            return
        clean = [draft for draft in drafts if not draft.truth.counting_bugs]
        earlier_tracks = {draft.id: draft.case.tracks for draft in clean}
        share_environment(drafts)
        if self._options.hold:
            add_held_controls(
                [draft for draft in drafts if draft.truth.counting_bugs], clean, self.destination
            )
        # The controls are counted too, or the number would tell how many held cases have bugs.
        result.retried |= {draft.id: draft for draft in waiting if draft.truth.checks}
        result.retried |= {
            draft.id: draft for draft in clean if draft.case.tracks != earlier_tracks[draft.id]
        }
        result.beside_retried += [draft.id for draft in drafts if draft.id not in result.retried]


def _fixes_of(draft: Draft) -> list[str]:
    """The fixing commit of each bug that counts. It is empty for a bug that was not mined."""
    return [bug.mined.fix_commit if bug.mined else "" for bug in draft.truth.counting_bugs]
