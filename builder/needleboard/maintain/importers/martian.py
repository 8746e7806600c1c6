"""Martian's Code Review Bench: the `offline/` folder of withmartian/code-review-benchmark."""

# ruff: noqa: RUF012 (pydantic copies its defaults)

import datetime
import re
from collections import Counter
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.benchmark import Credit, Track
from needleboard.formats.bundle import Bundle, Finding, Row
from needleboard.formats.case import Case
from needleboard.formats.fields import to_id
from needleboard.formats.problems import quoted, refusal, suggest
from needleboard.formats.tasks import FIND
from needleboard.formats.truth import Bug
from needleboard.formats.verdict import Judge
from needleboard.store.files import read_text, visible
from needleboard.store.parse import readings

from .imported import NOT_STATED, Imported, SourceAnswer
from .source import SourceModel, filled, folder_with, github_repository, read_source

_FACETS = {
    "difficulty": "review_difficulty",
    "context_needed": "requires_context",
    "size": "pr_size_category",
}
_ORDER = "critical high medium low obvious moderate subtle very-subtle local file cross-file"
_SIZES = ["small", "medium", "large"]


class _Comment(SourceModel):
    comment: str
    severity: str | None = None


class _PullRequest(SourceModel):
    url: str
    comments: list[_Comment]
    pr_title: str | None = None
    original_url: str | None = None


class _Labels(SourceModel):
    derived: dict[str, object] = {}
    llm_pr_labels: dict[str, object] = {}
    comment_bug_types: list[dict[str, object]] = []


class _Candidate(SourceModel):
    text: str = ""


class _Hit(SourceModel):
    golden_comment: str
    matched_candidate: str
    reasoning: str | None = None


class _Pair(SourceModel):
    candidate: str = ""
    golden: str = ""


class _Evaluation(SourceModel):
    skipped: bool = False
    true_positives: list[_Hit] | None = None
    false_positives: list[_Pair] = []
    errors: list[_Pair] = []
    repo_name: str | None = None


# By pull request, then by tool.
_Evaluations = dict[str, dict[str, _Evaluation]]


def read(source: Path, judge: str | None, date: datetime.date | None) -> Imported:
    """`judge` names a folder under `results/`. The other judges' answers are kept but do not count."""
    source = folder_with(source, "golden_comments", "offline")
    judges = [path.name for path in visible(source / "results") if (path / "evaluations.json").exists()]
    if judge is None or judge not in judges:
        cause = f"there is no judge {quoted(judge)}" if judge else "no judge was named with --judge"
        remedy = suggest(judge or "", judges) if judges else "add the source's `<judge>/evaluations.json`"
        raise refusal(source / "results", cause, remedy)
    imported = _start(judge)
    if (source / "LICENSE").is_file():
        imported.files["benchmark/SOURCE-LICENSE.txt"] = read_text(source / "LICENSE", limits.MIB)
    cases = _add_cases(imported, source)
    bundles = _add_entries(imported, source / "results" / judge, cases, date)
    for other in judges:
        if other != judge:
            _add_second_opinion(imported, source / "results" / other, cases, bundles)
    return imported


def _start(judge: str) -> Imported:
    review = Track(
        task=FIND,
        title="Pull request review",
        description="Review a pull request and report the problems in it.",
        rank_by="f1",
        judges=[judge, "person"],
    )
    credit = Credit(
        name="Code Review Bench, by Martian",
        url="https://github.com/withmartian/code-review-benchmark",
        license="MIT",
        note=f"Its authors curated the bugs and ran the tools. The model {judge} split each review into "
        "findings and matched them to the bugs. Categories and other labels are model-labelled.",
    )
    return Imported(
        name="Martian Code Review Bench",
        description=f"Code review tools on real pull requests, imported from Martian and judged by {judge}.",
        tracks={"review": review},
        credits=[credit],
    )


def _add_cases(imported: Imported, source: Path) -> dict[str, str]:
    """Returns the case ids by pull request address."""
    path = source / "results" / "pr_labels.json"
    labels = read_source(dict[str, _Labels], path) if path.exists() else {}
    cases = {}
    for path in sorted((source / "golden_comments").glob("*.json")):
        pulls = read_source(list[_PullRequest], path)
        # A file is one project, though some of its pull requests live in forks.
        homes = Counter(github_repository(pull.original_url or pull.url) or path.stem for pull in pulls)
        for pull in pulls:
            pull_labels = labels.get(pull.url, _Labels())
            cases[pull.url] = to_id(" ".join(pull.url.replace("/pull/", "/").rstrip("/").split("/")[-2:]))
            language = str(pull_labels.derived.get("language") or NOT_STATED)
            repo = homes.most_common(1)[0][0]
            case = Case(repo=repo, language=language, url=pull.url, **filled(title=pull.pr_title))
            imported.add_case(cases[pull.url], case, _bugs(pull, pull_labels))
    for facet in ("severity", *_FACETS):
        used = {bug.facet(facet) or "" for truth in imported.truth.values() for bug in truth.bugs} - {""}
        order = _SIZES if facet == "size" else _ORDER.split()
        if used:
            imported.benchmark.facets[facet] = [label for label in order if label in used] + sorted(
                used - set(order)
            )
    return cases


