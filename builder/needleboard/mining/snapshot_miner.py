"""Draft the subsystems of one commit. No code is scanned twice, and no held case gives another away."""

import datetime
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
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
from .controls import controls_like
from .drafts import REVIEW, Draft, review_doubt, review_draft
from .giveaways import Giveaways, is_held_already
from .history.code import Code
from .history.fixes import Fix, read_fix
from .history.messages import Reason, SetAside
from .history.repository import Commit
from .labels import deny
from .miner import Miner
from .scopes import Scope, groups_of_files, part_size, parts, source_code
from .search import MiningResult

# How far before the newest commit fixes are looked for. Models have been trained on older ones.
_RECENT = datetime.timedelta(days=730)
# Neighbouring commits have nearly the same bugs, so only this many, evenly spaced, are compared.
_COMMITS_TRIED = 20


@dataclass(frozen=True, slots=True)
class Cut:
    """A commit's subsystems: those with the bugs that they can score, and those that may be controls."""

    commit: str
    subsystems: list[tuple[Scope, list[AliveBug]]]
    clean: list[Scope]

    @property
    def bugs(self) -> list[AliveBug]:
        return [bug for _, bugs in self.subsystems for bug in bugs]


class SnapshotMiner(Miner):
    def mine(self, maker: CheckMaker | None) -> MiningResult:
        self.destination.require_scan_track()
        # An open snapshot would show where held bugs are, even by the subsystems that it leaves out.
        if not self._options.hold and is_held_already(self.repository, self.source, self.destination.project):
            cause = "an open snapshot of this repository would give its held cases away"
            raise refusal(self.repository.path, cause, "mine another repository for open cases")
        fixes = self._fixes()
        lifetimes = Lifetimes(self.repository, fixes)
        # Bugs only accumulate between fixes, so the most are alive just before one.
        parents = list(dict.fromkeys(fix.parent for fix in fixes))
        step = max(1, math.ceil(len(parents) / _COMMITS_TRIED))
        alive = {commit: lifetimes.alive_in(commit) for commit in parents[(len(parents) - 1) % step :: step]}
        commit = self._best_commit(alive)
        bugs_there = self._labelled(alive[commit]) if commit else []
        if commit:
            unplaced = {fix.commit.sha for fix in fixes} - {bug.fix.commit.sha for bug in alive[commit]}
            unplaced -= self.repository.reached_by([commit])
            doubtful = [fix for fix in fixes if fix.commit.sha in unplaced]
            mine = self._mine_held if self._options.hold else self._mine_open
            mine(partial(self._cut, commit, bugs_there, doubtful), maker)
        self._set_aside_the_rest({bug.fix.commit for bug in bugs_there} if commit else None)
        return self._result

    @cached_property
    def _open_commits(self) -> set[str]:
        cases = self.destination.project.cases.values()
        return self.repository.existing(case.commit for case in cases if case.commit)

    @cached_property
    def _public(self) -> set[str]:
        """The fixes that cannot count here: other cases have them, or an open case's code shows them."""
        return self._search.known | self.repository.reached_by(
            self._open_commits if self._options.hold else ()
        )

    def _mine_held(self, cutting: Callable[[], Cut], maker: CheckMaker | None) -> None:
        while (cut := cutting()).bugs:
            with checkout(self.repository, cut.commit, self.destination.project) as code:
                if not (exposed := self._exposed(cut, code)):
                    self._add_snapshot(self._drafts(cut, maker), code)
                    return
            self._public |= exposed

    def _mine_open(self, cutting: Callable[[], Cut], maker: CheckMaker | None) -> None:
        if (cut := cutting()).bugs:
            self._result.drafts = {draft.id: draft for draft in self._drafts(cut, maker)}
        if REVIEW in self.destination.benchmark.tracks:
            for bug in cut.bugs:
                self._add_review(bug)

    def _add_review(self, bug: AliveBug) -> None:
        notes, origin = self._result.fixes[bug.fix.commit], self._search.blame.origin(bug.fix)
        if doubt := review_doubt(origin, self._options.confidence):
            notes.append(doubt)
            return
        draft = review_draft(self.repository, self.source, bug.fix, origin)
        if not (self.destination.has(draft.id) or draft.id in self.destination.rejected):
            self._result.add(draft)
            notes.append(draft.id)

    def _fixes(self) -> list[Fix]:
        """The candidates, and the fixes of open cases, since code that has their bugs is no clean control."""
        fixes = []

        def take(fix: Fix) -> list[str]:
            fixes.append(fix)
            return []

        newest = self._search.commits[self._search.tip].date
        self._search.run(take, since=newest - _RECENT)
        for commit in self._result.known:
            with suppress(SetAside):
                fixes.append(read_fix(self.repository, commit, None))
        return fixes

    def _best_commit(self, alive: dict[str, list[AliveBug]]) -> str | None:
        """The commit whose candidates lie in the most parts, and the newest of equally good ones.

        Parts count before bugs, since a ranking is as sure as its cases are many.
        """
        size = part_size(source_code(self.repository, self._search.tip))

        def worth(commit: str) -> tuple[int, int]:
            secret = [bug for bug in alive[commit] if bug.fix.commit.sha not in self._public]
            places = (max(bug.lines.items(), key=lambda place: len(place[1])) for bug in secret)
            return len({(path, lines[0] // size) for path, lines in places}), len(secret)

        return max((commit for commit in alive if any(worth(commit))), key=worth, default=None)

    def _labelled(self, bugs: list[AliveBug]) -> list[AliveBug]:
        """The bugs without those that the models deny. Only those that could count are asked about."""
        asked = self._label([bug.fix for bug in bugs if bug.fix.commit.sha not in self._public])
        fixes = {fix.commit: fix for fix in asked}
        denied = {fix.commit: fix for fix in asked if deny(fix.labels) and not fix.is_named}
        for commit, fix in denied.items():
            self._result.aside[commit] = SetAside(Reason.NO_BUG, fix.labels[0].description)
            del self._result.fixes[commit]
        kept = (bug for bug in bugs if bug.fix.commit not in denied)
        return [replace(bug, fix=fixes.get(bug.fix.commit, bug.fix)) for bug in kept]

    def _cut(self, commit: str, bugs: list[AliveBug], doubtful: list[Fix]) -> Cut:
        """A bug goes to the scope that has most of its lines. The scopes are never moved to fit it."""
        files, size = source_code(self.repository, commit), self._options.scope_files
        scopes = groups_of_files(files, size) if size else parts(files)
        scored: dict[Scope, list[AliveBug]] = {}
        # With a part of a bug, or a bug that is public, a scope is neither a case nor clean.
        unclean = {scope for fix in doubtful for scope in _with_lines_of(fix, files, scopes)}
        for bug in bugs:
            lines = bug.lines
            shares = {scope: share for scope in scopes if (share := scope.share_of(lines))}
            unclean |= shares.keys()
            if shares and bug.fix.commit.sha not in self._public:
                scored.setdefault(max(shares, key=shares.__getitem__), []).append(bug)
        subsystems = [(scope, found[:BUGS_PER_CASE]) for scope, found in scored.items()]
        return Cut(commit, subsystems, [scope for scope in scopes if scope not in unclean])

    def _exposed(self, cut: Cut, code: Path) -> set[str]:
        """The fixes that public files give away. Each is tried alone, so that its neighbours can stay."""
        drafts = [
            self.source.held_subsystem(bug.fix.commit.sha, scope, [bug.bug()])
            for scope, bugs in cut.subsystems
            for bug in bugs
        ]
        project, to_hold = self._as_if_open(drafts), {draft.id: code for draft in drafts}
        giveaways = Giveaways(self.repository, project, to_hold)
        exposed = {exposure.case for exposure in exposures(project, to_hold)}
        return exposed.union(*map(giveaways.by_commit, self._open_commits)) & to_hold.keys()

    def _as_if_open(self, drafts: list[Draft]) -> Project:
        """The benchmark with the drafts as open cases, as the exposure check wants those to be held."""
        return self.destination.with_drafts(
            [replace(draft, case=draft.case.model_copy(update={"held": False})) for draft in drafts]
        )

    def _drafts(self, cut: Cut, maker: CheckMaker | None) -> list[Draft]:
        made = [(self._draft(cut.commit, scope, bugs), bugs) for scope, bugs in cut.subsystems]
        for draft, bugs in made:
            self._result.fixes |= {bug.fix.commit: [draft.id] for bug in bugs}
        buggy = [draft for draft, _ in made]
        alike = controls_like([scope for scope, _ in cut.subsystems], cut.clean, self._options.controls)
        clean = [self._draft(cut.commit, scope, []) for scope in alike]
        if maker:
            self._add_checks([subsystem_candidate(maker, cut.commit, draft, bugs) for draft, bugs in made])
        share_environment(buggy + clean)
        chosen = self._search.commits[cut.commit]
        (self._result.held_notes if self._options.hold else self._result.notes).append(
            f"The snapshot is commit {chosen.sha[:10]} of {chosen.date}, with "
            f"{counted(len(cut.bugs), 'bug')} in {len(buggy):,} of its subsystems."
        )
        return sorted(buggy + self._controls(buggy, clean), key=lambda draft: draft.id)

    def _draft(self, commit: str, scope: Scope, alive: list[AliveBug]) -> Draft:
        bugs = [bug.bug() for bug in alive]
        if self._options.hold:
            return self.source.held_subsystem(opaque_id(), scope, bugs)
        return self.source.open_subsystem(commit, scope, bugs)

    def _add_snapshot(self, drafts: list[Draft], code: Path) -> None:
        refuse_exposure(self._as_if_open(drafts), {draft.id: code for draft in drafts})
        path, archive = f"sources/{opaque_id()}.tar.gz", snapshot(code)
        if len(archive) > DATA_FILE_BYTES:
            cause = f"its snapshot is larger than the limit of {DATA_FILE_BYTES // MIB} MiB"
            raise refusal(self.repository.path, cause, "mine a clone that has only a part of its files")
        for draft in drafts:
            draft.case.source = path
        self._result.drafts, self._result.sources = {draft.id: draft for draft in drafts}, {path: archive}

    def _controls(self, buggy: list[Draft], clean: list[Draft]) -> list[Draft]:
        if not self._options.hold:
            return clean
        add_held_controls(buggy, clean, self.destination)
        if telling := self._telling(buggy + clean) - self._telling(buggy):
            self._result.held_notes.append(
                f"The clean subsystems are left out, since their {' and '.join(sorted(telling))} "
                "would set them apart. Another --scope-files may keep them."
            )
            return []
        return clean

    def _telling(self, drafts: list[Draft]) -> set[str]:
        project = self.destination.with_drafts(drafts)
        held = [name for name in project.truth if project.cases[name].held]
        return {str(problem.field) for _, problem in fields_that_tell(project, held)}

    def _set_aside_the_rest(self, alive: set[Commit] | None) -> None:
        for commit in [commit for commit, notes in self._result.fixes.items() if not notes]:
            reason = Reason.OUT_OF_SCOPE if alive is None or commit in alive else Reason.NOT_ALIVE
            self._result.aside[commit] = SetAside(Reason.PUBLIC if commit.sha in self._public else reason)
            del self._result.fixes[commit]


def _with_lines_of(fix: Fix, files: dict[str, Code], scopes: list[Scope]) -> list[Scope]:
    """The scopes that have a line which a later fix corrects. Its bug may be there already."""
    lines: dict[str, list[int]] = {}
    for spot in fix.spots:
        if code := files.get(spot.change.old_path):
            wrong = (spot.change.before.lines[number - 1] for number in spot.lines)
            unique = (line for line in wrong if code.lines.count(line) == 1)
            lines.setdefault(code.path, []).extend(code.lines.index(line) + 1 for line in unique)
    return [scope for scope in scopes if scope.share_of(lines)]
