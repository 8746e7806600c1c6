"""Write a seeded benchmark of any size. Every tool and score in it is made up.

Published timings rest on these inputs, so they stay as they are: tests/perf/ has their digests.
"""

import argparse
import itertools
import random
import re
from functools import partial
from hashlib import sha256
from pathlib import Path

from needleboard.formats.benchmark import Benchmark, Limits, Track
from needleboard.formats.bundle import Bundle, Finding, Row, Submission
from needleboard.formats.case import Case
from needleboard.formats.seals import Seals, seal
from needleboard.formats.truth import Bug, Excerpt, Location, Truth
from needleboard.formats.verdict import Match
from needleboard.matching.cases import TrackJudge
from needleboard.store.held import age
from needleboard.store.held.held_rows import public_files
from needleboard.store.project import Project
from needleboard.store.writing.saving import json_lines, yaml_text

LANGUAGES = {"python": "py", "javascript": "js", "go": "go", "java": "java", "rust": "rs"}
FAULTS = {
    "off-by-one": "The loop over {0} in `{1}` stops one short, so the last {2} is never handed to `{3}`",
    "concurrency": "`{1}` reads {0} and writes it back without the lock, so two callers of `{3}` lose a {2}",
    "security": "`{1}` puts the caller's {0} into the query for {2} unescaped, which lets `{3}` be injected",
    "error-handling": "`{1}` swallows the exception from `{3}`, and reports success with a stale {0} or {2}",
    "null": "`{3}` returns nothing for an unknown {0}, and `{1}` then dereferences its {2} and crashes",
    "resource-leak": "`{1}` returns early on an empty {0} and never closes the {2} that `{3}` opened",
    "logic": "The condition on {0} in `{1}` is inverted, so `{3}` gets every {2} that it should skip",
    "api-misuse": "`{1}` passes {0} and {2} to `{3}` in the wrong order, and the call silently does nothing",
}
REMARKS = (
    "Consider validating {0} before `{1}` forwards it, since `{3}` assumes a well-formed {2}",
    "`{1}` recomputes {0} on each call; caching it beside {2} would spare `{3}` the work",
    "The name {0} shadows an outer variable in `{1}`, which makes the use of {2} in `{3}` hard to follow",
    "A timeout on `{3}` would keep `{1}` from hanging when the {0} service holds a {2} open",
)
ENDINGS = (
    "This shows up under load, and is easy to miss in tests.",
    "A regression test for this path would be worth adding.",
    "Callers cannot tell that anything went wrong.",
    "It was probably introduced when this module was split.",
)
_SYLLABLES = (
    "ba",
    "cor",
    "del",
    "fi",
    "gan",
    "hu",
    "jet",
    "ko",
    "lum",
    "mi",
    "nor",
    "pa",
    "rix",
    "so",
    "tev",
)
WORDS = ["".join(parts) for parts in itertools.product(_SYLLABLES, repeat=3)]
ENGLISH = sorted(set(re.findall("[a-z]+", " ".join([*FAULTS.values(), *REMARKS, *ENDINGS]).lower())))
PLAIN_WORDS = 22


def sentence(rng: random.Random, template: str) -> str:
    a, b, c, d, e, f = rng.choices(WORDS, k=6)
    return template.format(a, f"{b}_{c}", d, f"{e}_{f}")


def make_bug(rng: random.Random, number: int, file: str) -> Bug:
    category, line = rng.choice(list(FAULTS)), rng.randint(20, 600)
    statements = ("    {0} = {1}({2}, limit=10)", "    if {0} > {1}({2}):", '    log("{0} {2}", {3})')
    code = "\n".join(sentence(rng, rng.choice(statements)) for _ in range(14))
    return Bug(
        id=f"b{number}",
        description=sentence(rng, FAULTS[category]) + ".",
        locations=[Location(file=file, line=line, end_line=line + rng.randint(0, 3))],
        category=category,
        severity=rng.choice(("low", "medium", "high")),
        excerpt=Excerpt(file=file, line=line - 5, code=code),
    )


def make_row(rng: random.Random, name: str, case: Case, bugs: list[Bug], skill: float, findings: int) -> Row:
    if rng.random() < 0.01:
        return Row(case=name, status="timeout", cost_usd=1.0, seconds=900.0)
    reported = []
    for bug in bugs:
        if rng.random() < skill:
            words = " ".join(word for word in (bug.description or "").split() if rng.random() < 0.8)
            at = bug.locations[0]
            text = f"Bug: {words} {rng.choice(ENDINGS)}"
            reported.append(Finding(description=text, file=at.file, line=(at.line or 9) + rng.randint(-2, 2)))
    while len(reported) < findings:
        text = f"{sentence(rng, rng.choice((*REMARKS, *REMARKS, *FAULTS.values())))}. {rng.choice(ENDINGS)}"
        file = rng.choice(("", "", "./", "/checkout/")) + rng.choice(case.scope)
        reported.append(Finding(description=text, file=file, line=rng.randint(1, 700)))
    cost, seconds = round(rng.uniform(0.5, 1.5) * skill, 4), round(rng.uniform(20, 400), 1)
    return Row(case=name, cost_usd=cost, seconds=seconds, findings=reported[:findings])


