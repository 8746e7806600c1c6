"""Walk a history, newest first, for the commits that may fix a bug that a benchmark does not have yet."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from needleboard.formats.limits import MIB, PATCH_BYTES
from needleboard.formats.problems import refusal
from needleboard.formats.repositories import MiningOptions

from .destination import Destination
from .drafts import Draft
from .history.fixes import Fix, Size, read_fix
from .history.issues import issue_of
from .history.messages import Messages, Reason, SetAside
from .history.origins import Blame
from .history.repository import Commit, Repository
from .labelling import Panel
from .labels import deny

# Takes a fix and gives what there is to say about it, or sets it aside.
Take = Callable[[Fix], list[str]]
# Gives the fixes back with what the models make of them.
Label = Callable[[list[Fix]], list[Fix]]
# Only some of the bugs are alive in any one commit, so a snapshot reads further back.
LIMIT, SNAPSHOT_LIMIT = 30, 200
# What holds against a merged fix holds against each of its commits.
_WHOLE_BRANCH = (Reason.REVERTED, Reason.BACKPORT)


@dataclass(frozen=True, slots=True)
class Request:
    """What the maintainer asks for."""

    options: MiningOptions
    dry_run: bool
    panel: Panel | None
    # Commits that the maintainer says are fixes.
    chosen: Sequence[str] = ()
    # The texts of the repository's issues, by number.
    issues: dict[int, str] = field(default_factory=dict)


@dataclass(slots=True)
class MiningResult:
    drafts: dict[str, Draft] = field(default_factory=dict)
    # Each fix that was drafted, with what there is to say about it.
    fixes: dict[Commit, list[str]] = field(default_factory=dict)
    known: list[Commit] = field(default_factory=list)
    aside: dict[Commit, SetAside] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Notes that tell of held cases.
    held_notes: list[str] = field(default_factory=list)
    commits: int = 0
    # The calls that were made to models.
    calls: int = 0
    # The archive that held drafts share, by its path in the benchmark's folder.
    sources: dict[str, bytes] = field(default_factory=dict)
    # Earlier drafts that are on the fix track now, and the others of their snapshot.
    retried: dict[str, Draft] = field(default_factory=dict)
    beside_retried: list[str] = field(default_factory=list)
    # What there is to say about earlier drafts' fixes.
    known_notes: dict[Commit, list[str]] = field(default_factory=dict)
    # The ids of the environments in which tests were run.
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

    def __init__(self, repository: Repository, destination: Destination, request: Request) -> None:
        self._repository = repository
        self._options = options = request.options
        self._issues = request.issues
        self._is_secret = options.hold or any(case.held for case in destination.project.cases.values())
        self.tip = repository.resolve(options.rev)
        self._chosen = list(dict.fromkeys(map(repository.resolve, request.chosen)))
        self.commits = repository.log(self.tip, *self._chosen)
        self.messages = Messages(self.commits, options.match)
        self.blame = Blame(repository, self.commits, self.tip)
        self._fingerprints = {mined.fingerprint: mined.fix_commit for mined in destination.mined()}
        self.known = {mined.fix_commit for mined in destination.mined()}
        self.result = MiningResult(commits=len(self.commits))

    def run(self, take: Take, label: Label = list, since: datetime.date | None = None) -> None:
        """`since` holds where the maintainer has given no date."""
        for sha in self._chosen:
            try:
                for fix in label(self._read(self.commits[sha], None)):
                    self.result.fixes[fix.commit] = take(fix)
            except SetAside as aside:
                cause, remedy = f"{sha[:10]} gives no new case: {aside}", "name another commit"
                raise refusal(self._repository.path, cause, remedy, private=self._is_secret) from None
        if not self._chosen:
            self._walk(take, label, self._options.since or since or datetime.date.min)
        if self._repository.is_shallow:
            self.result.notes.append("The clone is shallow; `git fetch --unshallow` brings older fixes.")

    def _walk(self, take: Take, label: Label, since: datetime.date) -> None:
        """Candidates are labelled in batches, each as large as the limit still has room for."""
        result = self.result
        limit = self._options.limit or (SNAPSHOT_LIMIT if self._options.is_snapshot else LIMIT)
        commits = (commit for commit in self.commits.values() if commit.date >= since)
        merged_in: dict[str, str] = {}
        while len(result.fixes) + len(result.known) < limit:
            batch: list[Fix] = []
            for commit in commits:
                batch += self._candidate(commit, merged_in)
                if len(result.fixes) + len(result.known) + len(batch) >= limit:
                    break
            if not batch:
                break
            for fix in label(batch):
                try:
                    if deny(fix.labels):
                        raise SetAside(Reason.NO_BUG, fix.labels[0].description)
                    result.fixes[fix.commit] = take(fix)
                except SetAside as aside:
                    result.aside[fix.commit] = aside.with_traceback(None)

    def _candidate(self, commit: Commit, merged_in: dict[str, str]) -> list[Fix]:
        """The commit as a fix, or nothing. `merged_in` gains the commits that a candidate merges."""
        found = []
        try:
            if commit.sha in merged_in:
                raise SetAside(Reason.PART, merged_in[commit.sha][:10])
            if commit.sha not in self.known:
                self.messages.require_possible_fix(commit)
                self._require_one_change(commit)
            found = self._read(commit, Size(self._options.max_files, self._options.max_lines))
        except SetAside as aside:
            self.result.aside[commit] = aside.with_traceback(None)
            if aside.reason not in _WHOLE_BRANCH:
                return []
        merged_in |= dict.fromkeys(self._branch(commit), commit.sha)
        return found

    def _require_one_change(self, commit: Commit) -> None:
        """Set aside the merge of a long-lived branch, such as `stable`, whose commits are separate fixes."""
        if len(commit.parents) < 2:
            return
        is_plain_merge = commit.subject.startswith(("Merge branch", "Merge remote", "Merge tag"))
        if is_plain_merge and not self.messages.says_fix(commit):
            raise SetAside(Reason.MERGE)
        branch = set(self._branch(commit))
        if any(branch.intersection(self.commits[sha].parents[1:]) for sha in branch):
            raise SetAside(Reason.MERGE, "its branch has merged others")

    def _branch(self, commit: Commit) -> list[str]:
        """The commits that a merge brings in."""
        if len(commit.parents) < 2:
            return []
        return [sha for sha in self._repository.between(commit.parents[0], commit.sha) if sha != commit.sha]

    def _read(self, commit: Commit, limit: Size | None) -> list[Fix]:
        """The commit as a fix, or nothing if it was mined before."""
        if commit.sha in self.known:
            self.result.known.append(commit)
            return []
        fix = read_fix(self._repository, commit, limit, says_fix=not limit or self.messages.says_fix(commit))
        # A few very long lines would make a truth file too large to be read again.
        if len(fix.patch) > PATCH_BYTES:
            raise SetAside(Reason.SPRAWLING, f"its diff is larger than {PATCH_BYTES // MIB} MiB")
        if (first := self._fingerprints.setdefault(fix.fingerprint, commit.sha)) != commit.sha:
            raise SetAside(Reason.BACKPORT, f"the same change as {first[:10]}")
        return [replace(fix, issue=self._issue(fix), is_named=not limit)]

    def _issue(self, fix: Fix) -> str | None:
        if not self._issues:
            return None
        commits = (self.commits[sha] for sha in self._repository.between(fix.parent, fix.commit.sha))
        return issue_of(fix, [f"{one.subject}\n{one.body}" for one in commits], self._issues)
