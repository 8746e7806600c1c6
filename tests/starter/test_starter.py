"""The starter benchmark that this repository publishes."""

import json
import re
import runpy
import shutil
import subprocess
from collections import Counter

import pytest
import yaml

from needleboard.store.loading import load_project
from support.bench import REPOSITORY, needleboard
from support.programs import require

FOLDERS = ("benchmark", "example-held", "submissions")


@pytest.fixture(scope="module")
def project():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NEEDLEBOARD_HELD", raising=False)
        return load_project(REPOSITORY)


@pytest.fixture
def copy(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
    return tmp_path


@pytest.fixture(scope="module")
def entries():
    return scores(REPOSITORY)


def scores(root):
    entries = json.loads(needleboard("score", "--root", root, "--format", "json").ok().out)["entries"]
    return {entry["submission"]: entry for entry in entries}


def test_it_validates_without_warnings():
    result = needleboard("validate", "--root", REPOSITORY, "--held", REPOSITORY / "example-held").ok()
    assert "22 bundles valid" in result.text
    assert [
        line for line in result.text.splitlines() if "warning:" in line and "seals.yaml" not in line
    ] == []


def test_every_entry_is_settled_complete_and_ranked_unless_it_saw_the_held_truth(project, entries):
    assert entries.keys() == project.bundles.keys()
    for name, entry in entries.items():
        saw_it = entry["truth_access"] and entry["basis"] == "held"
        assert entry["settled"] and bool(entry["rank_range"]) != saw_it, name
        assert (entry["coverage"], entry["run_by"]) == (1, "maintainers"), name


def test_scores_are_those_of_the_verdicts(entries):
    counts = {name: entry.get("found", entry.get("fixed")) for name, entry in entries.items()}
    assert counts == {
        "bandit": 1,
        "eslint-extended": 2,
        "eslint-recommended": 1,
        "mypy": 3,
        "pylint": 4,
        "ruff": 4,
        "tsc": 2,
        "eslint-fix": 0,
        "ruff-fix": 1,
        "example-reference-patches": 30,
        "example-uneven-patches": 20,
        "bandit-2": 4,
        "eslint-recommended-2": 11,
        "mypy-2": 8,
        "pylint-2": 10,
        "ruff-2": 9,
        "bandit-review": 1,
        "eslint-recommended-review": 1,
        "mypy-review": 3,
        "pylint-review": 1,
        "ruff-review": 1,
        "example-random-edits": pytest.approx(11 / 3),
    }


def test_verify_has_nothing_left_to_run(copy):
    before = {path: path.read_bytes() for path in copy.rglob("verdicts/*")}
    result = needleboard("verify", "--root", copy).ok()
    assert "24 of 24 cases reproduced" in result.text
    assert "pending" not in result.text
    assert {path: path.read_bytes() for path in copy.rglob("verdicts/*")} == before


def test_both_languages_verify_afresh_with_the_same_outcomes(copy, entries):
    require("node")
    cases = ("bank-import", "user-preferences")
    for case in cases:
        path = copy / f"benchmark/verdicts/{case}.jsonl"
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(line for line in lines if json.loads(line)["kind"] != "test"))
    result = needleboard("verify", "--root", copy, *(f"--case={case}" for case in cases)).ok()
    assert "2 of 2 cases reproduced. Patches: 5 failed, 2 passed." in result.text
    assert scores(copy) == entries


def test_each_fix_applies_alone_and_each_location_exists(project, copy):
    for name, truth in project.truth.items():
        code = copy / "benchmark" / project.cases[name].source
        for bug in truth.bugs:
            subprocess.run(["git", "apply", "--check"], input=bug.fix.encode(), cwd=code, check=True)
            assert bug.locations, name
            for at in bug.locations:
                assert (at.end_line or at.line) <= (code / at.file).read_text().count("\n"), name


def test_held_cases_look_alike_and_fill_every_category(project):
    held = project.held_cases()
    assert all(re.fullmatch("h-[0-9a-f]{8}", name) for name in held)
    shapes = {(project.cases[name].edition, frozenset(project.cases[name].model_fields_set)) for name in held}
    assert sorted(edition for edition, _ in shapes) == [1, 2]
    categories = Counter(bug.category for name in held for bug in project.truth[name].bugs)
    assert categories.keys() == project.benchmark.categories.keys() and min(categories.values()) >= 5


def test_analyser_entries_are_from_the_pinned_versions(project):
    starter = REPOSITORY / "starter"
    pins = dict(line.split("==") for line in (starter / "requirements.txt").read_text().split())
    pins |= json.loads((starter / "package.json").read_text())["dependencies"]
    runs = yaml.safe_load((starter / "runs.yaml").read_text())
    assert project.bundles.keys() - runs.keys() == {"example-reference-patches", "example-uneven-patches"}
    for name, run in runs.items():
        submission = project.bundles[name].submission
        assert submission.version == pins.get(run.get("package"))
        assert (submission.track, submission.edition) == (run["track"], run.get("edition", 1))
        assert submission.tool.startswith("Example: ") == ("script" in run)
        assert submission.truth_access == run.get("rules_chosen_here", False)
        assert submission.notes.startswith(run["settings"])


def test_findings_name_files_of_their_case(project):
    for bundle in project.bundles.values():
        for row in bundle.rows:
            files = (project.folder / project.cases[row.case].source).rglob("*.*")
            inside = {path.as_posix().split(f"/{row.case}/")[-1] for path in files}
            assert {finding.file for finding in row.findings} <= inside, (bundle.id, row.case)


def test_no_verdict_claims_to_be_a_persons():
    paths = [path for folder in FOLDERS for path in REPOSITORY.glob(f"{folder}/verdicts/*.jsonl")]
    verdicts = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    assert {(each["judge"], each["kind"]) for each in verdicts} == {
        ("model-labelled", "model"),
        ("verify", "test"),
    }


def test_each_change_to_review_leads_to_its_cases_code(project, copy):
    changes = [case for case in project.cases.values() if "review" in case.tracks]
    assert len(changes) == 16
    for case in changes:
        undo = ["git", "apply", "--check", "--reverse", copy / "benchmark" / case.diff]
        subprocess.run(undo, cwd=copy / "benchmark" / case.source, check=True)


def test_a_review_keeps_only_the_findings_that_touch_an_added_line():
    on_added_lines = runpy.run_path(str(REPOSITORY / "starter/analysers.py"))["on_added_lines"]
    diff = "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,3 @@\n one\n+two\n three\n"
    output = "a.py:1: above\na.py:2: added\nb.py:2: elsewhere\na.py:1-3: around"
    assert [found["description"] for found in json.loads(on_added_lines(output, diff))] == ["added", "around"]
