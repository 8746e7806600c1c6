"""Benchmarks that earlier releases made and scored go through the changelog's own upgrade steps."""

import json
import re
import shlex
import shutil

import pytest
import yaml

from needleboard.maintain.scaffold import SHARED
from support.bench import REPOSITORY, Bench, needleboard, write
from support.judging import ModelServer, exported
from support.repositories import commit, git
from support.snapshots import contents
from support.workflows import GitHub

RELEASED = REPOSITORY / "tests/fixtures/release-0.1.0"
# The release ranked a fully retired edition by all of its cases, which are now its open ones.
FIRST_EDITION = ("thorough-1", "quick-1", "late-1")
FIGURES = ("cases", "answered", "bugs", "found", "false", "fixable", "fixed")
FIGURES += ("recall", "precision", "f1", "resolved", "target", "preservation", "clean_fix")


def upgrade_commands():
    steps = (REPOSITORY / "CHANGELOG.md").read_text().partition("### Upgrading")[2].partition("\n## ")[0]
    blocks = re.findall(r"(?s)```sh\n(.*?)\n *```", steps)
    return [line.strip() for block in blocks for line in block.splitlines()]


def set_on_tracks(bench, tracks, **fields):
    path = bench.root / "benchmark/benchmark.yaml"
    settings = yaml.safe_load(path.read_text())
    for track in tracks:
        settings["tracks"][track] |= fields
    write(path, settings)


def upgrade(bench, keep_shortlist):
    for command in upgrade_commands():
        words = [bench.held if word == "HELD_FOLDER" else word for word in shlex.split(command)[1:]]
        if words[0] == "settle" and keep_shortlist:
            set_on_tracks(bench, ["scan", "review"], judging="shortlist")
            set_on_tracks(bench, ["repair"], judging="tests")
        elif words[0] == "settle":
            questions = exported(bench)
            patches = [row for row in questions if row["id"].startswith("genuine")]
            findings = [row for row in questions if row not in patches]
            assert patches and findings and all("licence" in row["submitted"] for row in findings)
            rows = [row | {"answer": "yes" if row in patches else "no"} for row in questions]
            answers = write(bench.root.parent / "answers.jsonl", rows)
            bench.run("record", "--judge", "ada", answers).ok()
        if "tracks.review: its cases have diffs" in needleboard(*words).ok().text:
            set_on_tracks(bench, ["review"], shows_diff=True)


def records(folder, kind):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob(f"board*/**/{kind}/*.json*")}


def figures(entry):
    return {name: entry.get(name) for name in FIGURES} | entry["failures"]


