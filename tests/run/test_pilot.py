"""Trying tools on a few cases before paying for all of them."""

from support.bench import HIT
from support.shop import shop_case
from support.tools import rows, run_tool


def test_a_pilot_is_a_bundle_that_later_runs_add_to(bench):
    for number in range(6):
        shop_case(bench, f"c{number}")
    run_tool(bench, "report()", "--pilot", 2).ok()
    first = {row["case"] for row in rows(bench)}
    assert run_tool(bench, "report()", "--pilot", 3).ok().err.count("/3] ") == 1
    assert len(first) == 2
    assert first < {row["case"] for row in rows(bench)}
    assert run_tool(bench, "report()").ok().err.count("/6] ") == 3
    assert len(rows(bench)) == 6


def test_a_track_with_held_cases_takes_no_pilot(bench):
    bench.case("h1", held=True)
    result = run_tool(bench, "report()", "--pilot", 1)
    assert (result.code, "held cases" in result.err) == (2, True)


def test_entries_are_compared_on_the_cases_that_all_ran(bench):
    bench.settings(scan={"judges": ["auto"]})
    names = [f"c{number}" for number in range(8)]
    for name in names:
        bench.case(name)
    bench.bundle("whole", {name: [HIT] * (name != "c0") for name in names})
    bench.bundle("tried", [{"case": "c0", "findings": [HIT]}, {"case": "c1", "status": "error"}])
    bench.bundle("gone", {"c7": []}, withdrawn="Not ours")
    assert "--pilot compares" in bench.run("score").ok().out

    shown = " ".join(bench.run("score", "--pilot").ok().out.split())
    assert "A pilot, not a ranking" in shown
    assert "2 shared cases" in shown
    assert "no rank tried 1/2" in shown
    assert "no rank whole 1/2" in shown
    assert bench.run("score", "--pilot", "--format", "csv").code == 2


def test_entries_without_a_shared_case_are_not_compared(bench):
    for name in ("c1", "c2"):
        bench.case(name)
        bench.bundle(f"only-{name}", {name: []})
    assert "no open case was run by every entry" in bench.run("score", "--pilot").ok().out


def test_a_pilot_tells_nothing_of_held_cases(bench):
    """With them, what is left to judge would count the bugs of the held cases that an entry reported on."""
    bench.case("c1")
    bench.case("h1", held=True)
    bench.bundle("a", {"c1": [HIT], "h1": [HIT]})
    shown = bench.run("score", "--pilot").ok().out
    assert "1 shared case," in shown and "0 of 1 confirmed, 1 left to judge" in shown
