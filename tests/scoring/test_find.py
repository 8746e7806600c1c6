"""The scoring rules of find tracks, against figures worked out on paper."""

import csv
import io

import pytest

from support.bench import BUG, FAR, HIT, NEAR, key, write

OTHER_BUG = {
    "id": "b2",
    "description": "A refund is booked twice.",
    "locations": [{"file": "pay.py", "line": 9}],
}
AGAIN = HIT | {"description": "Final page of results goes missing if the total is a multiple of the size"}


@pytest.fixture
def auto(bench):
    bench.settings(scan={"judges": ["auto"]})
    return bench


def pick(entry, *names):
    return tuple(entry[name] for name in names)


def test_counts_and_rates(bench):
    bench.case("c1", [BUG, OTHER_BUG])
    bench.case("c2")
    bench.case("c3")
    bench.case("clean", [])
    rows = [
        {
            "case": "c1",
            "findings": [HIT, AGAIN, FAR, FAR | {"file": "./shop/cart.py"}],
            "cost_usd": 1,
            "seconds": 10,
        },
        {"case": "c2", "findings": [HIT], "status": "timeout", "cost_usd": 2, "seconds": 30},
        {"case": "clean", "findings": [FAR, FAR | {"file": "/tmp/run/shop/cart.py"}], "cost_usd": 0.5},
    ]
    bench.bundle("a", rows)
    bench.match("c1", HIT, ["b1"])
    bench.match("c1", AGAIN, ["b1"])
    bench.match("c1", FAR, [])
    entry = bench.scores()["a"]
    assert pick(entry, "bugs", "found", "confirmed", "false", "cases", "answered") == (4, 1, 1, 2, 4, 2)
    assert pick(entry, "recall", "precision", "f1", "coverage") == pytest.approx((1 / 4, 1 / 3, 2 / 7, 1 / 2))
    assert pick(entry, "cost_usd", "cost_per_success", "seconds", "reports_per_case") == (3.5, 3.5, 20, 1)
    assert pick(entry, "false_alarm_rate", "settled", "rank_range") == (1, True, [1, 1])
    assert entry["failures"] == {"timeout": 1, "missing": 1}
    assert all(low <= entry[name] <= high for name, (low, high) in entry["intervals"].items())


def test_unknown_is_null_and_sorts_last(auto):
    auto.settings(scan={"judges": ["auto"], "rank_by": "precision"})
    auto.case("c1")
    auto.case("c2")
    auto.bundle("a-silent", [{"case": "c1", "cost_usd": 1}, {"case": "c2"}])
    auto.bundle("b-wrong", [{"case": "c1", "cost_usd": 1, "findings": [FAR]}])
    scores = auto.scores()
    assert list(scores) == ["b-wrong", "a-silent"]
    assert pick(scores["a-silent"], "precision", "cost_usd", "cost_per_success", "recall") == (
        None,
        None,
        None,
        0,
    )
    assert pick(scores["b-wrong"], "precision", "cost_usd", "cost_per_success") == (0, 1, None)
    assert scores["a-silent"]["intervals"]["recall"][1] > 0


def test_a_failed_run_earns_nothing_on_a_clean_case(bench):
    for name in ("c1", "c2", "c3"):
        bench.case(name, [])
    bench.bundle("a", [{"case": "c1"}, {"case": "c2", "status": "error"}])
    assert bench.scores()["a"]["clean_passed"] == pytest.approx(1 / 3)


def test_an_entry_is_provisional_until_judged(bench):
    bench.case("c1")
    bench.case("c2")
    bench.bundle("a", {"c1": [HIT], "c2": [NEAR]})
    assert pick(bench.scores()["a"], "settled", "rank_range", "confirmed", "found", "possible") == (
        False,
        None,
        0,
        0,
        2,
    )
    bench.match("c1", HIT, [])
    bench.match("c2", NEAR, ["b1"])
    assert pick(bench.scores()["a"], "settled", "rank_range", "confirmed", "found", "false") == (
        True,
        [1, 1],
        1,
        1,
        1,
    )


@pytest.mark.parametrize(("rank_by", "settled"), [("recall", True), ("f1", False)])
def test_only_pairs_that_can_change_the_rank_keep_it_provisional(bench, rank_by, settled):
    bench.settings(scan={"rank_by": rank_by})
    bench.case("c1")
    bench.bundle("a", {"c1": [HIT, NEAR]})
    bench.match("c1", HIT, ["b1"])
    assert bench.scores()["a"]["settled"] is settled


def test_a_verdict_overrides_the_shortlist_and_the_matcher(auto):
    auto.case("c1")
    auto.bundle("far", {"c1": [FAR]})
    auto.bundle("hit", {"c1": [HIT]})
    assert {name: entry["found"] for name, entry in auto.scores().items()} == {"hit": 1, "far": 0}
    auto.match("c1", FAR, ["b1"])
    auto.match("c1", HIT, [])
    assert {name: entry["found"] for name, entry in auto.scores().items()} == {"hit": 0, "far": 1}


