"""SWE-bench: its site's per-task file, or the harness's predictions and reports."""

import datetime
import re
from pathlib import Path

from needleboard.formats.benchmark import Credit, Track
from needleboard.formats.bundle import Row
from needleboard.formats.case import Case
from needleboard.formats.entries import EntryRecord
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.tasks import FIX
from needleboard.formats.truth import Bug
from needleboard.formats.verdict import OutcomeCheck
from needleboard.maintain.importers.imported import NOT_STATED, Imported, Judge
from needleboard.maintain.importers.swebench_files import Files, Run

_JUDGE = Judge("SWE-bench harness", "import")
# <owner>__<repository>-<number of the pull request that fixed it>
_TASK = re.compile(r"([\w.-]+?)__([\w.-]+)-(\d+)")
# The original tasks' repositories. Its other sets have other languages.
_PYTHON = "astropy django flask matplotlib pylint pytest requests scikit-learn seaborn sphinx sympy xarray"


def read(sources: list[Path], date: datetime.date | None) -> Imported:
    files = Files()
    files.read([path for source in sources for path in _data_files(source)])
    named = [path for path in files.unread if path in sources]
    if named or not files.runs:
        remedy = "name `info_for_leaderboard.json`, or the harness's predictions and reports"
        raise DataError(
            Problem([*named, *sources][0], "no SWE-bench results or predictions are in it", remedy)
        )
    for log in sorted(log for source in sources for log in source.rglob("run_instance.log")):
        files.note_failed_patch(log)
    imported = _start(published=bool(files.published))
    imported.remarks["JSON files left out, as they are neither results nor predictions"] += len(files.unread)
    for task in sorted(files.tasks):
        _add_case(imported, task)
    for model, runs in sorted(files.runs.items()):
        _add_entry(imported, model, runs, date, published=model in files.published)
    return imported


def _data_files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    return sorted(path for path in source.rglob("*.json*") if path.suffix in (".json", ".jsonl"))


def _start(*, published: bool) -> Imported:
    track = Track(task=FIX, title="Resolve", description="Given an issue, write a patch that resolves it.")
    credit = Credit(
        name="SWE-bench",
        url="https://www.swebench.com",
        license="CC BY-NC 4.0" if published else None,
        note="Its tasks. Outcomes and costs are as reported by whoever ran its harness, and were not rerun.",
    )
    return Imported(
        name="SWE-bench",
        description="Models resolving real GitHub issues, imported from SWE-bench results.",
        tracks={"resolve": track},
        credits=[credit],
    )


def _add_case(imported: Imported, task: str) -> None:
    parts = _TASK.fullmatch(task)
    repo = f"{parts[1]}/{parts[2]}" if parts else NOT_STATED
    case = Case(repo=repo, language="Python" if parts and parts[2] in _PYTHON.split() else NOT_STATED)
    fix = f"https://github.com/{repo}/pull/{parts[3]}" if parts else None
    imported.add_case(task, case, [Bug(id="b1", fix_url=fix)])


def _add_entry(
    imported: Imported, model: str, runs: dict[str, Run], date: datetime.date | None, *, published: bool
) -> None:
    record = EntryRecord(outcomes_only=published)
    bundle = imported.add_entry(model, date, record, tool=model, track="resolve")
    for task, run in sorted(runs.items()):
        row = Row(case=task, cost_usd=run.cost)
        bundle.rows.append(row)
        imported.add_patch(bundle, row, run.patch)
        checks: dict[OutcomeCheck, bool | None] = {"fixed": None} if run.broken_environment else run.checks
        for check, answer in sorted(checks.items()):
            imported.add_outcome(task, bundle, _JUDGE, check, answer)
        if (row.patch or checks) and checks.get("fixed") is None:
            imported.remarks["runs that are pending, as their evaluation is missing or broke"] += 1
