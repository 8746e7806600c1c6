"""The benchmark that drafts go into: what it has already, and how they are added."""

import re
from functools import cached_property
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.benchmark import Benchmark, Track
from needleboard.formats.case import Case
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.truth import Mined
from needleboard.maintain.mining.drafts import REPAIR, REVIEW, SCAN, Draft
from needleboard.maintain.scaffold import write_scaffold
from needleboard.store.atomic import locked, write_atomic
from needleboard.store.files import read_bytes, read_text
from needleboard.store.loading import load_project
from needleboard.store.project import Project, named_held_folder, yaml_path
from needleboard.store.saving import save_yaml

REJECTED = "rejected.txt"


def rejected_ids(project: Project) -> set[str]:
    """The drafts that a maintainer turned down: an id a line, with `#` before any remark."""
    path = project.folder / REJECTED
    lines = read_text(path, limits.YAML_BYTES).lower().splitlines() if path.exists() else []
    return {line.partition("#")[0].strip() for line in lines} - {""}


class Target:
    """An existing benchmark, or the plan of a new one for the repository `name`."""

    def __init__(self, root: Path, held: Path | None, name: str, *, fixing: bool) -> None:
        self._settings = yaml_path(root / "benchmark", "benchmark")
        self.is_new = not self._settings.exists()
        if self.is_new:
            self._project = Project(root, _new_benchmark(name, fixing))
        else:
            self._project = _with_held_truth(root, held)
        self.benchmark = self._project.benchmark
        self.rejected = rejected_ids(self._project)
        tracks = self.benchmark.tracks
        if {tracks[name].task for name in (SCAN, REVIEW) if name in tracks} != {"find"}:
            remedy = f"add `{SCAN}: {{task: find}}`, `{REVIEW}: {{task: find}}` or both under `tracks`"
            raise DataError(
                Problem(self._settings, f"mined cases go on find tracks named {SCAN} and {REVIEW}", remedy)
            )
        if fixing:
            self.fix_track()

    def fix_track(self) -> str:
        fixing = [name for name, track in self.benchmark.tracks.items() if track.task == "fix"]
        if not fixing or SCAN not in self.benchmark.tracks:
            remedy = f"have `{SCAN}: {{task: find}}` and `{REPAIR}: {{task: fix}}` under `tracks`"
            raise DataError(
                Problem(self._settings, "--test-command needs a scan track and a fix track", remedy)
            )
        return REPAIR if REPAIR in fixing else fixing[0]

    def has(self, case: str) -> bool:
        return yaml_path(self._project.folder / "cases", case).exists()

    def holds(self, draft: Draft) -> bool:
        """Whether a held case, whose id says nothing, reviews the same change."""
        return draft.diff is not None and _changed_lines(draft.diff) in self._held_changes

    @cached_property
    def _held_changes(self) -> list[list[bytes]]:
        diffs = (case.diff for case in self._project.cases.values() if case.held and case.diff)
        return [
            _changed_lines(read_bytes(self._project.folder / diff, limits.DATA_FILE_BYTES)) for diff in diffs
        ]

    @property
    def has_held_cases(self) -> bool:
        return any(case.held for case in self._project.cases.values())

    def mined(self) -> list[Mined]:
        """The fixes that cases already have, under any name: a clone's folder can be called anything."""
        return [bug.mined for truth in self._project.truth.values() for bug in truth.bugs if bug.mined]

    def controls(self, repo: str, track: str) -> list[Case]:
        clean = (self._project.cases[name] for name, truth in self._project.truth.items() if not truth.bugs)
        return [case for case in clean if case.repo == repo and track in (case.tracks or [track])]

    def add(self, drafts: list[Draft]) -> None:
        """Write the drafts, and the benchmark around them if it is new. No file is replaced."""
        folder = self._project.folder
        if self.is_new:
            write_scaffold(self._project.root, self.benchmark)
        with locked(folder):
            for draft in drafts:
                if self.has(draft.id):
                    continue
                # A draft counts nowhere, so one whose truth was never written harms nothing.
                if draft.case.diff and draft.diff is not None:
                    write_atomic(folder / draft.case.diff, draft.diff)
                save_yaml(folder / "cases" / f"{draft.id}.yaml", draft.case)
                save_yaml(folder / "truth" / f"{draft.id}.yaml", draft.truth)


def _with_held_truth(root: Path, held: Path | None) -> Project:
    """Without the held truth, a held fix would look new and be written into the public tree."""
    project = load_project(root, open_only=True, bundles=False)
    if not project.open_only:
        return project
    folder = named_held_folder(project, held)
    if not (folder and folder.is_dir()):
        cause = "without the held folder, the bugs of held cases would be drafted again in the open"
        raise DataError(Problem(project.folder, cause, "name it with --held or NEEDLEBOARD_HELD"))
    return load_project(root, folder, bundles=False)


def _changed_lines(diff: bytes) -> list[bytes]:
    return re.findall(rb"(?m)^[-+].*", diff)


def _new_benchmark(name: str, fixing: bool) -> Benchmark:
    tracks = {
        SCAN: Track(
            task="find", title="Scan", description="Find the bugs in a group of files, with no hint."
        ),
        REVIEW: Track(task="find", title="Review", description="Review one change, and find its bugs."),
    }
    if fixing:
        tracks[REPAIR] = Track(
            task="fix", title="Repair", description="Find the bug in a group of files and fix it."
        )
    about = f"Bugs from the history of {name}, as they stood before their fixes."
    return Benchmark(format=1, name=name, description=about, tracks=tracks)
