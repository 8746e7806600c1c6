"""SWE-bench: its site's per-task file, or the harness's predictions and reports, told apart by content."""

# ruff: noqa: RUF012 (pydantic copies its defaults)

import datetime
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from needleboard.formats import limits
from needleboard.formats.benchmark import Credit, Noun, Track
from needleboard.formats.bundle import Row
from needleboard.formats.case import Case
from needleboard.formats.entries import EntryRecord
from needleboard.formats.problems import quoted, refusal
from needleboard.formats.tasks import FIX
from needleboard.formats.truth import Bug
from needleboard.formats.verdict import Judge, OutcomeCheck
from needleboard.store.parsing.document import Document
from needleboard.store.parsing.files import read_text, read_verbatim
from needleboard.store.parsing.json_file import json_values

from .imported import NOT_STATED, Imported
from .source import SourceModel, as_shape, code_at, filled

_JUDGE = Judge("SWE-bench harness", "import")
# <owner>__<repository>-<number of the pull request that fixed it>
_TASK = re.compile(r"([\w.-]+?)__([\w.-]+)-(\d+)")
# The repositories of the original SWE-bench. Later sets have other languages, which the files do not state.
_PYTHON = "astropy django flask matplotlib pylint pytest requests scikit-learn seaborn sphinx sympy xarray"
# A patch can make the tests hang or use up the memory. This is how a run report and the logs say so.
_STOPPED_REASONS = ("tests_timed_out", "out_of_memory")
_STOPPED = re.compile(
    rb"Test timed out after \d+ seconds|Timeout error: \d+ seconds exceeded|^Killed\r?$", re.MULTILINE
)


class _Task(SourceModel):
    resolved: bool | None
    cost: float | None = None


class _Issue(SourceModel):
    """A row of the data set."""

    instance_id: str
    problem_statement: str
    repo: str = ""
    base_commit: str = ""
    # When the pull request with the fix was opened.
    created_at: datetime.datetime | None = None


class _Prediction(SourceModel):
    instance_id: str
    model_name_or_path: str = ""
    model_patch: str | None


class _RunReport(SourceModel):
    resolved_ids: list[str]
    unresolved_ids: list[str] = []
    error_ids: list[str] = []
    empty_patch_ids: list[str] = []
    incomplete_ids: list[str] = []
    infra_failure_ids: list[str] = []
    failure_reasons: dict[str, str] = {}


class _Tests(SourceModel):
    failure: list[str] = []


class _InstanceReport(SourceModel):
    resolved: bool
    patch_successfully_applied: bool | None = None
    infra_failure: bool = False
    tests_status: dict[str, _Tests] = {}


@dataclass
class _TaskResult:
    """What the files say about one model on one task."""

    patch: bytes = b""
    cost: float | None = None
    checks: dict[OutcomeCheck, bool | None] = field(default_factory=dict)
    # The harness's guess from the logs, which changes none of its counts.
    suspect_environment: bool = False
    stopped: bool = False


