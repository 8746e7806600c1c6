"""SM-100, by Bismuth: `SM-100.json` and `results.json`."""

import datetime
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints

from needleboard.formats.benchmark import Credit, Limits, Noun, Track
from needleboard.formats.case import Case
from needleboard.formats.entries import EntryRecord
from needleboard.formats.problems import quoted, refusal
from needleboard.formats.tasks import FIND
from needleboard.formats.truth import Bug, Location
from needleboard.formats.verdict import Judge

from .imported import NOT_STATED, Imported
from .source import SourceModel, code_at, filled, folder_with, github_repository, read_optional, read_source

_AUTHOR = "Bismuth"
_JUDGE = Judge("SM-100's authors", "import")
_LEVELS = ["low", "medium", "high"]
_LANGUAGES = {"JS": "JavaScript", "TS": "TypeScript"}
_CHANGE = re.compile(r"github\.com/[^/]+/[^/]+/(?:pull|commit)/\w+")
_FIX_COMMIT = re.compile(r"/commit/([0-9a-f]{7,40})\b")
_Hash = Annotated[str, StringConstraints(pattern="^[0-9a-f]{7,40}$")]
_Level = Literal["Low", "Medium", "High"]
# By file: first and last lines.
_Spans = dict[str, list[tuple[int, int]]]


class _Bug(SourceModel):
    id: str
    url: str
    language: str
    source: str | None = None
    introduced_by: str | None = None
    implication: str | None = None
    taxonomy: str | None = None
    severity: list[_Level] | _Level | None = None
    domain_expertise: list[_Level] | _Level | None = None
    difficulty_to_find: list[_Level] | _Level | None = None


class _Result(SourceModel):
    agent: str
    run_date: datetime.date | None = None
    needle_in_haystack: list[str] | None
    remediated: list[str] | None = None
    pr_review: list[str] | None = None
    true_positive_rate: float | None = None
    pr_review_true_positive_rate: float | None = None
    total_bugs: int | None = None


def read(source: Path, date: datetime.date | None) -> Imported:
    source = folder_with(source.parent if source.is_file() else source, "SM-100.json", "public")
    imported = _start()
    spans = read_optional(dict[str, _Spans], source / "fix-lines.json", {})
    before_fix = read_optional(dict[str, _Hash], source / "before-fix.json", {})
    cases = {}
    for bug in read_source(list[_Bug], source / "SM-100.json"):
        cases[_change(bug.url)] = bug.id
        _add_case(imported, bug, spans.get(bug.id, {}), before_fix.get(bug.id))
    path = source / "results.json"
    for result in read_source(list[_Result], path):
        for track, found in (("scan", result.needle_in_haystack), ("review", result.pr_review)):
            if found is not None:
                named = {_case_of(url, cases, path) for url in found}
                _add_entry(imported, result, track, named, date or result.run_date)
        if result.remediated is not None and result.needle_in_haystack is not None:
            _check_remediated(imported, result, cases, path)
    return imported


def _start() -> Imported:
    # The source had no cap, and its agents wrote over a hundred reports on some cases.
    limits = Limits(findings_per_case=500, finding_length=20_000)
    scan = Track(
        task=FIND,
        title="Scan",
        description="Search a subsystem for bugs, with no hint.",
        case_noun=Noun(one="subsystem", many="subsystems"),
        shows_diff=False,
        limits=limits,
    )
    review = Track(
        task=FIND,
        title="Review",
        description="Review the change that introduced the bug.",
        case_noun=Noun(one="change", many="changes"),
        shows_diff=True,
        limits=limits,
    )
    credit = Credit(
        name="SM-100, by Bismuth",
        url="https://github.com/SM-100-Bench/SM-100",
        note="Bismuth chose and labelled the bugs, ran the agents, its own among them, and decided what each "
        "one found and fixed. Where its raters disagree on a label, the higher value is used.",
    )
    return Imported(
        name="SM-100",
        description="Agents searching open-source projects for real bugs, imported from Bismuth's SM-100.",
        tracks={"scan": scan, "review": review},
        facets={"severity": _LEVELS, "difficulty": _LEVELS, "domain_knowledge": _LEVELS, "impact": []},
        credits=[credit],
    )