def _bugs(pull: _PullRequest, labels: _Labels) -> list[Bug]:
    # Types are listed by position, so a list of another length describes other comments.
    in_step = len(labels.comment_bug_types) == len(pull.comments)
    bugs = []
    for index, comment in enumerate(pull.comments):
        facets = filled(
            severity=comment.severity,
            category=in_step and labels.comment_bug_types[index].get("bug_type"),
            **{facet: labels.llm_pr_labels.get(name) for facet, name in _FACETS.items()},
        )
        spelled = {facet: to_id(str(value)) for facet, value in facets.items()}
        bugs.append(Bug.model_validate({"id": f"b{index + 1}", "description": comment.comment, **spelled}))
    return bugs


def _add_entries(
    imported: Imported, folder: Path, cases: dict[str, str], date: datetime.date | None
) -> dict[str, Bundle]:
    path = folder / "evaluations.json"
    evaluations = read_source(_Evaluations, path)
    candidates = read_source(dict[str, dict[str, list[_Candidate]]], folder / "candidates.json")
    if strangers := sorted(evaluations.keys() - cases.keys()):
        cause = f"the pull request {strangers[0]} is in no file of `golden_comments`"
        raise refusal(path, cause, "take both from one version of the source")
    bundles = {}
    for tool in sorted({tool for by_tool in evaluations.values() for tool in by_tool}):
        tool_evaluations = {url: by_tool[tool] for url, by_tool in evaluations.items() if tool in by_tool}
        bundles[tool] = imported.add_entry(
            tool, date or _last_run(tool_evaluations), tool=tool, track="review"
        )
        for url, evaluation in tool_evaluations.items():
            if evaluation.skipped:
                imported.remarks["runs that the source skipped, which count as missing"] += 1
            else:
                texts = [candidate.text for candidate in candidates.get(url, {}).get(tool, [])]
                _add_row(imported, bundles[tool], cases[url], evaluation, texts, path)
    return bundles


def _last_run(evaluations: dict[str, _Evaluation]) -> datetime.date | None:
    """Each run had a repository of its own, whose name ends with the day."""
    stamps = (re.search(r"__(\d{8})$", evaluation.repo_name or "") for evaluation in evaluations.values())
    return max((day for stamp in stamps if stamp for day in readings(stamp[1])), default=None)


def _add_row(
    imported: Imported, bundle: Bundle, case: str, evaluation: _Evaluation, texts: list[str], path: Path
) -> None:
    ids = _bug_ids(imported, case)
    hits: dict[str, list[_Hit]] = {}
    if evaluation.true_positives is None:
        cause = f"the run of {bundle.id} on {case} has no `true_positives`"
        raise refusal(path, cause, "use the source's own file")
    for hit in evaluation.true_positives:
        if hit.golden_comment not in ids:
            cause = f"{quoted(hit.golden_comment)} is not a golden comment of {case}"
            raise refusal(path, cause, "take both from one version of the source")
        hits.setdefault(hit.matched_candidate, []).append(hit)
    row, judge = Row(case=case), Judge(path.parent.name, "model")
    bundle.rows.append(row)

    def add(text: str, reason: str, matches: frozenset[str], repeats: tuple[str, ...] = ()) -> str:
        errors = {ids.get(error.golden) for error in evaluation.errors if error.candidate == text}
        failed = frozenset(name for name in ids.values() if name in errors or None in errors) - matches
        answer = SourceAnswer(matches, failed, "repeat" if repeats else None, repeats, reason or None)
        return imported.add_finding(bundle, row, Finding(description=text), judge, answer)

    matched = tuple(
        add(
            text,
            "\n\n".join(hit.reasoning or "" for hit in matched_bugs),
            frozenset(ids[h.golden_comment] for h in matched_bugs),
        )
        for text, matched_bugs in hits.items()
    )
    false = dict.fromkeys(
        comment.candidate for comment in evaluation.false_positives if comment.candidate.strip()
    )
    imported.remarks["false positives that are blank or repeated, which count at most once"] += len(
        evaluation.false_positives
    ) - len(false.keys() - hits.keys())
    for text in false:
        if text not in hits:
            add(text, "", frozenset())
    for text in dict.fromkeys(text for text in texts if text.strip() and text not in hits.keys() | false):
        if matched:
            add(text, "The source counts it as a repeat of a match.", frozenset(), matched)
        else:
            imported.remarks["candidates left out, as the source's evaluation does not cover them"] += 1


def _add_second_opinion(
    imported: Imported, folder: Path, cases: dict[str, str], bundles: dict[str, Bundle]
) -> None:
    """Another judge read findings of its own making, so only its answer for each bug carries over."""
    judge = Judge(folder.name, "model")
    for url, by_tool in read_source(_Evaluations, folder / "evaluations.json").items():
        for tool, evaluation in by_tool.items():
            if url not in cases or tool not in bundles or evaluation.true_positives is None:
                continue
            case, bundle = cases[url], bundles[tool]
            keys = imported.bug_keys(case, bundle)
            found = {hit.golden_comment for hit in evaluation.true_positives}
            failed = {error.golden for error in evaluation.errors} - found
            for text, name in _bug_ids(imported, case).items():
                answer = None if text in failed else text in found
                imported.add_outcome(case, bundle, judge, "found", answer, bug=keys[name])


def _bug_ids(imported: Imported, case: str) -> dict[str, str]:
    return {bug.description or "": bug.id for bug in imported.truth[case].bugs}
