"""Measure the built-in matcher on Martian and SM-100, fit its constants, and time it.

    python perf/matcher.py DATA

DATA holds `martian/` and `sm100/`. On Martian, each repository is scored with constants fitted on the others.
"""

import argparse
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from needleboard.matching.auto import Assessment, KnownBug, Span, assess
from needleboard.matching.auto.assessing import likeness, read
from needleboard.matching.auto.model import FITTED, Constants, logistic

KEEP = 0.99
TOLERANCE = 5


class Finding(NamedTuple):
    description: str
    file: str | None = None
    line: int | None = None
    end_line: int | None = None


class Review(NamedTuple):
    """A Martian pull request. The arrays have a row per finding, and all but `tools` a column per bug."""

    repository: str
    bugs: list[KnownBug]
    findings: list[Finding]
    tools: np.ndarray
    verdicts: np.ndarray
    tool_found: np.ndarray
    outcomes: dict[str, list[bool]]

    def assess(self, constants: Constants) -> Assessment:
        return assess(self.findings, self.bugs, tolerance=TOLERANCE, files=list, constants=constants)

    def certain(self) -> np.ndarray:
        """The source names only a tool's best finding for a bug, so its others may match too."""
        return (self.verdicts == 1) | ~self.tool_found


def load(path: Path):
    return json.loads(path.read_bytes())


def read_martian(source: Path, judge: Path) -> Iterator[Review]:
    evaluations, candidates = load(judge / "evaluations.json"), load(judge / "candidates.json")
    for path in sorted((source / "golden_comments").glob("*.json")):
        for pull in load(path):
            bugs = [comment["comment"] for comment in pull["comments"]]
            rows, outcomes = [], {}
            for tool, judged in sorted(evaluations[pull["url"]].items()):
                matches = {(m["matched_candidate"], m["golden_comment"]) for m in judged["true_positives"]}
                decided = {text for text, _ in matches} | {
                    comment["candidate"] for comment in judged["false_positives"]
                }
                outcomes[tool] = found = [any(bug == match for _, match in matches) for bug in bugs]
                for text in sorted(decided | {c["text"] for c in candidates[pull["url"]].get(tool, [])}):
                    # A finding in neither list repeats a match, which is known if the tool has only one.
                    repeat = [(1 if sum(found) == 1 else -1) * hit for hit in found]
                    verdicts = [int((text, bug) in matches) for bug in bugs] if text in decided else repeat
                    rows.append((Finding(text), tool, verdicts, found))
            findings, *columns = zip(*rows, strict=True)
            yield Review(path.stem, [*map(KnownBug, bugs)], [*findings], *map(np.array, columns), outcomes)


def regress(features: np.ndarray, matched: np.ndarray) -> tuple[float, ...]:
    """Logistic regression by Newton's method, with just enough ridge to keep it finite."""
    weights, ridge = np.zeros(features.shape[1]), 0.01
    for _ in range(100):
        chance = logistic(features @ weights)
        curvature = (features.T * (chance * (1 - chance))) @ features + ridge * np.eye(len(weights))
        weights -= 0.5 * np.linalg.solve(curvature, features.T @ (chance - matched) + ridge * weights)
    return tuple(weights.round(1).tolist())


def fit(reviews: list[Review]) -> Constants:
    alike = np.concatenate(
        [likeness(*read(review.findings, review.bugs))[review.certain()] for review in reviews]
    )
    matched = np.concatenate([review.verdicts[review.certain()] == 1 for review in reviews])
    # A new match falls below the k-th lowest of n with chance k / (n + 1).
    lowest = np.sort(alike[matched])[int((1 - KEEP) * (matched.sum() + 1)) - 1]
    shortlist = float(np.floor(lowest * 1000) / 1000)
    words = regress(np.column_stack((np.ones(len(alike)), np.sqrt(alike))), matched)
    return Constants(shortlist, words)


def kappa(counts: np.ndarray) -> np.ndarray:
    """Cohen's kappa from counts of (no, no), (no, yes), (yes, no), (yes, yes) on the last axis."""
    a, b, c, d = np.moveaxis(counts, -1, 0)
    return 2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d))


def show_kappa(counts: np.ndarray) -> None:
    draws = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
    low, high = np.quantile(kappa(counts[draws].sum(axis=1)), [0.025, 0.975])
    print(f"  kappa: {kappa(counts.sum(axis=0)):.3f} ({low:.2f} to {high:.2f}), n = {counts.sum()}")


