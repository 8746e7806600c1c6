"""Draft the subsystems of one commit. No code is scanned twice, and no held case gives another away."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from needleboard.formats.limits import BUGS_PER_CASE, DATA_FILE_BYTES, MIB
from needleboard.formats.problems import refusal
from needleboard.formats.text import counted
from needleboard.maintain.holding import opaque_id, refuse_exposure, snapshot
from needleboard.store.held.exposure import exposures
from needleboard.store.held.telltales import fields_that_tell
from needleboard.store.project import Project

from .alive import AliveBug, Lifetimes
from .checkout import checkout
from .checks.check_maker import CheckMaker
from .checks.fix_track import add_held_controls, share_environment, subsystem_candidate
from .drafts import REVIEW, Draft, review_doubt, review_draft
from .giveaways import Giveaways, is_held_already
from .history.fixes import Fix, read_fix
from .history.messages import Reason, SetAside
from .history.repository import Commit
from .miner import Miner
from .scopes import neighbourhoods
from .search import MiningResult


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


class SnapshotMiner(Miner):
    def mine(self, maker: CheckMaker | None) -> MiningResult:
        self._destination.require_scan_track()
        # Even the subsystems that it left out would show where held bugs are.
        if not self._settings.hold and is_held_already(
            self._repository, self._source, self._destination.project
        ):
            cause = "an open snapshot of this repository would give its held cases away"
            raise refusal(self._repository.path, cause, "mine another repository for open cases")
        fixes = self._fixes()
        bugs = [(fix, self._search.blame.origin(fix)) for fix in fixes]
        lifetimes = Lifetimes(self._repository, self._search.commits, bugs)
        # Bugs only accumulate between fixes, so the most are alive just before one.
        alive = {commit: lifetimes.alive_in(commit) for commit in dict.fromkeys(fix.parent for fix in fixes)}
        cut = self._mine_held(alive, maker) if self._settings.hold else self._mine_open(alive, maker)
        self._set_aside_the_rest({bug.fix.commit for bug in alive[cut.commit]} if cut else None)
        return self._result

    @cached_property
    def _open_commits(self) -> set[str]:
        cases = self._destination.project.cases.values()
        return self._repository.existing(case.commit for case in cases if case.commit)

    @cached_property
    def _public(self) -> set[str]:
        """The fixes whose bugs count elsewhere or, for held cases, that anyone can know."""
        return self._search.known | self._repository.reached_by(
            self._open_commits if self._settings.hold else ()
        )

    def _mine_held(self, alive: dict[str, list[AliveBug]], maker: CheckMaker | None) -> Cut | None:
        while cut := self._best_cut(alive):
            with checkout(self._repository, cut.commit, self._destination.project) as code:
                if not (exposed := self._exposed(cut, code)):
                    self._add_snapshot(self._drafts(cut, maker), code)
                    return cut
            self._public |= exposed
        return None

    def _mine_open(self, alive: dict[str, list[AliveBug]], maker: CheckMaker | None) -> Cut | None:
        if not (cut := self._best_cut(alive)):
            return None
        self._result.drafts = {draft.id: draft for draft in self._drafts(cut, maker)}
        if REVIEW in self._destination.benchmark.tracks:
            for bug in cut.bugs:
                self._add_review(bug)
        return cut

    def _add_review(self, bug: AliveBug) -> None:
        notes = self._result.fixes[bug.fix.commit]
        if doubt := review_doubt(bug.origin, self._settings.confidence):
            notes.append(doubt)
            return
        draft = review_draft(self._repository, self._source, bug.fix, bug.origin)
        if not (self._destination.has(draft.id) or draft.id in self._destination.rejected):
            self._result.add(draft)
            notes.append(draft.id)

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

    def _exposed(self, cut: Cut, code: Path) -> set[str]:
        """The fixes that are given away. Each is tried as a case, so that it costs no other bug its place."""
        drafts = [
            self._source.held_subsystem(bug.fix.commit.sha, scope, [bug.bug()])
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

    def _drafts(self, cut: Cut, maker: CheckMaker | None) -> list[Draft]:
        # The ids are random or digests, so any first few of them are a fair sample.
        made = [(self._draft(cut.commit, scope, bugs), bugs) for scope, bugs in cut.subsystems]
        made.sort(key=lambda pair: pair[0].id)
        for draft, bugs in made:
            self._result.fixes |= {bug.fix.commit: [draft.id] for bug in bugs}
        buggy = [draft for draft, bugs in made if bugs]
        clean = [draft for draft, bugs in made if not bugs]
        if maker:
            candidates = [subsystem_candidate(maker, cut.commit, draft, bugs) for draft, bugs in made if bugs]
            self._add_checks(candidates)
        share_environment(buggy + clean)
        chosen = self._search.commits[cut.commit]
        (self._result.held_notes if self._settings.hold else self._result.notes).append(
            f"The snapshot is commit {chosen.sha[:10]} of {chosen.date}, with "
            f"{counted(len(cut.bugs), 'bug')} in {len(buggy):,} of its subsystems."
        )
        return sorted(buggy + self._controls(buggy, clean), key=lambda draft: draft.id)

    def _draft(self, commit: str, scope: list[str], alive: list[AliveBug]) -> Draft:
        bugs = [bug.bug() for bug in alive]
        if self._settings.hold:
            return self._source.held_subsystem(opaque_id(), scope, bugs)
        return self._source.open_subsystem(commit, scope, bugs)

    def _add_snapshot(self, drafts: list[Draft], code: Path) -> None:
        refuse_exposure(self._as_if_open(drafts), {draft.id: code for draft in drafts})
        path, archive = f"sources/{opaque_id()}.tar.gz", snapshot(code)
        if len(archive) > DATA_FILE_BYTES:
            cause = f"its snapshot is larger than the limit of {DATA_FILE_BYTES // MIB} MiB"
            raise refusal(self._repository.path, cause, "mine a clone that has only a part of its files")
        for draft in drafts:
            draft.case.source = path
        self._result.drafts, self._result.sources = {draft.id: draft for draft in drafts}, {path: archive}

    def _controls(self, buggy: list[Draft], clean: list[Draft]) -> list[Draft]:
        clean = clean[: self._settings.controls]
        if not self._settings.hold:
            return clean
        add_held_controls(buggy, clean, self._destination)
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
