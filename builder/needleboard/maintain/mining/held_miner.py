"""Draft held cases that cannot give each other away: the subsystems of one commit."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from needleboard.formats.case import Case
from needleboard.formats.limits import BUGS_PER_CASE, DATA_FILE_BYTES, MIB
from needleboard.formats.problems import refusal
from needleboard.formats.text import counted
from needleboard.maintain.holding import opaque_id, refuse_exposure, snapshot
from needleboard.store.checkouts import Checkouts, scratch_folder
from needleboard.store.exposure import exposures
from needleboard.store.project import Project
from needleboard.store.telltales import fields_that_tell

from .added_tests import NoChecks
from .alive import AliveBug, Lifetimes
from .carried_checks import carried_checks
from .destination import Destination
from .drafts import SCAN, Draft, Source
from .fixes import Fix, read_fix
from .giveaways import Giveaways
from .messages import Reason, SetAside
from .repository import Commit, Repository
from .scopes import neighbourhoods
from .search import MiningResult, Search, Settings


@dataclass(frozen=True, slots=True)
class Cut:
    """A commit's subsystems, each with the bugs that it can score."""

    commit: str
    subsystems: list[tuple[list[str], list[AliveBug]]]

    @property
    def bugs(self) -> list[AliveBug]:
        return [bug for _, bugs in self.subsystems for bug in bugs]

    @property
    def worth(self) -> tuple[int, int]:
        """Cases come first, since a ranking is as sure as its cases are many."""
        return sum(bool(bugs) for _, bugs in self.subsystems), len(self.bugs)


