"""The table of outcomes: what it publishes, and that any part of it can be scored."""

import csv
import re

import numpy as np
import pytest

import needleboard
from needleboard.formats.metrics import METRICS
from needleboard.formats.tasks import FIND
from needleboard.scoring.boards import board_tables
from needleboard.scoring.cases import CaseScorer
from needleboard.scoring.figures import figures
from needleboard.store.loading import load_to_score
from support.bench import BUG, FAR, HIT, REPOSITORY
from support.showcase import showcase, with_held_cases

LEAK = BUG | {"id": "b2", "description": "Leaks a file.", "locations": []}


def test_the_lines_in_the_guide_recompute_a_board(bench, monkeypatch):
    showcase(bench)
    monkeypatch.chdir(bench.root)
    [lines] = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/scoring.md").read_text(), re.DOTALL)
    exec(lines, made := {})
    total, scores = made["total"], bench.scores()
    settled = [name for name in total.index if scores[name]["settled"]]
    assert {"alpha", "gamma", "person"} <= set(settled)
    for metric in ("recall", "precision", "f1"):
        assert total.loc[settled, metric].tolist() == pytest.approx(
            [scores[name][metric] for name in settled]
        )
    repairs = made["table"].query("submission == 'alpha-told' and attempt == 1")
    assert repairs["fixed"].sum() / repairs["fixable"].sum() == pytest.approx(
        scores["alpha-told"]["resolved"]
    )


def test_a_run_has_a_row_of_its_own_and_one_for_each_bug(bench):
    bench.case("c1", [LEAK, LEAK | {"id": "b0", "description": "Is slow.", "counts": False}, BUG])
    bench.case("c2", [])
    bench.match("c1", HIT, ["b1"])
    bench.match("c1", FAR, [])
    bench.bundle("a", [{"case": "c1", "findings": [HIT, FAR], "cost_usd": 2, "input_tokens": 30}])
    results = needleboard.read(bench.root)
    table = results.run_outcomes[["case", "bug", "found", "status", "false", "cost_usd"]]
    assert table.to_csv(index=False).split() == [
        "case,bug,found,status,false,cost_usd",
        "c1,,,ok,1.0,2.0",
        "c1,b1,1.0,,,",
        "c1,b2,0.0,,,",
        "c2,,,missing,0.0,0.0",
    ]
    assert results.scores["tokens_per_case"].tolist() == [30]


@pytest.mark.parametrize("preview", [False, True])
def test_the_table_has_no_guess_about_a_provisional_entry(bench, preview):
    bench.case("c1")
    bench.bundle("a", {"c1": [HIT, FAR]})
    table = needleboard.read(bench.root, open_only=preview).run_outcomes
    assert table[["found", "find_pending", "open_questions"]].sum().tolist() == [0, 1, 2]
    assert table[["false", "alarm"]].isna().all(axis=None)
    assert not table.filter(like="expected").columns.tolist()


def test_some_cases_or_bugs_are_scored_as_if_there_were_no_others(bench):
    bench.case("c1", [BUG, LEAK])
    bench.case("c2")
    bench.match("c1", HIT, ["b1"])
    bench.match("c1", FAR, [])
    bench.bundle("a", [{"case": "c1", "findings": [HIT, FAR], "cost_usd": 2}, {"case": "c2", "cost_usd": 5}])
    project = load_to_score(bench.root)
    table = board_tables(project, CaseScorer(project).score_all())[0]

    def scored(part):
        own = figures(part, held=False)["a"]
        return own.cases, own.fractions["recall"], own.false, own.cost_usd

    assert scored(table) == (2, (1, 3), 1, 7)
    assert scored(table.on_cases({"c2"})) == (1, (0, 1), 0, 5)
    assert scored(table.on_targets(np.array([False, True, False]))) == (1, (0, 1), 1, 2)
    assert scored(table.on_targets(np.array([True, False, True])).on_cases({"c1"})) == (1, (1, 1), 1, 2)


def test_the_csv_has_the_tool_and_the_false_alarms_that_the_board_shows(bench):
    bench.case("clean", [])
    with_held_cases(bench)
    rows = {"clean": [FAR]} | {f"held{number}": [] for number in range(12)}
    bench.bundle("noisy", rows, version="2.1", model="small")
    rows = {
        row["submission"]: row
        for row in csv.DictReader(bench.run("score", "--format", "csv").out.splitlines())
    }
    wanted = ("basis", "version", "model", "false_alarm_rate", "false_alarm_rate_high")
    assert [rows["noisy"][name] for name in wanted] == ["held", "2.1", "small", "1", "1"]


@pytest.mark.parametrize(
    ("name", "best"), [("recall", 0.5), ("precision", 1), ("f_beta", 5 / 9), ("coverage", 1)]
)
def test_the_most_that_a_waiting_entry_can_reach_follows_from_the_formula(name, best):
    assert METRICS[name].at_best(FIND, successes=5, targets=10, beta=2) == pytest.approx(best)