def measure_martian(reviews: list[Review], constants: dict[str, Constants]) -> None:
    counts = np.zeros((len(reviews), 4), int)
    listed, matched, cases = [], [], 0
    for index, review in enumerate(reviews):
        fitted = constants[review.repository]
        assessment = review.assess(fitted)
        listed += assessment.listed.ravel().tolist()
        matched += (review.verdicts == 1).ravel().tolist()
        cases += bool(assessment.listed.any())
        for tool, found in review.outcomes.items():
            accepted = assessment.accepted[review.tools == tool].any(axis=0)
            counts[index] += np.bincount(2 * np.array(found) + accepted, minlength=4)
    show_kappa(counts)
    kept = np.array(listed)[matched]
    print(f"  shortlisted: {sum(listed)} of {len(listed)} pairs ({np.mean(listed):.1%}), in {cases} cases")
    print(f"  matches kept: {kept.sum()} of {len(kept)} ({kept.mean():.1%})")


def read_scan_reports(source: Path) -> Iterator[tuple[str, str, list[Finding]]]:
    for path in sorted((source / "reports" / "scan").glob("*.jsonl")):
        for row in map(json.loads, path.read_bytes().splitlines()):
            findings = [
                Finding(str(issue.get("description") or ""), issue.get("file"), line_of(issue))
                for issue in row["issues"]
            ]
            yield row["agent"], row["case"], findings


def line_of(issue: dict) -> int | None:
    return int(issue["line"]) if str(issue.get("line")).isdigit() else None


def measure_sm100(source: Path) -> None:
    """Nothing is fitted here: these bugs have no description, so only locations count."""
    ids = {bug["url"]: bug["id"] for bug in load(source / "SM-100.json")}
    agents = load(source / "results.json")
    confirmed = {(agent["agent"], ids[url]) for agent in agents for url in agent["needle_in_haystack"]}
    fixes = load(source / "fix-lines.json")
    reported, kept, accepted, reports, listed = set(), set(), set(), 0, 0
    for agent, case, findings in read_scan_reports(source):
        if case not in fixes or not findings:
            continue
        spans = tuple(Span(file, *lines) for file, ranges in fixes[case].items() for lines in ranges)
        assessment = assess(findings, [KnownBug("", spans)], tolerance=TOLERANCE, files=list)
        reports += len(findings)
        listed += assessment.listed.sum()
        for runs, hit in ((reported, True), (kept, assessment.listed), (accepted, assessment.accepted)):
            if np.any(hit):
                runs.add((agent, case))
    print(f"  shortlisted: {listed} of {reports} reports ({listed / reports:.1%})")
    print(f"  confirmed finds kept: {len(kept & confirmed)} of {len(reported & confirmed)}")
    print(f"  finds that the matcher alone would credit: {len(accepted)}")


def timing_cases(reviews: list[Review], cases: int, size: int) -> list[tuple[list[Finding], list[KnownBug]]]:
    """Real sentences of about 200 characters. A fifth of the findings are about the case's own change."""
    rng = random.Random(0)
    texts = [finding.description for review in reviews for finding in review.findings]
    files = [f"src/module_{number}.py" for number in range(10)]
    made = []
    for _ in range(cases):
        review = rng.choice(reviews)
        on_topic = [finding.description for finding in review.findings]
        findings = []
        for _ in range(size):
            text = " ".join(rng.choices(on_topic if rng.random() < 0.2 else texts, k=3))[:200]
            findings.append(Finding(text, rng.choice(files), rng.randint(1, 400)))
        bugs = [
            KnownBug(bug.description, (Span(rng.choice(files), rng.randint(1, 400)),))
            for bug in review.bugs[: rng.randint(1, 3)]
        ]
        made.append((findings, bugs))
    return made


def measure_speed(reviews: list[Review], cases: int, size: int) -> None:
    assessing = 0.0
    for findings, bugs in timing_cases(reviews, cases, size):
        start = time.process_time()
        assess(findings, bugs, tolerance=TOLERANCE, files=list)
        assessing += time.process_time() - start
    print(f"  {cases} cases of {size} findings: {assessing:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds martian/ and sm100/")
    data = parser.parse_args().data
    judges = sorted(path.parent for path in (data / "martian" / "results").glob("*/evaluations.json"))
    opus = next((judge for judge in judges if "opus" in judge.name), None)
    if opus is None:
        parser.error(f"{data / 'martian' / 'results'} has no results from the Opus judge")
    reviews = list(read_martian(data / "martian", opus))
    repositories = sorted({review.repository for review in reviews})
    held_out = {
        name: fit([review for review in reviews if review.repository != name]) for name in repositories
    }
    for judge in judges:
        print(f"Martian, judged by {judge.name}")
        measure_martian(list(read_martian(data / "martian", judge)), held_out)
    print("SM-100 scan")
    measure_sm100(data / "sm100")
    print("CPU time")
    measure_speed(reviews, 1000, 150)
    measure_speed(reviews, 100, 1500)
    print(f"Fitted on every repository: {fit(reviews)}\nShipped:                    {FITTED}")


if __name__ == "__main__":
    main()
