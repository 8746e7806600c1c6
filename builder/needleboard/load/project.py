"""A benchmark's files, in memory."""

from dataclasses import dataclass, field
from pathlib import Path

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.bundle import Bundle
from needleboard.formats.case import Case
from needleboard.formats.entries import EntryRecord
from needleboard.formats.seals import Seal
from needleboard.formats.truth import Truth
from needleboard.formats.verdict import Verdict


@dataclass
class Project:
    """Filled in stages: `load_cases` gives the settings and cases, `load_project` everything."""

    root: Path
    benchmark: Benchmark
    # Drafts included; `Case.is_in` leaves them out.
    cases: dict[str, Case] = field(default_factory=dict)
    # Cases whose files are wrong, so that rows for them are not reported too.
    unreadable: set[str] = field(default_factory=set)
    records: dict[str, EntryRecord] = field(default_factory=dict)
    seals: dict[str, Seal] = field(default_factory=dict)
    bundles: dict[str, Bundle] = field(default_factory=dict)
    held_folder: Path | None = None
    # No held case has truth or verdicts when `open_only` is set.
    open_only: bool = False
    truth: dict[str, Truth] = field(default_factory=dict)
    verdicts: dict[str, list[Verdict]] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.root / "benchmark"

    def cases_of(self, track: str, edition: int | None = None) -> dict[str, Case]:
        return {name: case for name, case in self.cases.items() if case.is_in(track, edition)}

    def held_cases(self) -> list[str]:
        return [name for name, case in self.cases.items() if case.held and not case.draft]

    def record(self, submission: str) -> EntryRecord:
        return self.records.get(submission) or _VENDOR_RUN

    def home(self, case: str) -> Path:
        """The folder whose `truth/` and `verdicts/` hold this case's files."""
        if not self.cases[case].held:
            return self.folder
        assert self.held_folder, "a held case's files are only reached through the held folder"
        return self.held_folder

    def truth_file(self, case: str) -> Path:
        return yaml_path(self.home(case) / "truth", case)

    def verdict_file(self, case: str) -> Path:
        return self.home(case) / "verdicts" / f"{case}.jsonl"


def yaml_path(folder: Path, name: str) -> Path:
    """`name.yaml`, or `name.yml` where that is the one that exists."""
    usual, short = folder / f"{name}.yaml", folder / f"{name}.yml"
    return short if not usual.exists() and short.exists() else usual


_VENDOR_RUN = EntryRecord.model_construct()
