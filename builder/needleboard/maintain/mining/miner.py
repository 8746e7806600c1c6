"""Draft open cases: each fix on its own parent, and on the change that brought its bug in."""

from collections.abc import Iterator
from itertools import islice
from typing import get_args

from needleboard.formats.truth import Checks, Confidence

from .added_tests import NoChecks, Tests, checks_of, tests_of
from .changes import patch_of
from .code import Code
from .controls import Controls
from .destination import Destination
from .drafts import REVIEW, SCAN, Draft, Source, bug_of
from .fixes import Fix
from .giveaways import Giveaways, is_held_already
from .messages import Reason, SetAside
from .origins import Origin
from .repository import Repository
from .scopes import SCOPE_FILES, neighbourhoods, scope_of
from .search import MiningResult, Search, Settings


class Miner:
    """It writes nothing."""

    def __init__(
        self, repository: Repository, source: Source, destination: Destination, settings: Settings
    ) -> None:
        self._repository = repository
        self._source = source
        self._destination = destination
        self._settings = settings
        self._scope_files = settings.scope_files or SCOPE_FILES
        self._search = Search(repository, destination, settings)
        self._result = self._search.result
        self._giveaways = Giveaways(repository, destination.project)

    def mine(self) -> MiningResult:
        self._search.run(self._take)
        if self._settings.controls:
            self._add_controls(self._settings.controls)
        if self._result.drafts and is_held_already(self._repository, self._source, self._destination.project):
            self._result.notes.append(
                "This repository has held cases. Open cases name its clone, and whoever can read that "
                "can read the held fixes: reject these drafts unless its history is public anyway."
            )
        return self._result

    def _take(self, fix: Fix) -> list[str]:
        scan_id = self._source.case_id(SCAN, fix.parent)
        if scan_id in self._destination.rejected and not self._settings.chosen:
            raise SetAside(Reason.REJECTED, scan_id)
        notes: list[str] = []
        drafts = list(self._drafts(fix, notes))
        # Even its scan case would publish a bug of the held change.
        if any(map(self._destination.holds, drafts)):
            raise SetAside(Reason.TAKEN, "a held case reviews the same change; add this bug to it yourself")
        if any(map(self._gives_away, drafts)):
            raise SetAside(Reason.TELLING)
        refused = {draft.id: reason for draft in drafts if (reason := self._refusal(draft))}
        if len(refused) == len(drafts):
            raise next(iter(refused.values()), SetAside(Reason.TAKEN, "; ".join(notes)))
        for draft in drafts:
            if draft.id in refused:
                notes.append(f"not drafted: {refused[draft.id]}")
            elif (earlier := self._result.drafts.setdefault(draft.id, draft)) is not draft:
                earlier.absorb(draft)
        return [draft.id for draft in drafts if draft.id not in refused] + notes

    def _gives_away(self, draft: Draft) -> bool:
        return bool(self._giveaways.by_draft(draft))

    def _refusal(self, draft: Draft) -> SetAside | None:
        if self._destination.has(draft.id):
            return SetAside(Reason.TAKEN, f"add this bug to the truth of {draft.id} yourself")
        rejected = draft.id in self._destination.rejected and not self._settings.chosen
        return SetAside(Reason.REJECTED, draft.id) if rejected else None

    def _drafts(self, fix: Fix, notes: list[str]) -> Iterator[Draft]:
        origin, tests = self._search.blame.origin(fix), tests_of(fix)
        tracks = self._destination.benchmark.tracks
        if SCAN in tracks:
            lines: dict[Code, list[int]] = {}
            for spot in fix.spots:
                lines.setdefault(spot.change.before, []).extend(spot.lines)
            groups = neighbourhoods(self._repository, fix.parent, self._scope_files)
            scope = scope_of(groups, {code.path for code in lines})
            bug = bug_of(fix, origin, tests.names, lines.items())
            yield self._source.scan(fix.parent, fix.language, scope, [bug], self._repair(fix, tests, notes))
        if REVIEW in tracks:
            if doubt := self._doubt(origin):
                notes.append(f"no review case: blame points at {origin.commit.sha[:10]}, but {doubt}")
            else:
                bug = bug_of(fix, origin, tests.names, origin.lines)
                diff = patch_of(self._repository, origin.commit)
                yield self._source.review(origin.commit.sha, fix.language, diff, [bug])

    def _doubt(self, origin: Origin) -> str | None:
        levels = get_args(Confidence)
        unsure = levels.index(origin.confidence) < levels.index(self._settings.confidence)
        return origin.unreviewable or (
            f"{origin.evidence} ({origin.confidence} confidence)" if unsure else None
        )

    def _repair(self, fix: Fix, tests: Tests, notes: list[str]) -> tuple[str, Checks] | None:
        if not (command := self._settings.test_command):
            return None
        try:
            return self._destination.fix_track(), checks_of(self._repository, fix, tests, command)
        except NoChecks as why:
            notes.append(f"not on the fix track: {why}")
            return None

    def _add_controls(self, number: int) -> None:
        result, source = self._result, self._source
        found = {commit.sha for commit in (*result.fixes, *result.known)}
        fixes = {
            sha for sha, commit in self._search.commits.items() if self._search.messages.says_fix(commit)
        }
        fixes |= found | (self._search.known & self._search.commits.keys())
        oldest = next((sha for sha in reversed(self._search.commits) if sha in found), None)
        controls = Controls(self._repository, self._search.commits, fixes, self._search.tip, oldest)
        used = {path for case in self._destination.controls(source.name, SCAN) for path in case.scope}
        offers = {
            SCAN: controls.scans(source, self._scope_files, used),
            REVIEW: controls.reviews(source, self._search.blame),
        }
        for track in self._destination.benchmark.tracks:
            wanted = max(0, number - len(self._destination.controls(source.name, track)))
            if track in offers:
                new = (draft for draft in offers[track] if draft.id not in result.drafts)
                new = (draft for draft in new if not (self._refusal(draft) or self._destination.holds(draft)))
                new = (draft for draft in new if not self._gives_away(draft))
                added = {draft.id: draft for draft in islice(new, wanted)}
                result.drafts |= added
                if len(added) < wanted:
                    result.notes.append(
                        f"Only {len(added)} of the {wanted} controls wanted for {track} could be found: "
                        "the other code was fixed or rewritten later."
                    )