YES, NO, FAILED = ["b1"], [], None


@pytest.mark.parametrize(
    ("votes", "outcome"),
    [
        ([("m1", YES), ("m2", YES), ("ada", NO)], (True, 0)),
        ([("m1", YES), ("m2", NO), ("m3", YES)], (True, 1)),
        ([("m1", YES), ("m2", NO)], (False, 0)),
        ([("m1", YES), ("m2", FAILED)], (False, 0)),
        ([("m1", YES), ("m2", FAILED), ("m3", YES)], (True, 1)),
        ([("m1", FAILED), ("m1", YES)], (True, 1)),
        ([("ada", YES), ("ada", NO)], (True, 0)),
        ([("ada", YES), ("bob", NO), ("m1", YES)], (False, 0)),
    ],
)
def test_people_outrank_models_and_equals_vote(bench, votes, outcome):
    bench.case("c1")
    bench.bundle("a", {"c1": [FAR]})
    for second, (judge, answer) in reversed(list(enumerate(votes))):
        kind = "model" if judge.startswith("m") else "person"
        bench.match("c1", FAR, answer, judge=judge, kind=kind, at=f"2027-01-02T10:00:0{second}.000000Z")
    assert pick(bench.scores()["a"], "settled", "confirmed") == outcome


def test_only_named_judges_count(bench):
    bench.settings(scan={"judges": ["m1"]})
    bench.case("c1")
    bench.bundle("a", {"c1": [HIT]})
    bench.match("c1", HIT, [])
    assert not bench.scores()["a"]["settled"]
    bench.match("c1", HIT, ["b1"], judge="m1", kind="model")
    assert pick(bench.scores()["a"], "settled", "found") == (True, 1)


def test_a_verdict_survives_relabelling_and_lapses_on_rewording(bench):
    bench.case("c1", [BUG, OTHER_BUG])
    bench.bundle("a", {"c1": [FAR]})
    bench.match("c1", FAR, ["b1"])
    bench.case("c1", [OTHER_BUG | {"description": "Reworded."}, BUG | {"id": "z", "category": "other"}])
    assert pick(bench.scores()["a"], "settled", "confirmed", "possible") == (False, 1, 2)
    bench.case("c1", [OTHER_BUG, BUG | {"description": "Reworded."}])
    assert pick(bench.scores()["a"], "settled", "confirmed", "possible") == (False, 0, 1)


@pytest.mark.parametrize(
    ("place", "found"),
    [
        ({"file": "./shop/paging.py"}, 1),
        ({"file": "shop\\paging.py"}, 1),
        ({"file": "/home/ci/work/shop/paging.py"}, 1),
        ({"file": "C:\\work\\shop\\paging.py"}, 1),
        ({"file": "paging.py"}, 0),
        ({"line": 1, "end_line": 900}, 0),
        ({"line": None}, 0),
    ],
)
def test_paths_match_as_tools_write_them(auto, place, found):
    auto.case(
        "c1", [{"id": "b1", "locations": BUG["locations"]}], scope=["admin/paging.py", "shop/paging.py"]
    )
    auto.bundle("a", {"c1": [HIT | place]})
    assert auto.scores()["a"]["found"] == found


def test_trials_are_averaged_and_attempts_stand_apart(auto):
    auto.case("c1")
    auto.case("c2")
    auto.bundle(
        "a",
        [
            {"case": "c1", "findings": [HIT], "cost_usd": 1},
            {"case": "c2", "cost_usd": 1},
            {"case": "c2", "attempt": 2, "findings": [HIT], "cost_usd": 2},
            {"case": "c1", "trial": 2, "findings": [HIT], "cost_usd": 1},
            {"case": "c2", "trial": 3, "findings": [HIT], "cost_usd": 1},
        ],
    )
    entry = auto.scores()["a"]
    assert pick(entry, "found", "recall", "cost_usd", "cost_per_success") == (1, 0.5, 2, 1.5)
    assert [rate["value"] for rate in entry["trials"]["pass_at"].values()] == pytest.approx([1 / 2, 5 / 6, 1])
    assert pick(entry["trials"], "count", "every_time", "only_once") == (3, 0, 1)
    assert [rate["value"] for rate in entry["by_attempt"].values()] == pytest.approx([1 / 2, 2 / 3])


def test_conditions_and_editions_never_share_a_board(auto):
    auto.settings(scan={"judges": ["auto"], "conditions": {"context": ["diff", "repo"]}})
    auto.case("c1")
    auto.case("c2", edition=2)
    auto.bundle("a", {"c1": [HIT]}, conditions={"context": "diff"})
    auto.bundle("b", {"c1": [HIT]}, conditions={"context": "repo"})
    auto.bundle("c", {"c1": [HIT]}, conditions={"context": "repo"}, edition=2)
    assert {name: pick(entry, "board", "recall", "rank_range") for name, entry in auto.scores().items()} == {
        "a": ("scan-context-diff", 1, [1, 1]),
        "b": ("scan-context-repo", 1, [1, 1]),
        "c": ("scan-edition-2-context-repo", 0.5, [1, 1]),
    }