class _Files:
    """Every run in a set of files, by model and task."""

    def __init__(self) -> None:
        self.runs: dict[str, dict[str, _TaskResult]] = defaultdict(lambda: defaultdict(_TaskResult))
        # Includes the tasks that no model attempted.
        self.tasks: set[str] = set()
        # The models that come from the site's per-task file, which has no patches.
        self.published: set[str] = set()
        self.issues: dict[str, _Issue] = {}
        self.unread: list[Path] = []

    def read(self, paths: list[Path]) -> None:
        run_reports, instance_reports = [], []
        for path in paths:
            values = [value for _, value in json_values(read_text(path, limits.DATA_FILE_BYTES), path)]
            data = values[0] if len(values) == 1 else values
            first = _first(data)
            if _has(data, "resolved_ids"):
                run_reports.append(Document(path, data))
            elif _has(first, "resolved"):
                instance_reports.append(Document(path, data))
            elif _has(data, "model_patch") or _has(first, "model_patch"):
                self._predictions(path, data)
            elif _has(data, "problem_statement") or _has(first, "problem_statement"):
                self._issues(path, data)
            elif isinstance(first, dict) and _has(_first(first), "resolved"):
                self._per_task(Document(path, data))
            else:
                self.unread.append(path)
        predicted = sorted(self.runs.keys() - self.published)
        # The harness names a run's report <model>.<run id>.json, and puts a task's in <model>/<task>/.
        models = _models({report.path: report.path.name for report in run_reports}, predicted)
        for report in run_reports:
            own_name = report.path.stem.rsplit(".", 1)[0].replace("__", "/")
            self._run_report(models.get(report.path, own_name), report)
        folders = {report.path: report.path.resolve().parent.parent.name for report in instance_reports}
        models = _models(folders, predicted)
        for report in instance_reports:
            self._instance_report(models.get(report.path, folders[report.path].replace("__", "/")), report)
        self.tasks.update(*self.runs.values())

    def read_logs(self, folder: Path) -> None:
        """A patch that does not apply, or whose tests are stopped, may leave no report, only its logs."""
        by_folder = {_as_file_name(model): by_task for model, by_task in self.runs.items()}
        run = by_folder.get(folder.resolve().parent.name, {}).get(folder.resolve().name)
        if run is None or run.checks.get("fixed") is not None:
            return
        paths = (folder / name for name in ("run_instance.log", "test_output.txt"))
        logs = b"\n".join(read_verbatim(path, limits.DATA_FILE_BYTES) for path in paths if path.is_file())
        if b">>>>> Patch Apply Failed" in logs:
            run.checks = {"applies": False, "fixed": False}
        elif _STOPPED.search(logs):
            run.stopped = True

    def _per_task(self, document: Document) -> None:
        for model, tasks in as_shape(dict[str, dict[str, _Task]], document).items():
            self.published.add(model)
            for name, task in tasks.items():
                self.runs[model][name].cost = task.cost
                self._decide(model, name, task.resolved, document.path)

    def _issues(self, path: Path, data: Any) -> None:
        rows = Document(path, _as_list(data, "problem_statement"))
        self.issues |= {issue.instance_id: issue for issue in as_shape(list[_Issue], rows)}

    def _predictions(self, path: Path, data: Any) -> None:
        # As in the harness, the last prediction for a task wins.
        for prediction in as_shape(list[_Prediction], Document(path, _as_list(data, "model_patch"))):
            run = self.runs[prediction.model_name_or_path or path.stem][prediction.instance_id]
            run.patch = (prediction.model_patch or "").encode()

    def _run_report(self, model: str, document: Document) -> None:
        report = as_shape(_RunReport, document)
        self.tasks.update(report.incomplete_ids)
        for names, answer in (
            (report.resolved_ids, True),
            (report.unresolved_ids + report.empty_patch_ids, False),
            (report.error_ids, None),
        ):
            for name in names:
                self._decide(model, name, answer, document.path)
        for name in report.infra_failure_ids:
            self.runs[model][name].suspect_environment = True
        for name in report.error_ids:
            self.runs[model][name].stopped |= report.failure_reasons.get(name) in _STOPPED_REASONS

    def _instance_report(self, model: str, document: Document) -> None:
        for name, report in as_shape(dict[str, _InstanceReport], document).items():
            self._decide(model, name, report.resolved, document.path)
            run = self.runs[model][name]
            run.suspect_environment |= report.infra_failure
            # The harness writes false whenever it has no usable test log, so only true is an answer.
            if report.patch_successfully_applied:
                run.checks["applies"] = True
            if tests := report.tests_status.get("FAIL_TO_PASS"):
                run.checks["target"] = not tests.failure
            if tests := report.tests_status.get("PASS_TO_PASS"):
                run.checks["preservation"] = not tests.failure
            if not run.patch and (patch := document.path.with_name("patch.diff")).is_file():
                run.patch = read_verbatim(patch, limits.PATCH_BYTES)

    def _decide(self, model: str, task: str, answer: bool | None, path: Path) -> None:
        checks = self.runs[model][task].checks
        if checks.get("fixed") is None:
            checks["fixed"] = answer
        elif answer not in (None, checks["fixed"]):
            cause = f"the reports disagree on whether {quoted(model)} resolved {quoted(task)}"
            raise refusal(path, cause, "import the files of one evaluation for each model")


def _as_list(data: Any, key: str) -> Any:
    """Rows that have `key`, from one row, a list of them, or an object keyed by task."""
    if _has(data, key):
        return [data]
    if isinstance(data, dict):
        return [{"instance_id": name} | row if isinstance(row, dict) else row for name, row in data.items()]
    return data


def _first(data: object) -> object:
    """Of a list's items or an object's values."""
    items = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return next(iter(items), None)


def _has(value: object, key: str) -> bool:
    return isinstance(value, dict) and key in value