@pytest.fixture
def released(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    for name in ("board", "board-held"):
        commit(shutil.copytree(RELEASED / name, tmp_path / name))
    bench.root, bench.held = tmp_path / "board", tmp_path / "board-held"
    monkeypatch.chdir(bench.root)
    return bench


@pytest.mark.parametrize("release", ["commit-2db0c27", "commit-3fc6312"])
def test_a_benchmark_of_a_later_release_goes_through_the_same_steps(tmp_path, monkeypatch, release):
    later, bench = RELEASED.with_name(release), Bench(tmp_path)
    bench.root, bench.held = (
        shutil.copytree(later / name, tmp_path / name) for name in ("board", "board-held")
    )
    monkeypatch.chdir(bench.root)
    needleboard("upgrade").ok()
    assert records(later, "verdicts") == records(tmp_path, "verdicts")
    with ModelServer() as model:
        model.behave = lambda call: call.answer("yes" if "genuine" in str(call.body) else "no")
        monkeypatch.setenv("NEEDLEBOARD_MODEL", "m")
        monkeypatch.setenv("NEEDLEBOARD_ENDPOINT", model.url)
        # Both fail for the one entry that is over the limit.
        checked, settled = (
            needleboard(*shlex.split(command.replace("HELD_FOLDER", str(bench.held)))[1:])
            for command in upgrade_commands()[1:]
        )
    assert checked.out.count(": error: ") == 1 and "Recorded revision 8." in settled.out
    scores, then = bench.scores(), json.loads((later / "scores.json").read_text())["entries"]
    assert scores.keys() == {entry["submission"] for entry in then}
    for entry in (entry for entry in then if entry["settled"]):
        now = scores[entry["submission"]]
        assert figures(now) == pytest.approx(figures(entry))
        assert (now["barred"], now["rank_range"]) == (entry["barred"], entry["rank_range"])
    assert records(later, "revisions").items() <= records(tmp_path, "revisions").items()
    assert all((bench.root / name).read_text() == (REPOSITORY / name).read_text() for name in SHARED)
    assert not (bench.root / ".github/workflows/verify.yml").exists()
    bench.run("build", "--check-links").ok()
    cited = json.loads((bench.root / "site/revisions/7/scores.json").read_text())["entries"]
    for name in ("submission", "found", "fixed", "recall", "resolved", "rank_range"):
        assert [entry.get(name) for entry in cited] == [entry.get(name) for entry in then]


def test_it_says_to_upgrade_and_a_dry_run_or_a_second_run_changes_nothing(released, tmp_path):
    assert "run `needleboard upgrade`" in released.run("build").err
    before = contents(tmp_path)
    plan = released.run("upgrade", "--dry-run").ok().out.rpartition("Nothing was changed")[0]
    assert "edition 1 of scan closed with quick-1, thorough-1" in plan and contents(tmp_path) == before
    assert released.run("upgrade").ok().out.startswith(plan)
    after = contents(tmp_path)
    assert released.run("upgrade").ok().out == "Nothing needs to change.\n" and contents(tmp_path) == after
    released.run("build", "--check-links").ok()


def test_without_the_held_folder_the_encryption_is_left_for_later(released, tmp_path):
    away = released.held.rename(tmp_path / "away")
    assert "Repeat this with the held folder" in released.run("upgrade").ok().out
    assert released.scores("--open-only")
    assert "Encrypt the held results of quick-2" in released.run("upgrade", "--held", away).ok().out


@pytest.mark.parametrize("keep_shortlist", [False, True], ids=["judging the rest", "keeping the shortlist"])
def test_every_find_verdict_and_revision_is_kept(released, tmp_path, keep_shortlist):
    upgrade(released, keep_shortlist)

    scores = released.scores()
    before = {
        entry["submission"]: entry for entry in json.loads((RELEASED / "scores.json").read_text())["entries"]
    }
    assert scores.keys() == before.keys()
    for name, then in before.items():
        now = scores[name]
        assert now["settled"]
        assert figures(now["open"] if name in FIRST_EDITION else now) == pytest.approx(figures(then)), name
        if then.get("open"):
            assert figures(now["open"]) == pytest.approx(figures(then["open"])), name
            assert (now["rank_range"], now["was_public"]) == (then["rank_range"], True)
    assert {name for name, entry in scores.items() if entry["barred"]} == {"late-1"}
    closed = yaml.safe_load((released.root / "benchmark/entries.yaml").read_text())["closed"]
    assert {edition["track"]: edition["entries"] for edition in closed} == {
        "scan": ["quick-1", "thorough-1"],
        "repair": [],
    }

    verdicts, revisions = records(tmp_path, "verdicts"), records(tmp_path, "revisions")
    assert len(stored := records(RELEASED, "verdicts")) == 13
    assert all(verdicts[path].startswith(content) for path, content in stored.items())
    assert len(stored := records(RELEASED, "revisions")) == 9
    assert stored.items() < revisions.items()

    github = GitHub(released.root, released.held, tmp_path / "runner")
    github.publish().ok()
    assert not github.to_do
    assert json.loads((github.site / "downloads/scores.json").read_text())["revision"] == 6
    for number in range(1, 7):
        reason = json.loads((released.root / f"benchmark/revisions/{number:04}.json").read_text())["reason"]
        assert reason in (github.site / f"revisions/{number}/index.html").read_text()
    held = [path.stem for path in (released.held / "truth").glob("*.yaml")]
    tracked = git(released.root, "grep", "--files-with-matches", "-E", "|".join(held), "submissions").split()
    assert {path.rpartition("/")[2] for path in tracked} == {"held.json"}
    outdated = [
        name for name in SHARED if (released.root / name).read_text() != (REPOSITORY / name).read_text()
    ]
    assert outdated == []
