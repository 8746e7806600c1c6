"""bugbench (d0cd/bugbench): its cases, and the results and scores of its runs."""

# ruff: noqa: RUF012 (pydantic copies its defaults)

import datetime
import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from needleboard.formats.benchmark import Credit, Noun, Track
from needleboard.formats.bundle import Bundle, Finding, Row
from needleboard.formats.case import Case
from needleboard.formats.entries import EntryRecord
from needleboard.formats.problems import quoted, refusal
from needleboard.formats.tasks import FIND
from needleboard.formats.truth import Bug, Location
from needleboard.formats.verdict import Grade, Judge, Scale, TriageLabel
from needleboard.store.parsing.parse import readings

from .imported import NOT_STATED, Imported, SourceAnswer
from .source import SourceModel, code_at, filled, folder_with, read_source

_LABELS: dict[str, TriageLabel] = {"TP-novel": "new-bug", "FP": "false", "low-value": "low-value"}
_FOUND_FROM = 2


class _Line(SourceModel):
    file: str
    line: int
    is_test_expectation: bool = False
    line_type: str = "code"


class _Truth(SourceModel):
    buggy_lines: list[_Line] = []
    blame_confidence: str = ""
    introducing_commit: str | None = None


class _Case(SourceModel):
    id: str
    repo: str
    kind: Literal["bug", "clean"] = "bug"
    excluded: bool = False
    language: str = ""
    base_commit: str = ""
    introducing_pr_number: int = 0
    introducing_pr_title: str = ""
    fix_commit: str = ""
    fix_pr_title: str = ""
    fix_pr_merge_date: str = ""
    bug_description: str = ""
    category: str = ""
    severity: str = ""
    difficulty: str = ""
    pr_size: str = ""
    truth: _Truth = _Truth()


class _Comment(SourceModel):
    file: str = ""
    line: int = 0
    body: str = ""
    suggested_fix: str = ""


class _OfRun(SourceModel):
    case_id: str
    tool: str
    context_level: str = ""
    potentially_contaminated: bool = False


class _Result(_OfRun):
    comments: list[_Comment] = []
    time_seconds: float = 0
    cost_usd: float = 0
    error: str = ""


class _CommentScore(SourceModel):
    comment_index: int
    verdict: Literal["TP", "TP-novel", "FP", "low-value"]


class _Score(_OfRun):
    detection_score: Annotated[int, Field(ge=0, le=3)]
    review_quality: Annotated[int, Field(ge=0, le=4)] | None = None
    judge_failed: bool = False
    judge_models: list[str] = []
    comment_scores: list[_CommentScore] = []
    reasoning: str = ""


R = TypeVar("R", bound=_OfRun)


def read(source: Path, runs: list[Path], date: datetime.date | None) -> Imported:
    """`source` is the repository or a folder of cases. Without `runs`, a run in `source` itself is taken."""
    imported = _start()
    folder = source / "cases" if (source / "cases").is_dir() else source
    if not folder.is_dir():
        raise refusal(source, "there is no such folder", "name the folder that holds `cases`")
    excluded = set()
    for path in sorted(folder.rglob("*.yaml")):
        case = read_source(_Case, path)
        if case.excluded:
            excluded.add(case.id)
        else:
            _add_case(imported, case)
    imported.remarks["cases left out, as the source excludes them"] += len(excluded)
    bundled_run = [source] if any((source / "results").glob("*.yaml")) else []
    for run in runs or bundled_run:
        _add_run(imported, folder_with(run, "results"), excluded, date)
    return imported


def _start() -> Imported:
    review = Track(
        task=FIND,
        title="Pull request review",
        description="Review the pull request that introduced a bug.",
        case_noun=Noun(one="pull request", many="pull requests"),
        shows_diff=True,
        conditions={"context": ["diff-only", "diff+repo"]},
        line_tolerance=10,
    )
    credit = Credit(
        name="bugbench, by d0cd",
        url="https://github.com/d0cd/bugbench",
        note="Its cases, buggy lines and labels, mined from git history, and its judges' scores. "
        "A bug's description is the text of its fix.",
    )
    return Imported(
        name="bugbench",
        description="Review tools on pull requests that introduced real bugs, imported from bugbench.",
        tracks={"review": review},
        facets={"difficulty": [], "size": [], "blame_confidence": []},
        credits=[credit],
    )


def _add_case(imported: Imported, given: _Case) -> None:
    home, pull = f"https://github.com/{given.repo}", given.introducing_pr_number
    # A bug's `base_commit` is from before the bug. A clean case's is its pull request's merge.
    commit = given.truth.introducing_commit if given.kind == "bug" else given.base_commit
    imported.remarks["cases on which no tool can be run, as the source gives no commit"] += not commit
    details = filled(title=given.introducing_pr_title, url=pull and f"{home}/pull/{pull}")
    details |= code_at(given.repo, commit)
    case = Case(repo=given.repo, language=given.language or NOT_STATED, **details)
    title, text = given.fix_pr_title, given.bug_description.replace("\r\n", "\n")
    facts = filled(
        description=text if title in text else f"{title}\n\n{text}",
        locations=_locations(given.truth.buggy_lines),
        category=given.category,
        severity=given.severity,
        fix_url=given.fix_commit and f"{home}/commit/{given.fix_commit}",
        fixed_on=next(iter(readings(given.fix_pr_merge_date)), None),
        difficulty=given.difficulty,
        size=given.pr_size,
        blame_confidence=given.truth.blame_confidence,
    )
    imported.add_case(given.id, case, [Bug(id="b1", **facts)] if given.kind == "bug" else [])