def test_fair_play(auto):
    auto.settings(scan={"judges": ["auto"], "limits": {"seconds": 60}})
    for name in ("c1", "c2", "c3"):
        auto.case(name)
    auto.case("gone", truth={"excluded": "It was not a bug."})
    auto.case("draft", draft=True)
    rows = [
        {"case": case, "findings": [HIT], "seconds": 61 if case == "c2" else 5}
        for case in ("c1", "c2", "c3", "gone")
    ]
    auto.bundle("a", rows)
    auto.bundle("b", rows, withdrawn="It was misconfigured.")
    auto.verdict("c3", question="outcome", submission="a", check="contaminated", answer=True)
    scores = auto.scores()
    assert pick(scores["a"], "cases", "found", "failures") == (3, 1, {"over-limit": 1, "contaminated": 1})
    assert pick(scores["b"], "found", "rank_range", "withdrawn") == (2, None, "It was misconfigured.")
    assert list(scores) == ["a", "b"]


def test_a_close_gap_is_too_close_to_call(auto):
    for number in range(50):
        auto.case(f"c{number}")
    for name, found in (("a", range(26)), ("b", range(10, 35)), ("c", range(2))):
        auto.bundle(name, {f"c{number}": [HIT] for number in found})
    assert [entry["rank_range"] for entry in auto.scores().values()] == [[1, 2], [1, 2], [3, 3]]


def test_the_true_positive_rate_needs_all_findings_or_a_random_sample(auto):
    auto.case("c1")
    others = [FAR | {"line": line} for line in (1, 2, 3, 4)]
    auto.bundle("a", {"c1": [HIT, *others]})
    auto.verdict("c1", question="triage", finding=key(others[0]), answer="new-bug")
    assert auto.scores()["a"]["true_positive_rate"] is None
    for finding, answer in zip(others[1:], ("false", "low-value", "repeat"), strict=True):
        auto.verdict("c1", question="triage", finding=key(finding), answer=answer)
    assert pick(auto.scores()["a"], "true_positive_rate", "precision") == (0.5, 0.2)


def test_outcomes_alone_leave_precision_and_coverage_unknown(bench):
    bench.case("c1")
    bench.case("c2")
    bench.bundle("a", [])
    write(bench.root / "benchmark/entries.yaml", {"entries": {"a": {"outcomes_only": True}}})
    bench.verdict("c1", question="outcome", submission="a", check="found", answer=True, kind="import")
    entry = bench.scores()["a"]
    assert pick(entry, "settled", "recall", "precision", "coverage", "false") == (True, 0.5, None, None, None)


def test_table_and_csv_keep_text_as_text(auto):
    auto.case("c1")
    auto.bundle("a", {"c1": [HIT]}, tool="=1+1 [red]\x1b[2J")
    (row,) = csv.DictReader(io.StringIO(auto.run("score", "--format", "csv").ok().out))
    assert (row["tool"], row["recall"], row["best_rank"]) == ("'=1+1 [red]\\x1b[2J", "1", "1")
    assert "=1+1 [red]\\x1b[2J" in auto.run("score").ok().out


def test_a_settled_entry_earns_no_bug_without_a_verdict(bench):
    bench.case("c1")
    bench.case("c2")
    rows = [
        {"case": "c1", "findings": [HIT, AGAIN]},
        {"case": "c2"},
        {"case": "c2", "attempt": 2, "findings": [HIT]},
    ]
    bench.bundle("a", rows)
    bench.bundle("fixer", {"c2": [HIT]}, track="repair")
    bench.match("c1", HIT, ["b1"])
    scores = bench.scores()
    assert pick(scores["a"], "settled", "unjudged", "false_is_estimated") == (True, 1, True)
    assert (scores["a"]["by_attempt"]["2"]["value"], scores["fixer"]["diagnosis"]) == (0.5, None)
    assert "≈100.0%" in bench.run("score").out


def test_rewording_a_found_bug_does_not_raise_the_true_positive_rate(auto):
    auto.case("c1")
    auto.bundle("a", {"c1": [FAR, *(HIT | {"description": HIT["description"] + "." * n} for n in range(18))]})
    auto.verdict("c1", question="triage", finding=key(FAR), answer="false")
    assert auto.scores()["a"]["true_positive_rate"] == 0.5


def test_a_blanket_of_wordless_guesses_finds_nothing(auto):
    auto.case("c1")
    blanket = [
        HIT | {"description": "Bug.", "line": line, "end_line": line + 19} for line in range(1, 999, 20)
    ]
    auto.bundle("a", {"c1": blanket})
    assert auto.scores()["a"]["found"] == 0
