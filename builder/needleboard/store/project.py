"""A benchmark's files in memory, and where they are on disk."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from needleboard.formats.arrivals import Arrival
from needleboard.formats.benchmark import Benchmark, Track
from needleboard.formats.bundle import Bundle
from needleboard.formats.case import Case
from needleboard.formats.entries import ClosedEdition, EntryRecord
from needleboard.formats.problems import Problem, refusal
from needleboard.formats.revision import KeptRules, in_edition
from needleboard.formats.seals import Seal
from needleboard.formats.truth import Truth
from needleboard.formats.verdict import Verdict

_RUNS_WORTH_A_FORK = 2000


class NotScored(NamedTuple):
    # The entry as far as it could be read, or None if not even its board is known.
    bundle: Bundle | None
    problems: list[Problem]


@dataclass
class Project:
    """Filled in stages: `load_cases` gives the settings and cases, `load_project` everything."""

    root: Path
    benchmark: Benchmark
    # Drafts included; `Case.is_in` leaves them out.
    cases: dict[str, Case] = field(default_factory=dict)
    # The cases whose files have errors. Rows for them are then not reported as errors too.
    unreadable: set[str] = field(default_factory=set)
    records: dict[str, EntryRecord] = field(default_factory=dict)
    # The accounts that the maintainers added, by organization.
    organizations: dict[str, list[str]] = field(default_factory=dict)
    arrivals: list[Arrival] = field(default_factory=list)
    closed: list[ClosedEdition] = field(default_factory=list)
    seals: dict[str, Seal] = field(default_factory=dict)
    bundles: dict[str, Bundle] = field(default_factory=dict)
    kept_rules: list[KeptRules] = field(default_factory=list)
    # Entries that are set aside, so that everyone else is still scored. They are not among the bundles.
    not_scored: dict[str, NotScored] = field(default_factory=dict)
    held_folder: Path | None = None
    # No held case has truth or verdicts when `open_only` is set.
    open_only: bool = False
    truth: dict[str, Truth] = field(default_factory=dict)
    verdicts: dict[str, list[Verdict]] = field(default_factory=dict)
    # Verdict files that are not in `verdicts`. Scoring reads each one when it comes to its case.
    unread_verdicts: dict[str, Path] = field(default_factory=dict)

    @cached_property
    def folder(self) -> Path:
        return self.root / "benchmark"

    @property
    def arrivals_file(self) -> Path:
        return self.folder / "arrivals.yaml"

    def is_small(self, entries: int) -> bool:
        """Whether this many entries have too few runs to be worth spreading over the cores."""
        return entries * len(self.cases) < _RUNS_WORTH_A_FORK

    def cases_of(self, track: str, edition: int | None = None) -> dict[str, Case]:
        return {name: case for name, case in self.cases.items() if case.is_in(track, edition)}

    def track(self, name: str, edition: int) -> Track:
        return in_edition(self.benchmark.tracks, self.kept_rules, name, edition)

    def editions(self, track: str) -> list[int]:
        return sorted({case.edition for case in self.cases_of(track).values()}) or [1]

    def case_file(self, case: str) -> Path:
        return yaml_path(self.folder / "cases", case)

    def held_cases(self) -> list[str]:
        return [name for name, case in self.cases.items() if case.held and not case.draft]

    def set_aside(self, name: str, problems: Iterable[Problem]) -> None:
        self.not_scored[name] = NotScored(self.bundles.pop(name, None), list(problems))

    def why_not_scored(self, severity: Literal["error", "warning"] = "warning") -> list[Problem]:
        return [replace(why, severity=severity) for _, reasons in self.not_scored.values() for why in reasons]

    def retired_cases(self) -> list[str]:
        return [name for name, case in self.cases.items() if name in self.seals and not case.held]

    def ever_held(self) -> set[str]:
        return {*self.held_cases(), *self.retired_cases()}.union(*(closed.cases for closed in self.closed))

    def closing(self, track: str, edition: int) -> ClosedEdition | None:
        return next(
            (closed for closed in self.closed if (closed.track, closed.edition) == (track, edition)), None
        )

    def record(self, submission: str) -> EntryRecord:
        return self.records.get(submission) or _VENDOR_RUN

    def home(self, case: str) -> Path:
        """The folder whose `truth/` and `verdicts/` hold this case's files."""
        if not self.cases[case].held:
            return self.folder
        assert self.held_folder, "a held case's files are only reached through the held folder"
        return self.held_folder

    def code_home(self, case: str) -> Path | None:
        """The folder that a case's `source` and `diff` are in, if it is at hand."""
        return self.held_folder if self.cases[case].private_code else self.folder

    def source(self, case: str) -> Path | None:
        home, path = self.code_home(case), self.cases[case].source
        return home / path if home and path else None

    def diff(self, case: str) -> Path | None:
        home, path = self.code_home(case), self.cases[case].diff
        return home / path if home and path else None

    def truth_file(self, case: str) -> Path:
        return yaml_path(self.home(case) / "truth", case)

    def verdict_file(self, case: str) -> Path:
        return self.home(case) / "verdicts" / f"{case}.jsonl"


def yaml_path(folder: Path, name: str) -> Path:
    """`name.yaml`, or `name.yml` where that is the one that exists."""
    usual, short = folder / f"{name}.yaml", folder / f"{name}.yml"
    return short if not usual.exists() and short.exists() else usual


_VENDOR_RUN = EntryRecord.model_construct()


def named_held_folder(project: Project, option: Path | None) -> Path | None:
    """The folder named by `--held`, `NEEDLEBOARD_HELD` or benchmark.yaml, in that order."""
    if named := option or os.environ.get("NEEDLEBOARD_HELD"):
        return Path(named)
    return project.root / Path(project.benchmark.held).expanduser() if project.benchmark.held else None


def require_held_folder(project: Project, option: Path | None) -> Path:
    settings = project.folder / "benchmark.yaml"
    folder = named_held_folder(project, option)
    if folder is None or not folder.is_dir():
        state = f"the held folder {folder} is not there" if folder else "no held folder is named"
        remedy = "name it with --held or NEEDLEBOARD_HELD, or pass --open-only to use the open cases alone"
        raise refusal(settings, f"held cases decide the ranks, and {state}", remedy, field="held")
    refuse_public_held_folder(project, folder)
    return folder


def refuse_public_held_folder(project: Project, folder: Path) -> None:
    if folder.resolve().is_relative_to(project.root.resolve()) and not project.benchmark.demonstration:
        cause = "the held folder is inside the public repository"
        remedy = "move it outside, or set `demonstration: true` if its truth is meant to be seen"
        raise refusal(project.folder / "benchmark.yaml", cause, remedy, field="held")