def make_project(root: Path, cases: int, entries: int, findings: int, held: float, seed: int) -> Project:
    rng = random.Random(seed)
    track = Track(task="find", judging="shortlist", limits=Limits(findings_per_case=max(findings, 50)))
    benchmark = Benchmark(format=1, name="Generated", demonstration=True, held="held", tracks={"scan": track})
    project = Project(root, benchmark, held_folder=root / "held")
    for number in range(cases):
        language = rng.choice(list(LANGUAGES))
        scope = [f"src/{rng.choice(WORDS)}/{rng.choice(WORDS)}.{LANGUAGES[language]}" for _ in range(4)]
        name, title = f"case-{number:05}", sentence(rng, "Handling of {0} in {1}")
        project.cases[name] = Case(
            repo=f"example/{WORDS[number % 25]}",
            language=language,
            title=title,
            scope=scope,
            held=rng.random() < held,
        )
        count = rng.choices((0, 1, 2, 3), (10, 65, 18, 7))[0]
        project.truth[name] = Truth(bugs=[make_bug(rng, bug + 1, rng.choice(scope)) for bug in range(count)])
    for number in range(entries):
        name, skill = f"made-up-{number:03}", rng.uniform(0.05, 0.6)
        details = {
            "format": 1,
            "tool": f"Made-up {number}",
            "organization": name,
            "track": "scan",
            "date": "2027-01-02",
        }
        rows = [
            make_row(rng, case, project.cases[case], truth.bugs, skill, findings)
            for case, truth in project.truth.items()
        ]
        project.bundles[name] = Bundle(name, Submission.model_validate(details), rows)
    return project


def make_plain(project: Project, seed: int) -> None:
    """The second shape: no excerpts, no verdicts, and findings of 22 words that are all distinct."""
    rng = random.Random(seed)

    def words(count: int) -> list[str]:
        return [rng.choice(ENGLISH if rng.random() < 0.7 else WORDS) for _ in range(count)]

    project.benchmark.tracks["scan"] = Track(task="find", judges=["auto"])
    for bug in (bug for truth in project.truth.values() for bug in truth.bugs):
        bug.description, bug.excerpt = " ".join(words(PLAIN_WORDS)), None
    for row in (row for bundle in project.bundles.values() for row in bundle.rows):
        for finding in row.findings:
            bugs = project.truth[row.case].bugs if finding.description.startswith("Bug:") else []
            bug = min(bugs, key=lambda bug: abs(bug.locations[0].line - finding.line), default=None)
            shared = rng.sample(bug.description.split(), 14) if bug else []
            finding.description = " ".join(shared + words(PLAIN_WORDS - len(shared)))


def make_verdicts(project: Project, name: str, judge: TrackJudge, waiting: str | None) -> list[Match]:
    """A model's answers on every pair that the track asks about, but for those of the `waiting` entry."""
    case = judge.judge(name)
    verdicts = []
    judged = {
        finding.key: finding for run in case.runs if run.bundle.id != waiting for finding in run.findings
    }
    for key, finding in sorted(judged.items()):
        asked, text = sorted(finding.pending), finding.finding.description
        if asked:
            likeliest = max(asked, key=partial(case.chance, finding))
            real = text.startswith("Bug:")
            verdicts.append(
                Match(
                    judge="made-up-judge",
                    kind="model",
                    question="match",
                    finding=key,
                    bugs={bug: case.bug_keys[bug] for bug in asked},
                    answer=[likeliest] if real else [],
                    reason="It names the same cause and effect." if real else "It is about other code.",
                )
            )
    return verdicts


def generate(
    root: Path,
    cases: int,
    entries: int,
    findings: int = 5,
    held: float = 0,
    seed: int = 1,
    shape: str = "rich",
) -> None:
    root.mkdir(parents=True)
    project = make_project(root, cases, entries, findings, held, seed)
    if shape == "plain":
        make_plain(project, seed)
    elif shape == "every-pair":
        project.benchmark.tracks["scan"].judging = "all"

    def put(path: Path, content: str | bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    if held:
        recipient, secret = age.new_key()
        project.benchmark.recipients = [recipient]
        put(root / "held" / age.KEY_FILE, secret)
        for name in project.held_cases():
            project.truth[name].salt = sha256(name.encode()).hexdigest()[:32]
        seals = {name: seal(project.truth[name], 1) for name in project.held_cases()}
        put(project.folder / "seals.yaml", yaml_text(Seals(seals=seals)))
    put(project.folder / "benchmark.yaml", yaml_text(project.benchmark))
    judge = TrackJudge(project, "scan", for_review=True)
    waiting = max(project.bundles, default=None) if shape == "rich" else None
    for name, case in project.cases.items():
        put(project.folder / "cases" / f"{name}.yaml", yaml_text(case))
        put(project.truth_file(name), yaml_text(project.truth[name]))
        if verdicts := make_verdicts(project, name, judge, waiting):
            put(project.verdict_file(name), json_lines(verdicts))
    for name, bundle in project.bundles.items():
        for path, content in public_files(project, bundle).items():
            put(root / "submissions" / name / path, content)


SHAPES = {
    "rich": "excerpts, and a verdict on every shortlisted pair of all entries but one",
    "plain": "22-word findings, no excerpts, and the built-in matcher as the judge",
    "settled": "as rich, with the last entry judged too",
    "every-pair": "as settled, with `judging: all` and a verdict on every pair",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a new folder")
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--entries", type=int, default=30)
    parser.add_argument("--findings", type=int, default=5, help="per case and entry")
    parser.add_argument("--held", type=float, default=0, help="the share of cases to hold and encrypt")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--shape", choices=SHAPES, default="rich", help="; ".join(map(": ".join, SHAPES.items()))
    )
    generate(**vars(parser.parse_args()))
