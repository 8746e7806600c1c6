"""Martian's Code Review Bench: the `offline/` folder of withmartian/code-review-benchmark."""

# ruff: noqa: RUF012 (pydantic copies its defaults)

import datetime
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt

from needleboard.formats import limits
from needleboard.formats.benchmark import Credit, Noun, Track
from needleboard.formats.bundle import Bundle, Finding, Row
from needleboard.formats.case import Case
from needleboard.formats.fields import to_id
from needleboard.formats.problems import quoted, refusal, suggest
from needleboard.formats.tasks import FIND
from needleboard.formats.truth import Bug
from needleboard.formats.verdict import Judge
from needleboard.store.parsing.files import read_text, visible
from needleboard.store.parsing.parse import readings

from .imported import NOT_STATED, Imported, SourceAnswer
from .source import SourceModel, filled, folder_with, github_repository, read_optional, read_source

Profile = Literal["strict", "core", "all"]

_STRICT = {"bug", "security", "concurrency", "data", "api"}
_CORE = _STRICT | {"perf", "test_gap", "doc_defect"}
# The categories that count. As in the source, one that is not listed counts in no profile.
_PROFILES: dict[Profile, set[str]] = {
    "strict": _STRICT,
    "core": _CORE,
    "all": _CORE | {"style", "speculative"},
}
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
    category: str | None = None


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


class _Asked(SourceModel):
    golden_comment: str


class _Hit(_Asked):
    matched_candidate: str
    reasoning: str | None = None


class _Pair(SourceModel):
    candidate: str = ""
    golden: str = ""


class _Evaluation(SourceModel):
    skipped: bool = False
    true_positives: list[_Hit] | None = None
    false_positives: list[_Pair] = []
    false_negatives: list[_Asked] | None = None
    errors: list[_Pair] = []
    repo_name: str | None = None

    def unasked(self, ids: dict[str, str]) -> frozenset[str]:
        """The bugs that were added or reworded after this run was judged."""
        if self.false_negatives is None:
            return frozenset()
        asked = {listed.golden_comment for listed in (*(self.true_positives or ()), *self.false_negatives)}
        return frozenset(name for text, name in ids.items() if text not in asked)


class _Table(SourceModel):
    tools: list[str]


class _Dashboard(SourceModel):
    # By judge. A table lacks the superseded and incomplete runs.
    models: dict[str, _Table] = {}
    default_model: str | None = None
    tool_display_names: dict[str, str] = {}


@dataclass(frozen=True)
class _Review:
    """One tool on one pull request."""

    evaluation: _Evaluation
    candidates: list[str]
    # The positions of candidates that say the same thing.
    groups: list[list[int]]

    def same_as(self, text: str) -> set[str]:
        groups = ({self.candidates[n] for n in group if n < len(self.candidates)} for group in self.groups)
        return {other for group in groups if text in group for other in group}


# By pull request, then by tool.
_Evaluations = dict[str, dict[str, _Evaluation]]
_Groups = dict[str, dict[str, list[list[NonNegativeInt]]]]


def read(
    source: Path,
    *,
    judge: str | None,
    date: datetime.date | None,
    profile: Profile | None,
    beta: float | None,
    hidden_tools: bool,
) -> Imported:
    """`judge` names a folder under `results/`. The other judges' answers are kept but do not count."""
    source = folder_with(source, "golden_comments", "offline")
    judges = [path.name for path in visible(source / "results") if (path / "evaluations.json").exists()]
    dashboard = read_optional(_Dashboard, source / "analysis" / "benchmark_dashboard.json", _Dashboard())
    judge = judge or dashboard.default_model
    if judge is None or judge not in judges:
        cause = f"there is no judge {quoted(judge)}" if judge else "no judge was named with --judge"
        remedy = suggest(judge or "", judges) if judges else "add the source's `<judge>/evaluations.json`"
        raise refusal(source / "results", cause, remedy)
    golden = source / "golden_comments"
    projects = {path.stem: read_source(list[_PullRequest], path) for path in sorted(golden.glob("*.json"))}
    if any(comment.category for pulls in projects.values() for pull in pulls for comment in pull.comments):
        profile, beta = profile or "core", beta or 2
    elif profile:
        cause = "no golden comment has a `category`, which is what a profile selects"
        raise refusal(golden, cause, "leave out --profile, or use a later version of the source")
    imported = _start(judge, profile, beta or 1)
    _copy_licence(imported, source)
    cases = _add_cases(imported, source, projects, profile)
    _declare_facets(imported)
    if hidden_tools:
        dashboard.models = {}
    bundles = _add_entries(imported, source / "results" / judge, cases, dashboard, date)
    for other in judges:
        if other != judge:
            _add_second_opinion(imported, source / "results" / other, cases, bundles)
    return imported


