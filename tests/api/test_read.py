"""The Python API, and the downloads that are made from its frames."""

import io
import json
import re
import subprocess
import sys
import traceback

import numpy as np
import pandas as pd
import pytest

import needleboard
from support import bench as commands
from support.bench import BUG, FAR, HIT, NEAR, REPOSITORY, write
from support.showcase import showcase, with_held_cases

FRAMES = ("scores", "run_outcomes", "runs", "findings", "outcomes", "breakdowns")


def test_scores_have_every_field_of_the_json(bench):
    showcase(bench)
    scores = needleboard.read(str(bench.root)).scores.set_index("submission", drop=False)
    for name, record in bench.scores().items():
        for field, value in record.items():
            cell = scores.at[name, field]
            assert (
                pd.isna(cell)
                if value is None
                else json.loads(json.dumps(cell, default=np.generic.item)) == value
            )
    assert scores.at["alpha", "recall_low"] == bench.scores()["alpha"]["intervals"]["recall"][0]


def test_runs_findings_and_outcomes_agree(bench):
    bench.case("c1", [BUG, BUG | {"id": "b2", "description": "Leaks a file.", "locations": []}])
    bench.case("c2")
    bench.match("c1", HIT, ["b1"])
    bench.bundle("zebra", [{"case": "c1", "findings": [FAR, HIT, NEAR], "cost_usd": 2}])
    bench.match("c1", FAR, [])
    results = needleboard.read(bench.root)
    columns = ["case", "status", "findings", "unmatched", "bugs", "found"]
    assert results.runs[columns].to_numpy().tolist() == [
        ["c1", "ok", 3, 1, 2, 1],
        ["c2", "missing", 0, 0, 1, 0],
    ]
    assert results.runs["cost_usd"].isna().tolist() == [False, True]
    assert results.findings[["line", "matches", "pending"]].to_numpy().tolist() == [
        [41, "b1", ""],
        [44, "", "b1 b2"],
        [7, "", ""],
    ]
    zebra = results.outcomes.query("board == 'scan'")
    assert zebra[["case", "bugs", "success"]].to_numpy().tolist() == [
        ["c1", "b1", 1],
        ["c1", "b2", 0],
        ["c2", "b1", 0],
    ]


def test_an_empty_benchmark_has_empty_frames_with_their_columns(bench):
    results = needleboard.read(bench.root)
    for frame in (getattr(results, name) for name in FRAMES):
        assert frame.empty and "submission" in frame


def test_the_downloads_are_the_frames(bench):
    showcase(bench)
    bench.run("build").ok()
    results = needleboard.read(bench.root)
    for name in ("run_outcomes", "outcomes", "breakdowns", "scores"):
        downloaded = pd.read_csv(bench.root / f"site/downloads/{name}.csv").drop(
            columns="conditions", errors="ignore"
        )
        frame = getattr(results, name)[downloaded.columns]
        pd.testing.assert_frame_equal(
            pd.read_csv(io.StringIO(frame.to_csv(index=False))), downloaded, check_dtype=False
        )


def test_held_cases_rank_but_appear_in_no_row(bench):
    with_held_cases(bench)
    results = needleboard.read(bench.root)
    assert results.scores[["basis", "recall", "open_score"]].to_numpy().tolist() == [
        ["held", 1, 1],
        ["held", 0, 1],
    ]
    for name in FRAMES:
        assert not re.search(r"held\d", getattr(results, name).to_csv())


def test_the_held_folder_is_needed_unless_it_is_waived(bench, tmp_path):
    with_held_cases(bench)
    moved = bench.held.rename(tmp_path / "elsewhere")
    with pytest.raises(needleboard.DataError, match="held cases decide the ranks"):
        needleboard.read(bench.root)
    assert set(needleboard.read(bench.root, open_only=True).scores["basis"]) == {"open"}
    assert set(needleboard.read(bench.root, str(moved)).scores["basis"]) == {"held"}


def test_the_error_carries_every_problem(bench):
    bench.case("c1")
    bench.bundle("zebra", [{"case": "c9"}, {"case": "c1", "status": "fine"}])
    results = needleboard.read(bench.root)
    assert results.not_scored == ["zebra"]
    assert [(problem.line, problem.field) for problem in results.warnings] == [(1, "case"), (2, "status")]
    bench.case("c2", tracks=["none"], source="nowhere")
    with pytest.raises(needleboard.DataError) as raised:
        needleboard.read(bench.root)
    assert [(problem.file.name, problem.line) for problem in raised.value.problems] == [
        ("c2.yaml", 4),
        ("c2.yaml", 5),
    ]


def test_the_error_tells_of_held_truth_only_where_score_would(bench, monkeypatch):
    bench.case("c1", held=True)
    write(bench.truth_file("c1"), {"bugs": [BUG | {"XYZZY".lower(): 1}]})
    with pytest.raises(needleboard.DataError) as raised:
        needleboard.read(bench.root)
    assert "xyzzy" not in "".join(traceback.format_exception(raised.value)) + repr(raised.value)
    monkeypatch.setenv("NEEDLEBOARD_SHOW_HELD", "1")
    with pytest.raises(needleboard.DataError, match="xyzzy"):
        needleboard.read(bench.root)


def test_the_example_in_the_docs(tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(), re.DOTALL)
    for name in ("benchmark", "submissions", "example-held"):
        (tmp_path / name).symlink_to(REPOSITORY / name)
    done = subprocess.run([sys.executable, "-c", example], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(r"Only the first found \d+ bugs", done.stdout)
    assert (tmp_path / "recall.svg").read_text().count("; submission: ") >= 4


def test_the_version_and_the_main_help():
    assert re.fullmatch(r"needleboard \d+\.\d+\.\d+\n", commands.needleboard("--version").ok().out)
    assert "rescore" in (text := commands.needleboard("--help").ok().out) and "check-pr" not in text
    assert "pull request" in commands.needleboard("check-pr", "--help").ok().out
