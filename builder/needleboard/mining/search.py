"""Walk a history, newest first, for the fixes that a benchmark does not have yet."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from needleboard.formats.limits import MIB, PATCH_BYTES
from needleboard.formats.problems import refusal
from needleboard.formats.truth import Confidence

from .destination import Destination
from .drafts import Draft
from .history.behaviour import require_changed_behaviour, require_sign_of_bug
from .history.fixes import Fix, Size, read_fix
from .history.issues import issue_of
from .history.messages import Messages, Reason, SetAside
from .history.origins import Blame
from .history.repository import Commit, Repository

# Takes a fix and gives what there is to say about it, or sets it aside.
Take = Callable[[Fix], list[str]]
# What holds against a merged fix holds against each of its commits.
_WHOLE_BRANCH = (Reason.REJECTED, Reason.REVERTED, Reason.BACKPORT, Reason.TAKEN, Reason.TELLING)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    rev: str
    # Commits that the maintainer says are fixes; with any, the history is not searched.
    chosen: list[str]
    limit: int
    since: datetime.date | None
    match: re.Pattern[str] | None
    size: Size
    # These two are None where the maintainer leaves them to the command.
    scope_files: int | None
    controls: int | None
    confidence: Confidence
    hold: bool
    # The texts of the repository's issues, by number.
    issues: dict[int, str]


@dataclass(slots=True)
class MiningResult:
    drafts: dict[str, Draft] = field(default_factory=dict)
    # Each fix that was drafted, with what there is to say about it.
    fixes: dict[Commit, list[str]] = field(default_factory=dict)
    known: list[Commit] = field(default_factory=list)
    aside: dict[Commit, SetAside] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Those that tell of held cases.
    held_notes: list[str] = field(default_factory=list)
    commits: int = 0
    # The archive that held drafts share, by its path in the benchmark's folder.
    sources: dict[str, bytes] = field(default_factory=dict)
    # Earlier drafts that are on the fix track now, and the others of their snapshot.
    retried: dict[str, Draft] = field(default_factory=dict)
    beside_retried: list[str] = field(default_factory=list)
    # What there is to say about earlier drafts' fixes.
    known_notes: dict[Commit, list[str]] = field(default_factory=dict)
    # The ids of those in which tests were run.
    environments: set[str] = field(default_factory=set)

    def add(self, draft: Draft) -> None:
        if (earlier := self.drafts.setdefault(draft.id, draft)) is not draft:
            earlier.absorb(draft)

    def notes_of(self, fix: Commit) -> list[str]:
        return self.fixes[fix] if fix in self.fixes else self.known_notes.setdefault(fix, [])

    @property
    def read(self) -> int:
        return len(self.fixes) + len(self.known) + len(self.aside)


class Search:
    """One pass over one repository. It writes nothing."""

    def __init__(self, repository: Repository, destination: Destination, settings: Settings) -> None:
        self._repository = repository
        self._settings = settings
        self._is_secret = settings.hold or destination.has_held_cases
        self.tip = repository.resolve(settings.rev)
        self._chosen = list(dict.fromkeys(map(repository.resolve, settings.chosen)))
        self.commits = repository.log(self.tip, *self._chosen)
        self.messages = Messages(self.commits, settings.match)
        self.blame = Blame(repository, self.commits, self.tip)
        self._fingerprints = {mined.fingerprint: mined.fix_commit for mined in destination.mined()}
        self.known = {mined.fix_commit for mined in destination.mined()}
        self.result = MiningResult(commits=len(self.commits))

    def run(self, take: Take) -> None:
        for sha in self._chosen:
            try:
                self._read(self.commits[sha], None, take)
            except SetAside as aside:
                cause, remedy = f"{sha[:10]} gives no new case: {aside}", "name another commit"
                raise refusal(self._repository.path, cause, remedy, private=self._is_secret) from None
        if not self._chosen:
            self._walk(take)
        if self._repository.is_shallow:
            self.result.notes.append("The clone is shallow; `git fetch --unshallow` brings older fixes.")

    def _walk(self, take: Take) -> None:
        result, settings = self.result, self._settings
        merged_in: dict[str, str] = {}
        for commit in self.commits.values():
            if len(result.fixes) + len(result.known) >= settings.limit:
                break
            if settings.since and commit.date < settings.since:
                continue
            try:
                if commit.sha in merged_in:
                    raise SetAside(Reason.PART, merged_in[commit.sha][:10])
                if commit.sha not in self.known:
                    self.messages.require_fix(commit)
                self._read(commit, settings.size, take)
            except SetAside as aside:
                result.aside[commit] = aside.with_traceback(None)
                if aside.reason not in _WHOLE_BRANCH:
                    continue
            if len(commit.parents) > 1:
                branch = self._repository.between(commit.parents[0], commit.sha)
                merged_in |= dict.fromkeys(branch, commit.sha)

    def _read(self, commit: Commit, limit: Size | None, take: Take) -> None:
        if commit.sha in self.known:
            self.result.known.append(commit)
            return
        fix = read_fix(self._repository, commit, limit)
        # A few very long lines would make a truth file too large to be read again.
        if len(fix.patch) > PATCH_BYTES:
            raise SetAside(Reason.SPRAWLING, f"its diff is larger than {PATCH_BYTES // MIB} MiB")
        if limit:
            require_changed_behaviour(fix)
        if limit and not self._settings.match:
            require_sign_of_bug(fix)
        if (first := self._fingerprints.setdefault(fix.fingerprint, commit.sha)) != commit.sha:
            raise SetAside(Reason.BACKPORT, f"the same change as {first[:10]}")
        self.result.fixes[commit] = take(replace(fix, issue=self._issue(fix)))

    def _issue(self, fix: Fix) -> str | None:
        if not self._settings.issues:
            return None
        commits = (self.commits[sha] for sha in self._repository.between(fix.parent, fix.commit.sha))
        return issue_of(fix, [f"{one.subject}\n{one.body}" for one in commits], self._settings.issues)