def _start(judge: str, profile: Profile | None, beta: float) -> Imported:
    review = Track(
        task=FIND,
        title="Pull request review",
        description="Review a pull request and report the problems in it.",
        case_noun=Noun(one="pull request", many="pull requests"),
        shows_diff=True,
        rank_by="f1" if beta == 1 else "f_beta",
        beta=None if beta == 1 else beta,
        judges=[judge, "person"],
    )
    labels = (
        f"Its categories decide which bugs count, by its `{profile}` profile. Other labels"
        if profile
        else "Categories and other labels"
    )
    credit = Credit(
        name="Code Review Bench, by Martian",
        url="https://github.com/withmartian/code-review-benchmark",
        license="MIT",
        note=f"Its authors curated the bugs and ran the tools. The model {judge} split each review into "
        f"findings and matched them to the bugs. {labels} are model-labelled.",
    )
    return Imported(
        name="Martian Code Review Bench",
        description="AI code reviewers on real pull requests, with the results that Martian published.",
        tracks={"review": review},
        credits=[credit],
    )


def _copy_licence(imported: Imported, source: Path) -> None:
    path = source / "LICENSE"
    # The source keeps its licence above `offline/`. One above any other folder could be another project's.
    if not path.is_file() and source.resolve().name == "offline":
        path = source.resolve().parent / "LICENSE"
    if path.is_file():
        imported.files["benchmark/SOURCE-LICENSE.txt"] = read_text(path, limits.MIB)


def _add_cases(
    imported: Imported, source: Path, projects: dict[str, list[_PullRequest]], profile: Profile | None
) -> dict[str, str]:
    """Returns the case ids by pull request address."""
    labels = read_optional(dict[str, _Labels], source / "results" / "pr_labels.json", {})
    cases = {}
    for project, pulls in projects.items():
        # A file is one project, though some of its pull requests live in forks.
        homes = Counter(github_repository(pull.original_url or pull.url) or project for pull in pulls)
        for pull in pulls:
            pull_labels = labels.get(pull.url, _Labels())
            cases[pull.url] = to_id(" ".join(pull.url.replace("/pull/", "/").rstrip("/").split("/")[-2:]))
            language = str(pull_labels.derived.get("language") or NOT_STATED)
            repo = homes.most_common(1)[0][0]
            case = Case(repo=repo, language=language, url=pull.url, **filled(title=pull.pr_title))
            bugs = _bugs(pull, pull_labels, profile)
            imported.add_case(cases[pull.url], case, bugs)
            uncounted = sum(not bug.counts for bug in bugs)
            imported.remarks[f"bugs that the profile `{profile}` does not count"] += uncounted
    return cases


def _declare_facets(imported: Imported) -> None:
    for facet in ("severity", *_FACETS):
        used = {bug.facet(facet) or "" for truth in imported.truth.values() for bug in truth.bugs} - {""}
        order = _SIZES if facet == "size" else _ORDER.split()
        if used:
            known = [label for label in order if label in used]
            imported.benchmark.facets[facet] = known + sorted(used - set(order))


def _bugs(pull: _PullRequest, labels: _Labels, profile: Profile | None) -> list[Bug]:
    # Types are listed by position, so a list of another length describes other comments.
    in_step = len(labels.comment_bug_types) == len(pull.comments)
    bugs = []
    for index, comment in enumerate(pull.comments):
        bug_type = in_step and labels.comment_bug_types[index].get("bug_type")
        facets = filled(
            severity=comment.severity,
            category=comment.category if profile else bug_type,
            **{facet: labels.llm_pr_labels.get(name) for facet, name in _FACETS.items()},
        )
        spelled = {facet: to_id(str(value)) for facet, value in facets.items()}
        counts = profile is None or comment.category in _PROFILES[profile]
        fields = {"id": f"b{index + 1}", "description": comment.comment, "counts": counts}
        bugs.append(Bug.model_validate(fields | spelled))
    return bugs


def _add_entries(
    imported: Imported,
    folder: Path,
    cases: dict[str, str],
    dashboard: _Dashboard,
    date: datetime.date | None,
) -> dict[str, Bundle]:
    path = folder / "evaluations.json"
    evaluations = read_source(_Evaluations, path)
    candidates = read_source(dict[str, dict[str, list[_Candidate]]], folder / "candidates.json")
    groups = read_optional(_Groups, folder / "dedup_groups.json", {})
    if strangers := sorted(evaluations.keys() - cases.keys()):
        cause = f"the pull request {strangers[0]} is in no file of `golden_comments`"
        raise refusal(path, cause, "take both from one version of the source")
    bundles, shown = {}, dashboard.models.get(folder.name)
    for tool in sorted({tool for by_tool in evaluations.values() for tool in by_tool}):
        if shown and tool not in shown.tools:
            imported.remarks[
                "tools left out, as the source's dashboard hides them (--hidden-tools keeps them)"
            ] += 1
            continue
        runs = {
            url: by_tool[tool]
            for url, by_tool in evaluations.items()
            if tool in by_tool and not by_tool[tool].skipped
        }
        name = dashboard.tool_display_names.get(tool, tool)
        bundles[tool] = imported.add_entry(tool, date or _last_run(runs), tool=name, track="review")
        missing = len(cases) - len(runs)
        imported.remarks["runs that the source lacks or skipped, which count as misses"] += missing
        for url, evaluation in runs.items():
            # The source numbers the candidates after dropping those without text.
            texts = [candidate.text for candidate in candidates.get(url, {}).get(tool, []) if candidate.text]
            review = _Review(evaluation, texts, groups.get(url, {}).get(tool, []))
            _add_row(imported, bundles[tool], cases[url], review, path)
    return bundles


