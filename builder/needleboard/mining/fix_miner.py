"""Draft open cases: each fix on its own parent, and on the change that brought its bug in."""

from functools import cached_property, partial
from itertools import islice

from .checks.check_maker import CheckMaker
from .checks.fix_track import Candidate
from .controls import Controls
from .drafts import REVIEW, SCAN, Draft, bug_of, review_doubt, review_draft
from .giveaways import Giveaways, is_held_already
from .history.code import Code
from .history.fixes import Fix, read_fix
from .history.messages import Reason, SetAside
from .miner import Miner
from .scopes import SCOPE_FILES, neighbourhoods, scope_of
from .search import MiningResult


class FixMiner(Miner):
    def mine(self, maker: CheckMaker | None) -> MiningResult:
        self._search.run(self._take, self._label)
        if maker:
            self._run_tests(maker)
        if self._options.controls:
            self._add_controls(self._options.controls)
        if self._result.drafts and is_held_already(self.repository, self.source, self.destination.project):
            self._result.notes.append(
                "This repository has held cases. Open cases name its clone, and whoever can read that "
                "can read the held fixes: reject these drafts unless its history is public anyway."
            )
        return self._result

    @property
    def _scope_files(self) -> int:
        return self._options.scope_files or SCOPE_FILES

    @cached_property
    def _giveaways(self) -> Giveaways:
        return Giveaways(self.repository, self.destination.project)

    def _take(self, fix: Fix) -> list[str]:
        scan_id = self.source.case_id(SCAN, fix.parent)
        if self._is_rejected(scan_id):
            raise SetAside(Reason.REJECTED, scan_id)
        drafts, notes = self._drafts(fix)
        # Even its scan case would publish a bug of the held change.
        if any(map(self.destination.holds, drafts)):
            raise SetAside(Reason.TAKEN, "a held case reviews the same change; add this bug to it yourself")
        if any(map(self._giveaways.by_draft, drafts)):
            raise SetAside(Reason.TELLING)
        refused = {draft.id: reason for draft in drafts if (reason := self._refusal(draft))}
        if len(refused) == len(drafts):
            raise next(iter(refused.values()), SetAside(Reason.TAKEN, "; ".join(notes)))
        for draft in drafts:
            if draft.id in refused:
                notes.append(f"not drafted: {refused[draft.id]}")
            else:
                self._result.add(draft)
        return [draft.id for draft in drafts if draft.id not in refused] + notes

    def _refusal(self, draft: Draft) -> SetAside | None:
        if self.destination.has(draft.id):
            return SetAside(Reason.TAKEN, f"add this bug to the truth of {draft.id} yourself")
        return SetAside(Reason.REJECTED, draft.id) if self._is_rejected(draft.id) else None

    def _is_rejected(self, name: str) -> bool:
        """Whether a draft was rejected. Naming its fix with --commit brings it back."""
        return name in self.destination.rejected and not self.request.chosen

    def _drafts(self, fix: Fix) -> tuple[list[Draft], list[str]]:
        """A fix's drafts, and the reason if it gives no review case."""
        drafts, notes = [], []
        origin, tracks = self._search.blame.origin(fix), self.destination.benchmark.tracks
        if SCAN in tracks:
            lines: dict[Code, list[int]] = {}
            for spot in fix.spots:
                lines.setdefault(spot.change.before, []).extend(spot.lines)
            groups = neighbourhoods(self.repository, fix.parent, self._scope_files)
            scope = scope_of(groups, {code.path for code in lines})
            bug = bug_of(fix, origin, lines.items())
            drafts.append(self.source.scan(fix.parent, fix.language, scope, [bug]))
        if REVIEW in tracks:
            if doubt := review_doubt(origin, self._options.confidence):
                notes.append(doubt)
            else:
                drafts.append(review_draft(self.repository, self.source, fix, origin))
        return drafts, notes

    def _run_tests(self, maker: CheckMaker) -> None:
        """Earlier drafts that have no checks are tried too, since their environment may have been mended."""
        result, project = self._result, self.destination.project
        candidates = []
        for commit in (*result.fixes, *result.known):
            # A shallow clone may end at an earlier fix.
            if not commit.parents:
                continue
            name = self.source.case_id(SCAN, commit.parents[0])
            if name in project.truth and project.cases[name].draft and not project.truth[name].checks:
                result.retried[name] = Draft(name, project.cases[name], project.truth[name])
            if not (draft := (result.drafts | result.retried).get(name)):
                continue
            if [bug.mined and bug.mined.fix_commit for bug in draft.truth.counting_bugs] == [commit.sha]:
                fix = read_fix(self.repository, commit, None)
                candidates.append(
                    Candidate(draft, [commit], partial(maker.for_fix, fix, draft.case.environment))
                )
            else:
                result.notes_of(commit).append("not on the fix track: its case has another bug too")
        self._add_checks(candidates)
        result.retried = {name: draft for name, draft in result.retried.items() if draft.truth.checks}

    def _add_controls(self, number: int) -> None:
        result, source = self._result, self.source
        found = {commit.sha for commit in (*result.fixes, *result.known)}
        fixes = {
            sha for sha, commit in self._search.commits.items() if self._search.messages.says_fix(commit)
        }
        fixes |= found | (self._search.known & self._search.commits.keys())
        oldest = next((sha for sha in reversed(self._search.commits) if sha in found), None)
        controls = Controls(self.repository, self._search.commits, fixes, self._search.tip, oldest)
        used = {path for case in self.destination.controls(source.name, SCAN) for path in case.scope}
        offers = {
            SCAN: controls.scans(source, self._scope_files, used),
            REVIEW: controls.reviews(source, self._search.blame),
        }
        for track in self.destination.benchmark.tracks:
            wanted = max(0, number - len(self.destination.controls(source.name, track)))
            if track in offers:
                new = (draft for draft in offers[track] if draft.id not in result.drafts)
                new = (draft for draft in new if not (self._refusal(draft) or self.destination.holds(draft)))
                new = (draft for draft in new if not self._giveaways.by_draft(draft))
                added = {draft.id: draft for draft in islice(new, wanted)}
                result.drafts |= added
                if len(added) < wanted:
                    result.notes.append(
                        f"Only {len(added)} of the {wanted} controls wanted for {track} could be found: "
                        "the other code was fixed or rewritten later."
                    )