def _as_file_name(model: str) -> str:
    return model.replace("/", "__")


def _models(names: dict[Path, str], predicted: list[str]) -> dict[Path, str]:
    """The model with predictions that each report is about, going by how its name starts."""
    models = {}
    for path, name in names.items():
        if named := [model for model in predicted if f"{name}.".startswith(f"{_as_file_name(model)}.")]:
            models[path] = max(named, key=len)
    # If there is one model and no report has its name, its reports were renamed.
    if len(predicted) == 1 and not models:
        return dict.fromkeys(names, predicted[0])
    if predicted and (unnamed := [path for path in names if path not in models]):
        cause = f"cannot tell whether this report is about {' or '.join(map(quoted, predicted[:5]))}"
        remedy = (
            "keep the harness's names, such as <model>.<run id>.json, and leave out other models' reports"
        )
        raise refusal(unnamed[0], cause, remedy)
    return models


def read(*sources: Path, date: datetime.date | None) -> Imported:
    files = _Files()
    files.read([path for source in sources for path in _data_files(source)])
    named = [path for path in files.unread if path in sources]
    if named or not files.runs:
        remedy = "name `info_for_leaderboard.json`, or the harness's predictions and reports"
        raise refusal([*named, *sources][0], "no SWE-bench results or predictions are in it", remedy)
    for log in sorted(log for source in sources for log in source.rglob("run_instance.log")):
        files.read_logs(log.parent)
    imported = _start(published=bool(files.published))
    imported.remarks["JSON files left out, as they are neither results nor predictions"] += len(files.unread)
    for task in sorted(files.tasks):
        _add_case(imported, task, files.issues.get(task))
    if files.issues:
        described = files.issues.keys()
        imported.remarks["tasks whose issue text is not in the files"] += len(files.tasks - described)
        imported.remarks["tasks left out, as no result names them"] += len(described - files.tasks)
    for model, runs in sorted(files.runs.items()):
        _add_entry(imported, model, runs, date, published=model in files.published)
    return imported


def _data_files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    return sorted(path for path in source.rglob("*.json*") if path.suffix in (".json", ".jsonl"))


def _start(*, published: bool) -> Imported:
    track = Track(
        task=FIX,
        title="Resolve",
        description="Given an issue, write a patch that resolves it.",
        case_noun=Noun(one="issue", many="issues"),
    )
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


def _add_case(imported: Imported, task: str, issue: _Issue | None) -> None:
    parts = _TASK.fullmatch(task)
    repo = f"{parts[1]}/{parts[2]}" if parts else NOT_STATED
    language = "Python" if parts and parts[2] in _PYTHON.split() else NOT_STATED
    text = issue.problem_statement.replace("\r\n", "\n").strip() if issue else ""
    details = filled(title=text.partition("\n")[0][:200], prompt=text and f"Resolve this issue.\n\n{text}")
    if issue:
        repo = issue.repo or repo
        details |= code_at(issue.repo, issue.base_commit)
    case = Case(repo=repo, language=language, **details)
    fix = f"https://github.com/{repo}/pull/{parts[3]}" if parts else None
    fixed_on = issue.created_at.date() if issue and issue.created_at else None
    imported.add_case(task, case, [Bug(id="b1", fix_url=fix, fixed_on=fixed_on)])


def _add_entry(
    imported: Imported,
    model: str,
    runs: dict[str, _TaskResult],
    date: datetime.date | None,
    *,
    published: bool,
) -> None:
    record = EntryRecord(outcomes_only=published)
    bundle = imported.add_entry(model, date, record, tool=model, track="resolve")
    for task, run in sorted(runs.items()):
        row = Row(case=task, cost_usd=run.cost)
        bundle.add(row)
        imported.add_patch(bundle, row, run.patch)
        if run.stopped and run.checks.get("fixed") is None:
            run.checks["fixed"] = False
            imported.remarks["runs whose tests timed out or were killed, which are not resolved"] += 1
        elif run.suspect_environment and run.checks.get("fixed") is False:
            imported.remarks["unresolved runs in which the harness suspects the environment"] += 1
        elif (row.patch or run.checks) and run.checks.get("fixed") is None:
            imported.remarks["runs that are pending, as their evaluation is missing or broke"] += 1
        for check, answer in sorted(run.checks.items()):
            imported.add_outcome(task, bundle, _JUDGE, check, answer)