def _locations(lines: list[_Line]) -> list[Location]:
    """Runs of neighbouring lines, without expected test output and blank lines."""
    kept = {
        (bug_line.file, bug_line.line)
        for bug_line in lines
        if not bug_line.is_test_expectation and bug_line.line_type != "blank"
    }
    spans: list[Location] = []
    for file, line in sorted(kept):
        if line > 1 and (file, line - 1) in kept:
            spans[-1].end_line = line
        else:
            spans.append(Location(file=file, line=line if line > 0 else None))
    return spans


def _add_run(imported: Imported, run: Path, excluded: set[str], date: datetime.date | None) -> None:
    results, scores = _by_run(_Result, run / "results"), _by_run(_Score, run / "scores")
    if not results:
        raise refusal(run / "results", "it holds no `.yaml` results", "name one run's folder")
    imported.remarks["scores left out, as they have no result"] += len(scores.keys() - results.keys())
    entries = defaultdict(list)
    for (tool, context, case), result in sorted(results.items()):
        if case in excluded:
            imported.remarks["results left out, as their case is excluded"] += 1
        elif case not in imported.cases:
            cause = f"{quoted(tool)} has a result for the unknown case {quoted(case)}"
            raise refusal(run / "results", cause, "import the cases that the run used")
        else:
            entries[tool, context].append((result, scores.get((tool, context, case))))
    name = run.resolve().name
    dated = re.search(r"\d{4}-\d\d-\d\d", name)
    date = date or next(iter(readings(dated[0] if dated else "")), None)
    contexts = imported.benchmark.tracks["review"].conditions["context"]
    for (tool, context), results_by_case in entries.items():
        level = context or "not stated"
        if level not in contexts:
            contexts.append(level)
        record = _contamination_note(imported, results_by_case)
        bundle = imported.add_entry(
            f"{tool} {context}", date, record, tool=tool, track="review", conditions={"context": level}
        )
        for result, score in results_by_case:
            _add_row(imported, bundle, result, score)


def _contamination_note(imported: Imported, runs: list[tuple[_Result, _Score | None]]) -> EntryRecord | None:
    """The flag only measures shared words, which a correct finding has too, so it is no verdict."""
    flagged = sum(any(record and record.potentially_contaminated for record in run) for run in runs)
    imported.remarks["runs that the source flags as potentially contaminated, which still count"] += flagged
    note = (
        f"The source flags {flagged:,} of its runs as potentially contaminated, since a comment shares many "
        "words with the fix's pull request. They count, as in the source's own rates."
    )
    return EntryRecord(note=note) if flagged else None


def _by_run(shape: type[R], folder: Path) -> dict[tuple[str, str, str], R]:
    found: dict[tuple[str, str, str], R] = {}
    for path in sorted(folder.glob("*.yaml")):
        record = read_source(shape, path)
        if found.setdefault((record.tool, record.context_level, record.case_id), record) is not record:
            raise refusal(path, "another file has the same case, tool and context", "keep one")
    return found


def _add_row(imported: Imported, bundle: Bundle, result: _Result, score: _Score | None) -> None:
    row = Row(case=result.case_id, **filled(cost_usd=result.cost_usd, seconds=result.time_seconds))
    bundle.add(row)
    if result.error:
        row.status = "timeout" if re.search("timeout|timed out", result.error, re.IGNORECASE) else "error"
    models = " + ".join(score.judge_models) if score else ""
    judge = Judge(models, "model") if models else Judge("bugbench", "import")
    verdicts = {comment.comment_index: comment.verdict for comment in score.comment_scores} if score else {}
    bugs = frozenset(imported.bug_keys(row.case, bundle))
    for index, comment in enumerate(result.comments):
        if not comment.body.strip():
            imported.remarks["comments left out, as they are blank"] += 1
            continue
        place = filled(file=comment.file, line=max(comment.line, 0), suggested_fix=comment.suggested_fix)
        finding = Finding(description=comment.body, **place)
        if score and score.judge_failed:
            imported.add_finding(bundle, row, finding, judge, SourceAnswer(failed=bugs))
        elif verdict := verdicts.get(index):
            answer = SourceAnswer(bugs if verdict == "TP" else frozenset(), label=_LABELS.get(verdict))
            imported.add_finding(bundle, row, finding, judge, answer)
        else:
            row.findings.append(finding)
    if score and bugs and row.status == "ok":
        _add_grades(imported, bundle, row, score, judge)


def _add_grades(imported: Imported, bundle: Bundle, row: Row, score: _Score, judge: Judge) -> None:
    if score.judge_failed:
        # Its findings are pending, and the zeros that the source writes for a failure mean nothing.
        return
    bug = imported.bug_keys(row.case, bundle)["b1"]
    found = score.detection_score >= _FOUND_FROM
    imported.add_outcome(row.case, bundle, judge, "found", found, bug=bug, reason=score.reasoning or None)
    grades: dict[Scale, int | None] = {"detection": score.detection_score, "quality": score.review_quality}
    for scale, grade in grades.items():
        if grade is not None:
            run = judge.signs(submission=bundle.id, bug=bug if scale == "detection" else None)
            imported.verdicts[row.case].append(Grade(question="grade", scale=scale, answer=grade, **run))