def _last_run(evaluations: dict[str, _Evaluation]) -> datetime.date | None:
    """Each run had a repository of its own, whose name ends with the day."""
    stamps = (re.search(r"__(\d{8})$", evaluation.repo_name or "") for evaluation in evaluations.values())
    return max((day for stamp in stamps if stamp for day in readings(stamp[1])), default=None)


def _add_row(imported: Imported, bundle: Bundle, case: str, review: _Review, path: Path) -> None:
    ids, evaluation = _bug_ids(imported, case), review.evaluation
    if evaluation.true_positives is None:
        cause = f"the run of {bundle.id} on {case} has no `true_positives`"
        raise refusal(path, cause, "use the source's own file")
    hits: dict[str, list[_Hit]] = {}
    for hit in evaluation.true_positives:
        hits.setdefault(hit.matched_candidate, []).append(hit)
    unasked = evaluation.unasked(ids)
    if unasked or any(hit.golden_comment not in ids for hit in evaluation.true_positives):
        imported.remarks[
            "runs judged against other golden comments, whose verdicts on those are left out"
        ] += 1
    row, judge = Row(case=case), Judge(path.parent.name, "model")
    bundle.add(row)

    def add(text: str, reason: str, matches: frozenset[str], repeats: tuple[str, ...] = ()) -> str:
        errors = [error for error in evaluation.errors if error.candidate == text]
        failed = _failed(errors, ids) - matches - unasked
        answer = SourceAnswer(
            matches, failed, unasked, "repeat" if repeats else None, repeats, reason or None
        )
        return imported.add_finding(bundle, row, Finding(description=text), judge, answer)

    matched = {}
    for text, all_hits in hits.items():
        current = [hit for hit in all_hits if hit.golden_comment in ids]
        reason = "\n\n".join(hit.reasoning for hit in current if hit.reasoning)
        matched[text] = add(text, reason, frozenset(ids[hit.golden_comment] for hit in current))
    false = dict.fromkeys(
        comment.candidate for comment in evaluation.false_positives if comment.candidate.strip()
    )
    dropped = len(evaluation.false_positives) - len(false.keys() - hits.keys())
    imported.remarks["false positives that are blank or repeated, which count at most once"] += dropped
    for text in false:
        if text not in hits:
            add(text, "", frozenset())
    for text in dict.fromkeys(review.candidates):
        if not text.strip() or text in hits or text in false:
            continue
        # A candidate in neither list repeats a match. Without a group, the source does not say which one.
        in_group = [key for other, key in matched.items() if other in review.same_as(text)]
        if repeated := in_group or matched.values():
            add(text, "", frozenset(), tuple(repeated))
        else:
            imported.remarks["candidates left out, as the source's evaluation does not cover them"] += 1


def _add_second_opinion(
    imported: Imported, folder: Path, cases: dict[str, str], bundles: dict[str, Bundle]
) -> None:
    """Each judge split the reviews into its own findings, so another's answers carry over only bug by bug."""
    judge = Judge(folder.name, "model")
    for url, by_tool in read_source(_Evaluations, folder / "evaluations.json").items():
        for tool, evaluation in by_tool.items():
            if url not in cases or tool not in bundles or evaluation.true_positives is None:
                continue
            case, bundle = cases[url], bundles[tool]
            keys, ids = imported.bug_keys(case, bundle), _bug_ids(imported, case)
            found = {hit.golden_comment for hit in evaluation.true_positives}
            failed = _failed(evaluation.errors, ids)
            unasked = evaluation.unasked(ids)
            for text, name in ids.items():
                if name not in unasked:
                    answer = None if name in failed and text not in found else text in found
                    imported.add_outcome(case, bundle, judge, "found", answer, bug=keys[name])


def _failed(errors: list[_Pair], ids: dict[str, str]) -> frozenset[str]:
    """The bugs on which a judge failed. An error that names none is about them all."""
    named = {error.golden for error in errors}
    return frozenset(name for text, name in ids.items() if named & {text, ""})


def _bug_ids(imported: Imported, case: str) -> dict[str, str]:
    return {bug.description or "": bug.id for bug in imported.truth[case].bugs}
