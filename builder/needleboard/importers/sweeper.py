"""SWEeper-Bench run folders.

`cases.json` holds the hidden tests, so it is never opened. The result files describe those tests too, so
only their counts are taken.
"""

import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from needleboard.formats import limits
from needleboard.formats.benchmark import Credit, Noun, Track
from needleboard.formats.bundle import Bundle, Row
from needleboard.formats.case import Case
from needleboard.formats.problems import refusal
from needleboard.formats.tasks import FIX
from needleboard.formats.truth import Bug
from needleboard.formats.verdict import Judge, Reproduction
from needleboard.store.parsing.files import read_verbatim, visible

from .imported import NOT_STATED, Imported
from .source import SourceModel, filled, read_optional, read_source
from .sweeper_agent import read_agent

_JUDGE = Judge("SWEeper-Bench verifier", "import")
_DESCRIBED = {"scoped": "no", "specified": "yes"}
_VERSIONS: dict[str, Literal["buggy", "fixed"]] = {"baseline": "buggy", "reference": "fixed"}


class _Counts(SourceModel):
    passed: NonNegativeInt = Field(alias="pass")
    fail: NonNegativeInt
    uncertain: NonNegativeInt = 0


class _Phase(SourceModel):
    target: _Counts | None = None
    preservation: _Counts | None = None


class _Lifecycle(SourceModel):
    status: str = ""
    finished: Annotated[float, Field(ge=0, le=1e11)] | None = None


class _Run:
    """One run folder. Its patches may lie in another."""

    def __init__(self, folder: Path, predictions: Path | None) -> None:
        self.folder = folder
        self.homes = {"predictions": predictions or folder, "evaluations": folder}
        self.cases = sorted(
            {
                path.name
                for stage, home in self.homes.items()
                for path in visible(home / stage)
                if path.is_dir()
            }
        )
        if not self.cases:
            remedy = "name a run's folder, which holds `predictions` and `evaluations`"
            raise refusal(folder, "no cases were found", remedy)
        self.agent, self.confirmed = read_agent(self.homes["predictions"])

    def lifecycle(self, stage: str, case: str) -> _Lifecycle:
        path = self.homes[stage] / stage / case / "result.json"
        return read_optional(_Lifecycle, path, _Lifecycle())

    def checks(self, case: str, phase: str) -> _Phase | None:
        path = self.folder / "evaluations" / case / "artifacts" / "logs" / f"{phase}-result.json"
        return read_source(_Phase, path) if path.exists() else None

    def patch(self, case: str, phase: str) -> bytes:
        path = self.homes["predictions"] / "predictions" / case / "artifacts" / f"{phase}.patch"
        if path.is_symlink():
            raise refusal(path, "a link could publish another file", "put the patch itself there")
        return read_verbatim(path, limits.PATCH_BYTES) if path.exists() else b""

    def levels(self) -> list[str]:
        predicted = (self.homes["predictions"] / "predictions").is_dir()
        used = [
            level
            for level in _DESCRIBED
            if any(
                self.patch(c, f"prediction-{level}") or self.checks(c, f"prediction-{level}")
                for c in self.cases
            )
        ]
        return used or ([self.agent.level] if predicted and self.agent.level else [])

    def date(self) -> datetime.date | None:
        ended = max(self.lifecycle("predictions", case).finished or 0 for case in self.cases)
        return datetime.datetime.fromtimestamp(ended, datetime.UTC).date() if ended else None

    def settings(self) -> dict[str, str]:
        budget = self.agent.time_budget
        return {
            "time_budget": budget if isinstance(budget, str) else f"{budget:g}",
            "prompts": self.agent.prompt_templates,
        }


def read(*folders: Path, predictions: Path | None, tool: str | None, date: datetime.date | None) -> Imported:
    runs = [_Run(folder, predictions) for folder in folders]
    # Runs whose other settings differ must not share a board either.
    values = {name: sorted({run.settings()[name] for run in runs}) for name in runs[0].settings()}
    varied = {name: listed for name, listed in values.items() if len(listed) > 1}
    imported = _start({"bug_described": list(_DESCRIBED.values()), **varied})
    for case in sorted({case for run in runs for case in run.cases}):
        imported.add_case(case, Case(repo=NOT_STATED, language=NOT_STATED), [Bug(id="b1")])
    for repeat, run in enumerate(runs, 1):
        agent = run.agent
        if not run.confirmed:
            imported.remarks["runs described by config.json, which `evaluate` may have overwritten"] += 1
        name = tool or " with ".join(filter(None, (agent.harness, agent.model))) or run.folder.resolve().name
        for level in run.levels():
            conditions = {"bug_described": _DESCRIBED[level], **{key: run.settings()[key] for key in varied}}
            details = filled(model=agent.model, effort=agent.effort)
            bundle = imported.add_entry(
                f"{name} {level}",
                date or run.date(),
                tool=name,
                track="repair",
                conditions=conditions,
                **details,
            )
            for case in run.cases:
                _add_row(imported, bundle, run, case, f"prediction-{level}")
        _add_reproductions(imported, run, repeat)
    return imported


def _start(conditions: dict[str, list[str]]) -> Imported:
    track = Track(
        task=FIX,
        title="Repair",
        description="Find and fix a bug in a web app, with or without a description of it.",
        case_noun=Noun(one="task", many="tasks"),
        conditions=conditions,
    )
    credit = Credit(
        name="SWEeper-Bench",
        url="https://github.com/zlab-princeton/sweeper-bench",
        note="Its cases. Outcomes are those of its verifier, a model that drives a browser.",
    )
    return Imported(
        name="SWEeper-Bench",
        description="Agents finding and fixing bugs in web apps, imported from SWEeper-Bench runs.",
        tracks={"repair": track},
        credits=[credit],
    )


def _add_row(imported: Imported, bundle: Bundle, run: _Run, case: str, phase: str) -> None:
    row = Row(case=case)
    bundle.add(row)
    imported.add_patch(bundle, row, run.patch(case, phase))
    checks = run.checks(case, phase)
    if not (row.patch or checks):
        predicted = run.lifecycle("predictions", case).status
        if predicted in ("infrastructure_failed", "running"):
            row.status = "error"
        # Without the predictions, an unfinished evaluation is the only sign that there was a patch.
        if predicted or run.lifecycle("evaluations", case).status in ("", "skipped", "completed"):
            return
    target, preservation = _answers(checks or _Phase())
    imported.add_outcome(case, bundle, _JUDGE, "target", target)
    imported.add_outcome(case, bundle, _JUDGE, "preservation", preservation)
    if False not in (target, preservation) and None in (target, preservation):
        imported.remarks["runs that are pending, as their evaluation is missing or uncertain"] += 1


def _add_reproductions(imported: Imported, run: _Run, repeat: int) -> None:
    for case in run.cases:
        for phase, version in _VERSIONS.items():
            if checks := run.checks(case, phase):
                target, preservation = _answers(checks)
                fields = _JUDGE.signs(
                    version=version, repeat=repeat, target=target, preservation=preservation
                )
                imported.verdicts[case].append(Reproduction(question="reproduction", **fields))


def _answers(phase: _Phase) -> tuple[bool | None, bool | None]:
    return _passed(phase.target), _passed(phase.preservation)


def _passed(counts: _Counts | None) -> bool | None:
    if counts and counts.fail:
        return False
    return True if counts and counts.passed and not counts.uncertain else None
