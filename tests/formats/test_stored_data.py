"""Benchmarks that released commits wrote, with their scores. Neither is ever edited to make this pass."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from needleboard.formats.seals import canonical
from needleboard.formats.truth import Truth
from support.bench import needleboard
from support.judging import read_patches

FIXTURES = Path(__file__).parents[1] / "fixtures"
# By fixture, its repository, its held folder and its last revision.
FROZEN = {"format-1": ("repo", "held", 1), "commit-2db0c27": ("board", "board-held", 7)}


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(FIXTURES / "format-1", tmp_path / "frozen") / "repo"


@pytest.fixture(params=FROZEN)
def frozen(request, tmp_path, bench):
    folder, (root, held, revision) = tmp_path / "frozen", FROZEN[request.param]
    shutil.copytree(FIXTURES / request.param, folder)
    bench.root, bench.held = folder / root, folder / held
    assert "run `needleboard upgrade`" in bench.run("score").err
    bench.run("upgrade").ok()
    return bench, json.loads((folder / "scores.json").read_text()), revision


def assert_holds(current, frozen):
    """Later releases may add figures."""
    if isinstance(frozen, dict):
        for key, value in frozen.items():
            assert_holds(current[key], value)
    else:
        assert current == pytest.approx(frozen)


def as_published(entry):
    """Held intervals are now published in whole points, and of the trials only the last pass@k."""
    if entry["basis"] != "held":
        return entry
    intervals = {name: [round(end, 2) for end in ends] for name, ends in entry["intervals"].items()}
    if trials := entry["trials"]:
        last = str(trials["count"])
        trials = {"count": trials["count"], "pass_at": {last: {"value": trials["pass_at"][last]["value"]}}}
    return entry | {"intervals": intervals, "trials": trials}


def assert_scores_as_it_did(bench, then):
    now = json.loads(bench.run("score", "--format", "json").ok().out)
    assert now["not_scored"] == then.get("not_scored", [])
    for current, entry in zip(now["entries"], then["entries"], strict=True):
        assert_holds(current, as_published(entry))


def test_only_its_fix_entries_wait_until_it_is_read_or_left_to_the_tests(frozen):
    bench, then, _ = frozen
    settled = {entry["submission"]: entry for entry in then["entries"] if entry["settled"]}
    fixers = {name for name, entry in settled.items() if entry.get("fixed")}
    assert {
        name for name, entry in bench.scores().items() if name in settled and not entry["settled"]
    } == fixers
    bench.run("build", "--check-links").ok()

    path = bench.root / "benchmark/benchmark.yaml"
    path.write_text(path.read_text().replace("    task: fix\n", "    task: fix\n    judging: tests\n"))
    bench.run("rescore", "--accept", "The tests alone decide").ok()
    now = bench.scores()
    assert fixers and all(
        now[name]["resolved"] == pytest.approx(settled[name]["resolved"]) for name in fixers
    )


def test_it_scores_as_it_did(frozen):
    bench, then, _ = frozen
    read_patches(bench)
    assert_scores_as_it_did(bench, then)
    bench.run("rescore", "--update").ok()
    assert_scores_as_it_did(bench, then)


def test_its_seals_and_revisions_still_hold(frozen):
    bench, then, last = frozen
    read_patches(bench)
    checked = bench.run("validate", "--held", bench.held)
    faulty = {line.partition(": ")[0] for line in checked.out.splitlines() if ": error: " in line}
    assert [Path(file).parent.name for file in faulty] == then.get("not_scored", [])
    assert f"Nothing has changed since revision {last}" in bench.run("rescore").ok().out
    bench.run("build", "--check-links").ok()
    assert json.loads((bench.root / "site/downloads/scores.json").read_text())["revision"] == last
    assert len(list(bench.root.glob("site/revisions/*/index.html"))) == last


@pytest.mark.parametrize(
    "file",
    ["benchmark/benchmark.yaml", "submissions/finder/submission.yaml", "benchmark/revisions/0001.json"],
)
def test_a_newer_format_says_to_upgrade(root, file):
    needleboard("upgrade", "--root", root).ok()
    text = (root / file).read_text()
    (root / file).write_text(text.replace("format: 1", "format: 2").replace('"format": 1', '"format": 2'))
    assert (
        "format 2 is newer than this Needleboard, which reads format 1; upgrade"
        in needleboard("build", "--root", root).err
    )


@pytest.mark.parametrize("name", ["fixed_on", "fix_date"])
def test_a_bug_keeps_its_date_and_its_seal_under_either_name(name):
    truth = Truth.model_validate({"bugs": [{"id": "b1", name: "2026-02-01"}]})
    assert truth.bugs[0].fixed_on == date(2026, 2, 1)
    assert canonical(truth) == '{"bugs":[{"fix_date":"2026-02-01","id":"b1"}]}'