class HeldMiner:
    """It writes nothing."""

    def __init__(
        self, repository: Repository, source: Source, destination: Destination, settings: Settings
    ) -> None:
        destination.require_scan_track()
        self._repository = repository
        self._source = source
        self._destination = destination
        self._settings = settings
        self._search = Search(repository, destination, settings)
        self._result = self._search.result
        named = (case.commit for case in destination.project.cases.values() if case.commit)
        self._open_commits = repository.existing(named)
        # The fixes whose bugs anyone can know.
        self._public = self._search.known | repository.reached_by(self._open_commits)

    def mine(self) -> MiningResult:
        fixes = self._fixes()
        bugs = [(fix, self._search.blame.origin(fix)) for fix in fixes]
        lifetimes = Lifetimes(self._repository, self._search.commits, bugs)
        # Bugs only accumulate between fixes, so the most are alive just before one.
        alive = {commit: lifetimes.alive_in(commit) for commit in dict.fromkeys(fix.parent for fix in fixes)}
        while cut := self._best_cut(alive):
            with self._checkout(cut.commit) as code:
                if not (exposed := self._exposed(cut, code)):
                    self._draft(cut, code)
                    break
            self._public |= exposed
        self._set_aside_the_rest({bug.fix.commit for bug in alive[cut.commit]} if cut else None)
        return self._result

    def _fixes(self) -> list[Fix]:
        """With those of open cases, since code that has their bugs is no clean control."""
        fixes = []

        def take(fix: Fix) -> list[str]:
            fixes.append(fix)
            return []

        self._search.run(take)
        for commit in self._result.known:
            with suppress(SetAside):
                fixes.append(read_fix(self._repository, commit, None))
        return fixes

    def _best_cut(self, alive: dict[str, list[AliveBug]]) -> Cut | None:
        """Of equally good commits, the newest."""
        best = Cut("", [])
        for commit, bugs in alive.items():
            secret = [bug for bug in bugs if bug.fix.commit.sha not in self._public]
            files = {path for bug in secret for path in bug.lines}
            if (min(len(files), len(secret)), len(secret)) > best.worth:
                best = max(best, self._cut(commit, bugs), key=lambda cut: cut.worth)
        return best if best.bugs else None

    def _cut(self, commit: str, bugs: list[AliveBug]) -> Cut:
        """A bug goes where most of its lines are. The scopes never bend to it."""
        scopes = neighbourhoods(self._repository, commit, self._settings.scope_files)
        scope_of = {path: number for number, scope in enumerate(scopes) for path in scope}
        scored: list[list[AliveBug]] = [[] for _ in scopes]
        for bug in bugs:
            sizes = {path: len(lines) for path, lines in bug.lines.items() if path in scope_of}
            if sizes and bug.fix.commit.sha not in self._public:
                scored[scope_of[max(sizes, key=sizes.__getitem__)]].append(bug)
        # With a part of a bug, or a bug that is public, a subsystem is neither a case nor clean.
        buggy = {path for bug in bugs for path in bug.lines}
        subsystems = [
            (scope, found[:BUGS_PER_CASE])
            for scope, found in zip(scopes, scored, strict=True)
            if found or buggy.isdisjoint(scope)
        ]
        return Cut(commit, subsystems)

    @contextmanager
    def _checkout(self, commit: str) -> Iterator[Path]:
        case = Case(repo=self._source.name, language="text", commit=commit, clone=str(self._repository.top))
        with scratch_folder() as scratch:
            project = replace(self._destination.project, cases={"snapshot": case})
            Checkouts(project, scratch).export("snapshot", scratch / "code")
            yield scratch / "code"

    def _exposed(self, cut: Cut, code: Path) -> set[str]:
        """The fixes that are given away. Each is tried as a case, so that it costs no other bug its place."""
        drafts = [
            self._source.subsystem(bug.fix.commit.sha, scope, [bug.bug()])
            for scope, bugs in cut.subsystems
            for bug in bugs
        ]
        project, to_hold = self._as_if_open(drafts), {draft.id: code for draft in drafts}
        giveaways = Giveaways(self._repository, project, to_hold)
        exposed = {exposure.case for exposure in exposures(project, to_hold)}
        return exposed.union(*map(giveaways.by_commit, self._open_commits)) & to_hold.keys()

    def _as_if_open(self, drafts: list[Draft]) -> Project:
        """As the exposure check takes cases that are about to be held."""
        return self._destination.with_drafts(
            [replace(draft, case=draft.case.model_copy(update={"held": False})) for draft in drafts]
        )

    def _draft(self, cut: Cut, code: Path) -> None:
        # The ids are random, so their order is too, and any first few of them are a fair sample.
        named = {opaque_id(): subsystem for subsystem in cut.subsystems}
        buggy: list[Draft] = []
        clean: list[Draft] = []
        for name, (scope, bugs) in sorted(named.items()):
            draft = self._source.subsystem(name, scope, [bug.bug() for bug in bugs])
            notes = self._add_checks(draft, cut.commit, bugs) if bugs else []
            self._result.fixes |= {bug.fix.commit: [name, *notes] for bug in bugs}
            (buggy if bugs else clean).append(draft)
        drafts = sorted(buggy + self._controls(buggy, clean), key=lambda draft: draft.id)
        refuse_exposure(self._as_if_open(drafts), {draft.id: code for draft in drafts})
        path, archive = f"sources/{opaque_id()}.tar.gz", snapshot(code)
        if len(archive) > DATA_FILE_BYTES:
            cause = f"its snapshot is larger than the limit of {DATA_FILE_BYTES // MIB} MiB"
            raise refusal(self._repository.path, cause, "mine a clone that has only a part of its files")
        for draft in drafts:
            draft.case.source = path
        self._result.drafts, self._result.sources = {draft.id: draft for draft in drafts}, {path: archive}
        chosen = self._search.commits[cut.commit]
        self._result.held_notes.append(
            f"The snapshot is commit {chosen.sha[:10]} of {chosen.date}, with "
            f"{counted(len(cut.bugs), 'bug')} in {len(buggy):,} of its subsystems."
        )

    def _add_checks(self, draft: Draft, commit: str, bugs: list[AliveBug]) -> list[str]:
        if not (command := self._settings.test_command):
            return []
        try:
            if any(path not in draft.case.scope for bug in bugs for path in bug.lines):
                raise NoChecks("a bug reaches outside the scope")
            draft.truth.checks = carried_checks(self._repository, commit, bugs, command)
        except NoChecks as why:
            return [f"its case is not on the fix track: {why}"]
        draft.case.tracks = [SCAN, self._destination.fix_track()]
        return []

    def _controls(self, buggy: list[Draft], clean: list[Draft]) -> list[Draft]:
        """The same share of them is on the fix track as of the cases with bugs."""
        clean = clean[: self._settings.controls]
        fixable = sum(bool(draft.truth.checks) for draft in buggy)
        share = round(len(clean) * fixable / len(buggy))
        if 0 < fixable < len(buggy):
            share = max(1, min(share, len(clean) - 1))
        for draft in clean[:share]:
            draft.case.tracks = [SCAN, self._destination.fix_track()]
        if telling := self._telling(buggy + clean) - self._telling(buggy):
            self._result.held_notes.append(
                f"The clean subsystems are left out, since their {' and '.join(sorted(telling))} "
                "would set them apart. Another --scope-files may keep them."
            )
            return []
        return clean

    def _telling(self, drafts: list[Draft]) -> set[str]:
        project = self._destination.with_drafts(drafts)
        held = [name for name in project.truth if project.cases[name].held]
        return {str(problem.field) for _, problem in fields_that_tell(project, held)}

    def _set_aside_the_rest(self, alive: set[Commit] | None) -> None:
        for commit in [commit for commit, notes in self._result.fixes.items() if not notes]:
            reason = Reason.OUT_OF_SCOPE if alive is None or commit in alive else Reason.NOT_ALIVE
            self._result.aside[commit] = SetAside(Reason.PUBLIC if commit.sha in self._public else reason)
            del self._result.fixes[commit]