def _add_case(imported: Imported, bug: _Bug, spans: _Spans, before_fix: str | None) -> None:
    repo, commit = github_repository(bug.url), bug.introduced_by
    # The source reviews the commit that brought the bug in, and scans the code just before the fix.
    if not before_fix and (fix := _FIX_COMMIT.search(bug.url)):
        before_fix = f"{fix[1]}^"
    imported.remarks[
        "cases without their code before the fix, which before-fix.json can give"
    ] += not before_fix
    case = Case(
        repo=repo or NOT_STATED,
        language=_LANGUAGES.get(bug.language, bug.language),
        tracks=None if commit else ["scan"],
        **filled(url=repo and commit and f"https://github.com/{repo}/commit/{commit}"),
        **filled(commit=commit, commits=commit and before_fix and {"scan": before_fix})
        | code_at(repo, commit or before_fix),
    )
    # The lines are those just before the fix. In the introducing change only the files are known.
    locations = [
        Location(file=file, line=max(first, 1), end_line=last if last > first else None, track="scan")
        for file, lines in spans.items()
        for first, last in lines
    ] + [Location(file=file, track="review") for file in spans if commit]
    labels = filled(
        category=bug.taxonomy,
        severity=_highest(bug.severity),
        origin=bug.source,
        impact=bug.implication,
        difficulty=_highest(bug.difficulty_to_find),
        domain_knowledge=_highest(bug.domain_expertise),
    )
    imported.add_case(bug.id, case, [Bug(id="b1", locations=locations, fix_url=bug.url, **labels)])


def _highest(ratings: list[_Level] | _Level | None) -> str | None:
    listed = [ratings] if isinstance(ratings, str) else ratings or []
    return max((rating.lower() for rating in listed), key=_LEVELS.index, default=None)


def _change(url: str) -> str:
    """A pull request or commit, whichever of its pages the address shows."""
    found = _CHANGE.search(url.lower())
    return found[0] if found else url


def _case_of(url: str, cases: dict[str, str], path: Path) -> str:
    if _change(url) not in cases:
        cause = f"{quoted(url)} is the address of no bug in SM-100.json"
        raise refusal(path, cause, "take both files from one version of the source")
    return cases[_change(url)]


def _add_entry(
    imported: Imported, result: _Result, track: str, found: set[str], date: datetime.date | None
) -> None:
    scan = track == "scan"
    rate = result.true_positive_rate if scan else result.pr_review_true_positive_rate
    record = EntryRecord(
        outcomes_only=True, source_rates={} if rate is None else {"True-positive rate": rate}
    )
    notes = ["Its vendor also made the benchmark, and judged its results."] if result.agent == _AUTHOR else []
    if scan and result.total_bugs is not None:
        notes.append(f"The source counts {result.total_bugs:,} reports from this run.")
    record.note = " ".join(notes) or None
    bundle = imported.add_entry(f"{result.agent} {track}", date, record, tool=result.agent, track=track)
    fixed = {_change(url) for url in result.remediated or ()}
    for case in sorted(found):
        if not imported.cases[case].is_in(track):
            imported.remarks["review finds left out, as their bug has no introducing commit"] += 1
            continue
        key = imported.bug_keys(case, bundle)["b1"]
        imported.add_outcome(case, bundle, _JUDGE, "found", True, bug=key)
        if scan and result.remediated is not None:
            answer = _change(imported.truth[case].bugs[0].fix_url or "") in fixed
            imported.add_outcome(case, bundle, _JUDGE, "fixed", answer, bug=key)


def _check_remediated(imported: Imported, result: _Result, cases: dict[str, str], path: Path) -> None:
    fixed, found = (
        {_case_of(url, cases, path) for url in urls or ()}
        for urls in (result.remediated, result.needle_in_haystack)
    )
    imported.remarks["fixes left out, as the agent did not find their bug"] += len(fixed - found)
