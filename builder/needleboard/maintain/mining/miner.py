"""Walk a history, newest first, and draft the cases that a benchmark does not have yet."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import get_args

from needleboard.formats.problems import refusal
from needleboard.formats.truth import Checks, Confidence

from .added_tests import NoChecks, Tests, checks_of, tests_of
from .changes import patch_of
from .code import Code
from .controls import Controls
from .destination import Destination
from .drafts import REVIEW, SCAN, Draft, Source, bug_of
from .fixes import Fix, Size, read_fix
from .messages import Messages, Reason, SetAside
from .origins import Blame, Origin
from .repository import Commit, Repository
from .scopes import neighbourhoods, scope_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    rev: str
    # Commits that the maintainer says are fixes; with any, the history is not searched.
    chosen: list[str]
    limit: int
    since: datetime.date | None
    match: re.Pattern[str] | None
    size: Size
    scope_files: int
    confidence: Confidence
    controls: int
    test_command: str | None


@dataclass(slots=True)
class MiningResult:
    drafts: dict[str, Draft] = field(default_factory=dict)
    # Each fix that was drafted, with what there is to say about it.
    fixes: dict[Commit, list[str]] = field(default_factory=dict)
    known: list[Commit] = field(default_factory=list)
    aside: dict[Commit, SetAside] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    commits: int = 0

    @property
    def read(self) -> int:
        return len(self.fixes) + len(self.known) + len(self.aside)


class Miner:
    """One pass over one repository. It writes nothing."""

    def __init__(
        self, repository: Repository, source: Source, destination: Destination, settings: Settings
    ) -> None:
        self._repository = repository
        self._source = source
        self._destination = destination
        self._settings = settings
        self._tip = repository.resolve(settings.rev)
        self._chosen = list(dict.fromkeys(map(repository.resolve, settings.chosen)))
        self._commits = repository.log(self._tip, *self._chosen)
        self._messages = Messages(self._commits, settings.match)
        self._blame = Blame(repository, self._commits, self._tip)
        self._fingerprints = {mined.fingerprint: mined.fix_commit for mined in destination.mined()}
        self._known = {mined.fix_commit for mined in destination.mined()}
        self._result = MiningResult(commits=len(self._commits))

    def mine(self) -> MiningResult:
        for sha in self._chosen:
            try:
                self._take(self._commits[sha], None)
            except SetAside as aside:
                cause = f"{sha[:10]} gives no new case: {aside}"
                remedy, private = "name another commit", self._destination.has_held_cases
                raise refusal(self._repository.path, cause, remedy, private=private) from None
        if not self._chosen:
            self._walk()
        if self._settings.controls:
            self._add_controls()
        if self._repository.is_shallow:
            self._result.notes.append("The clone is shallow; `git fetch --unshallow` brings older fixes.")
        return self._result

    def _walk(self) -> None:
        result, settings = self._result, self._settings
        merged_in: dict[str, str] = {}
        for commit in self._commits.values():
            if len(result.fixes) + len(result.known) >= settings.limit:
                break
            if settings.since and commit.date < settings.since:
                continue
            try:
                if commit.sha in merged_in:
                    raise SetAside(Reason.PART, merged_in[commit.sha][:10])
                if commit.sha not in self._known:
                    self._messages.require_fix(commit)
                self._take(commit, settings.size)
            except SetAside as aside:
                result.aside[commit] = aside.with_traceback(None)
                if aside.reason not in (Reason.REJECTED, Reason.REVERTED, Reason.BACKPORT, Reason.TAKEN):
                    continue
            if len(commit.parents) > 1:
                branch = self._repository.between(commit.parents[0], commit.sha)
                merged_in |= dict.fromkeys(branch, commit.sha)

    def _take(self, commit: Commit, limit: Size | None) -> None:
        if commit.sha in self._known:
            self._result.known.append(commit)
            return
        fix = read_fix(self._repository, commit, limit)
        if (first := self._fingerprints.setdefault(fix.fingerprint, commit.sha)) != commit.sha:
            raise SetAside(Reason.BACKPORT, f"the same change as {first[:10]}")
        scan_id = self._source.case_id(SCAN, fix.parent)
        if scan_id in self._destination.rejected and not self._chosen:
            raise SetAside(Reason.REJECTED, scan_id)
        notes: list[str] = []
        drafts = list(self._drafts(fix, notes))
        # Even its scan case would publish a bug of the held change.
        if any(map(self._destination.holds, drafts)):
            raise SetAside(Reason.TAKEN, "a held case reviews the same change; add this bug to it yourself")
        refused = {draft.id: reason for draft in drafts if (reason := self._refusal(draft))}
        if len(refused) == len(drafts):
            raise next(iter(refused.values()), SetAside(Reason.TAKEN, "; ".join(notes)))
        for draft in drafts:
            if draft.id in refused:
                notes.append(f"not drafted: {refused[draft.id]}")
            elif (earlier := self._result.drafts.setdefault(draft.id, draft)) is not draft:
                earlier.absorb(draft)
        self._result.fixes[commit] = [draft.id for draft in drafts if draft.id not in refused] + notes

    def _refusal(self, draft: Draft) -> SetAside | None:
        if self._destination.has(draft.id):
            return SetAside(Reason.TAKEN, f"add this bug to the truth of {draft.id} yourself")
        rejected = draft.id in self._destination.rejected and not self._chosen
        return SetAside(Reason.REJECTED, draft.id) if rejected else None

    def _drafts(self, fix: Fix, notes: list[str]) -> Iterator[Draft]:
        origin, tests = self._blame.origin(fix), tests_of(fix)
        tracks = self._destination.benchmark.tracks
        if SCAN in tracks:
            lines: dict[Code, list[int]] = {}
            for spot in fix.spots:
                lines.setdefault(spot.change.before, []).extend(spot.lines)
            groups = neighbourhoods(self._repository, fix.parent, self._settings.scope_files)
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

    def _add_controls(self) -> None:
        result, settings, source = self._result, self._settings, self._source
        found = {commit.sha for commit in (*result.fixes, *result.known)}
        fixes = {sha for sha, commit in self._commits.items() if self._messages.says_fix(commit)}
        fixes |= found | (self._known & self._commits.keys())
        oldest = next((sha for sha in reversed(self._commits) if sha in found), None)
        controls = Controls(self._repository, self._commits, fixes, self._tip, oldest)
        used = {path for case in self._destination.controls(source.name, SCAN) for path in case.scope}
        offers = {
            SCAN: controls.scans(source, settings.scope_files, used),
            REVIEW: controls.reviews(source, self._blame),
        }
        for track in self._destination.benchmark.tracks:
            wanted = max(0, settings.controls - len(self._destination.controls(source.name, track)))
            if track in offers:
                new = (draft for draft in offers[track] if draft.id not in result.drafts)
                new = (draft for draft in new if not (self._refusal(draft) or self._destination.holds(draft)))
                added = {draft.id: draft for draft in islice(new, wanted)}
                result.drafts |= added
                if len(added) < wanted:
                    result.notes.append(
                        f"Only {len(added)} of the {wanted} controls wanted for {track} could be found: "
                        "the other code was fixed or rewritten later."
                    )
