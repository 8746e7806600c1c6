"""The benchmark that drafts go into: what it has already, and how they are added."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.benchmark import Benchmark, Limits, Track
from needleboard.formats.case import Case
from needleboard.formats.problems import refusal
from needleboard.formats.prompts import BUG_DESCRIBED
from needleboard.formats.tasks import FIND, FIX
from needleboard.formats.truth import Mined
from needleboard.maintain.scaffold import untouched_first_case, write_scaffold
from needleboard.maintain.starting import fill_in_addresses
from needleboard.store.loading import load_project
from needleboard.store.parsing.files import read_bytes, read_text, visible
from needleboard.store.project import Project, named_held_folder, yaml_path
from needleboard.store.writing.editing import save_changes, save_truth
from needleboard.store.writing.saving import yaml_text
from needleboard.store.writing.transaction import Transaction

from .drafts import REPAIR, REVIEW, SCAN, Draft, is_open_subsystem
from .proposals.proposing import Proposal

REJECTED = "rejected.txt"
NAME_HELD_FOLDER = "name it with --held or NEEDLEBOARD_HELD"
_TRACKS = {
    SCAN: Track(
        task=FIND,
        title="Scan",
        description="Find the bugs in a group of files, with no hint.",
        shows_diff=False,
        limits=Limits.of_new_track(),
    ),
    REVIEW: Track(
        task=FIND,
        title="Review",
        description="Review one change, and find its bugs.",
        shows_diff=True,
        limits=Limits.of_new_track(),
    ),
    REPAIR: Track(
        task=FIX,
        title="Repair",
        description="Fix the bug in a part of the code, from a report of it or with none.",
        prompt="Fix the bugs in the code that you are told to look at, without changing other behaviour.",
        conditions={BUG_DESCRIBED: ["yes", "no"]},
    ),
}


def rejected_ids(project: Project) -> set[str]:
    """The drafts that a maintainer turned down: an id a line, with `#` before any remark."""
    path = project.folder / REJECTED
    lines = read_text(path, limits.YAML_BYTES).lower().splitlines() if path.exists() else []
    return {line.partition("#")[0].strip() for line in lines} - {""}


class Destination:
    """An existing benchmark, or the plan of a new one for the repository `name`."""

    def __init__(self, root: Path, held: Path | None, name: str, *, fixing: bool) -> None:
        self._settings = yaml_path(root / "benchmark", "benchmark")
        self.held = held
        self.is_new = not self._settings.exists()
        if self.is_new:
            self.project = Project(root, _new_benchmark(name))
            fill_in_addresses(self.project)
        else:
            self.project = load_with_held_truth(root, held)
        # Without the held truth, a held fix would look new and be written into the public tree.
        if self.project.open_only:
            cause = "without the held folder, the bugs of held cases would be drafted again in the open"
            raise refusal(self.project.folder, cause, NAME_HELD_FOLDER)
        # The example case of a benchmark that `init` has just made is replaced by the drafts.
        self.example = untouched_first_case(root) if len(self.project.cases) == 1 else []
        if self.example and not visible(root / "submissions"):
            self.project.cases, self.project.truth = {}, {}
            self.benchmark.tracks.setdefault(REVIEW, _TRACKS[REVIEW])
        else:
            self.example = []
        # A case that names no tracks would join the new one.
        if (
            fixing
            and not self.benchmark.tracks_for(FIX)
            and all(c.tracks for c in self.project.cases.values())
        ):
            self.benchmark.tracks.setdefault(REPAIR, _TRACKS[REPAIR])
        self.rejected = rejected_ids(self.project)
        tracks = self.benchmark.tracks
        if {tracks[name].task for name in (SCAN, REVIEW) if name in tracks} != {FIND}:
            remedy = f"add `{SCAN}: {{task: find}}`, `{REVIEW}: {{task: find}}` or both under `tracks`"
            raise refusal(self._settings, f"mined cases go on find tracks named {SCAN} and {REVIEW}", remedy)
        if fixing:
            self.fix_track()

    @property
    def benchmark(self) -> Benchmark:
        return self.project.benchmark

    def fix_track(self) -> str:
        fixing = self.benchmark.tracks_for(FIX)
        if not fixing or SCAN not in self.benchmark.tracks:
            remedy = f"have `{SCAN}: {{task: find}}` and `{REPAIR}: {{task: fix}}` under `tracks`"
            raise refusal(self._settings, "running tests needs a scan track and a fix track", remedy)
        return REPAIR if REPAIR in fixing else fixing[0]

    def has(self, case: str) -> bool:
        return self.project.case_file(case).exists()

    def holds(self, draft: Draft) -> bool:
        """Whether a held case, whose id says nothing, reviews the same change."""
        return draft.diff is not None and _changed_lines(draft.diff) in self._held_changes

    @cached_property
    def _held_changes(self) -> list[list[bytes]]:
        diffs = (case.diff for case in self.project.cases.values() if case.held and case.diff)
        return [
            _changed_lines(read_bytes(self.project.folder / diff, limits.DATA_FILE_BYTES)) for diff in diffs
        ]

    def has_open_snapshot(self, repo: str) -> bool:
        cases = self.project.cases.items()
        return any(case.repo == repo and is_open_subsystem(name) for name, case in cases)

    def mined(self) -> list[Mined]:
        """The fixes that cases already have, under any name: a clone's folder can be called anything."""
        return [bug.mined for truth in self.project.truth.values() for bug in truth.bugs if bug.mined]

    def controls(self, repo: str, track: str) -> list[Case]:
        clean = (
            self.project.cases[name] for name, truth in self.project.truth.items() if not truth.counting_bugs
        )
        return [case for case in clean if case.repo == repo and track in (case.tracks or [track])]

    def require_scan_track(self) -> None:
        if SCAN not in self.benchmark.tracks:
            remedy = f"add `{SCAN}: {{task: find}}` under `tracks`"
            raise refusal(self._settings, f"a snapshot gives cases for a track named {SCAN}", remedy)

    def with_drafts(self, drafts: Collection[Draft]) -> Project:
        """The benchmark as it would be."""
        cases = self.project.cases | {draft.id: draft.case for draft in drafts}
        truth = self.project.truth | {draft.id: draft.truth for draft in drafts}
        return replace(self.project, cases=cases, truth=truth)

    def add_environments(self, change: Transaction, proposals: Iterable[Proposal]) -> None:
        for proposal in proposals:
            self.benchmark.environments[proposal.id] = proposal.environment
            for path, content in proposal.files.items():
                if not (self.project.folder / path).exists():
                    change.write(self.project.folder / path, content)

    def add(self, change: Transaction, drafts: Collection[Draft], sources: Mapping[str, bytes]) -> None:
        """Write the drafts, and the benchmark around them if it is new."""
        project = self.with_drafts(drafts)
        if self.is_new:
            write_scaffold(change, project.root, project.benchmark)
        else:
            save_changes(change, self._settings, project.benchmark)
        for file in self.example:
            change.remove(file)
        for draft in drafts:
            change.write(project.truth_file(draft.id), yaml_text(draft.truth))
        for path, archive in sources.items():
            change.write(project.folder / path, archive)
        for draft in drafts:
            if draft.case.diff and draft.diff is not None:
                change.write(project.folder / draft.case.diff, draft.diff)
            change.write(project.case_file(draft.id), yaml_text(draft.case))


def load_with_held_truth(root: Path, held: Path | None) -> Project:
    """The project is `open_only` if it has held cases and their folder is not at hand."""
    project = load_project(root, open_only=True, bundles=False)
    folder = named_held_folder(project, held)
    if project.open_only and folder and folder.is_dir():
        return load_project(root, folder, bundles=False)
    return project


def save_edited(change: Transaction, project: Project, names: Iterable[str]) -> None:
    """Write cases and their truth as `project` has them now, keeping the maintainer's comments."""
    for name in names:
        save_truth(change, project, name)
        save_changes(change, project.case_file(name), project.cases[name])


def _changed_lines(diff: bytes) -> list[bytes]:
    return re.findall(rb"(?m)^[-+].*", diff)


def _new_benchmark(name: str) -> Benchmark:
    description = f"Bugs from the history of {name}, as they stood before their fixes."
    tracks = {track: _TRACKS[track] for track in (SCAN, REVIEW)}
    return Benchmark(format=1, name=name, description=description, tracks=tracks)
