"""Fork, bad bundle, fix, merge, publish: the workflows' own commands, on real git repositories."""

import json
import re
import shutil
import sys

import pytest
import yaml

from support.bench import REPOSITORY, needleboard, write
from support.repositories import commit, every_object, git
from support.workflows import GitHub

FINDING = {
    "file": "paging.py",
    "line": 3,
    "description": "The page count is rounded down, dropping the last page",
}
SUBMISSION = {
    "format": 1,
    "tool": "Finder",
    "organization": "Finder Ltd",
    "track": "scan",
    "date": "2027-01-02",
}


TOOL = f"""
import json, sys
finding = {FINDING}
if sys.argv[1].startswith("h-"):
    finding["description"] += " PLUGH " + sys.argv[1]
    print("PLUGH in the log", file=sys.stderr)
print(json.dumps([finding]))
"""


def test_from_a_fork_to_the_published_site_and_a_retired_case(tmp_path):
    upstream, held, runner = tmp_path / "board", tmp_path / "board-held", tmp_path / "runner"
    needleboard("init", upstream).ok()
    folder = upstream / "benchmark"
    for number in range(6):
        case = (folder / "cases/first-case.yaml").read_text()
        write(folder / f"cases/c{number}.yaml", case.replace("example/shop", f"example/c{number}"))
        write(
            folder / f"truth/c{number}.yaml",
            (folder / "truth/first-case.yaml").read_text().replace("The", "XYZZY"),
        )
    needleboard("hold", "--root", upstream, *(f"c{number}" for number in range(6))).ok()
    cases = sorted(path.stem for path in (folder / "cases").iterdir())
    commit(upstream)
    github = GitHub(upstream, held, runner)

    fork = tmp_path / "vendor/fork"
    git(tmp_path, "clone", "--quiet", upstream, fork)
    write(fork / "submissions/finder/submission.yaml", SUBMISSION)
    write(fork / "submissions/finder/results.jsonl", [{"case": "first-cas", "findings": [FINDING]}])
    refused = github.pull_request(fork)
    assert refused.code == 1
    assert "results.jsonl,line=1::case: unknown case `first-cas`; did you mean `first-case`?" in refused.out
    assert "no row for held cases" in (runner / "temp/summary.md").read_text()

    # The vendor has no key and no held folder, and takes no extra step.
    shutil.rmtree(fork / "submissions/finder")
    tool = write(tmp_path / "tool.py", TOOL)
    entry = ("--id", "finder", "--tool", "Finder", "--organization", "Finder Ltd")
    log = needleboard("run", "--root", fork, *entry, "--", sys.executable, tool, "{case}").ok().text
    log += github.pull_request(fork).ok().out
    summary = (runner / "temp/summary.md").read_text()
    assert "| Finder | Find bugs | 1 of 1 open cases answered, and 6 held | Recall ≈100.0%" in summary
    assert "provisional: 0 of 1 confirmed, 1 left to judge" in summary

    github.merge(fork)
    questions = tmp_path / "questions.jsonl"
    needleboard("review", "--root", upstream, "--judge", "Ada", "--export", questions).ok()
    answers = [json.loads(line) | {"answer": "yes"} for line in questions.read_text().splitlines()]
    assert sum("PLUGH" in answer["submitted"] for answer in answers) == 6
    needleboard("record", "--root", upstream, "--judge", "Ada", write(questions, answers)).ok()
    log += github.publish().ok().out
    site = runner / "work/site"
    assert "Recall 100.0% · rank 1 of 1" in (site / "badges/finder.svg").read_text()
    published = [path.read_bytes() for path in (runner / "work").rglob("*") if path.is_file()]
    published += [log.encode(), every_object(fork), every_object(upstream)]
    assert not any(re.search(b"XYZZY|PLUGH", content) for content in published)

    retired = cases[1]
    assert "Edition 1 of scan is closed" in needleboard("retire", "--root", upstream, retired).ok().out
    needleboard("settle", "--root", upstream, "--accept", "One case is retired").ok()
    github.publish().ok()
    assert f"PLUGH {retired}" in (site / f"cases/{retired}/index.html").read_text()
    assert set(re.findall(rb"PLUGH (h-\w+)", every_object(upstream))) == {retired.encode()}
    git(fork, "pull", "--quiet", "--no-rebase")
    assert "1 bundle valid, 0 warnings" in needleboard("validate", "--root", fork).ok().out
    results = fork / "submissions/finder/results.jsonl"
    write(results, results.read_text().replace("PLUGH", "Improved"))
    assert "not those that the vendor committed to" in needleboard("validate", "--root", fork).out

    write(upstream / "benchmark/truth/first-case.yaml", "merged without a check\n")
    assert github.publish().code == 1
    assert not site.exists()
    [left] = github.to_do
    assert "Settling stopped at" in left and "truth/first-case.yaml" in left


@pytest.mark.parametrize("path", sorted((REPOSITORY / ".github").rglob("*.yml")), ids=lambda path: path.name)
def test_actions_are_pinned_by_commit(path):
    used = re.findall(r"uses: (\S+)", path.read_text())
    assert [action for action in used if not re.fullmatch(r"\./.*|.*@[0-9a-f]{40}", action)] == []


def test_a_pull_request_gets_no_secret_and_a_failed_build_deploys_nothing():
    submission = (REPOSITORY / ".github/workflows/submission.yml").read_text()
    assert not re.search("secrets|write|pull_request_target|environment", submission)
    deploy = yaml.safe_load((REPOSITORY / ".github/workflows/publish.yml").read_text())["jobs"]["deploy"]
    assert "needs.settle.result == 'success'" in deploy["if"]


def test_each_job_gets_only_the_secrets_that_it_needs():
    jobs = yaml.safe_load((REPOSITORY / ".github/workflows/publish.yml").read_text())["jobs"]
    assert {name: set(re.findall(r"secrets\W+(\w+)", str(job))) for name, job in jobs.items()} == {
        "verify": {"HELD_KEY"},
        "settle": {"REVISION_KEY", "HELD_WRITE_KEY", "NEEDLEBOARD_MODEL_KEY"},
        "deploy": set(),
        "report": set(),
    }
    assert [name for name, job in jobs.items() if job.get("environment") == "held"] == ["verify", "settle"]
    assert jobs["verify"]["permissions"] == {"contents": "read"}
    [with_the_key] = [step for step in jobs["settle"]["steps"] if "MODEL_KEY" in str(step)]
    assert "--verified" in with_the_key["run"]


def test_the_job_that_mines_can_write_nowhere():
    job = yaml.safe_load((REPOSITORY / ".github/workflows/mine.yml").read_text())["jobs"]["mine"]
    assert set(re.findall(r"secrets\W+(\w+)", str(job))) == {"HELD_KEY", "NEEDLEBOARD_MODEL_KEY"}
    assert job["permissions"] == {"contents": "read"}


@pytest.mark.parametrize(
    "path", sorted((REPOSITORY / ".github/workflows").iterdir()), ids=lambda path: path.name
)
def test_runner_images_are_pinned(path):
    for job in yaml.safe_load(path.read_text())["jobs"].values():
        images = job["strategy"]["matrix"]["system"] if "matrix" in job["runs-on"] else [job["runs-on"]]
        assert set(images) <= {"ubuntu-24.04", "windows-2025", "macos-15"}
