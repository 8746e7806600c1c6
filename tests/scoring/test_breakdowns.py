import pytest

from needleboard.public.view import publication
from support.bench import BUG, FAR, HIT


@pytest.fixture
def split(bench):
    """`a` finds the 12 races, in Go; `b` finds the 4 leaks, in Python and in one repository."""
    bench.settings(facets={"difficulty": ["hard", "easy"]})
    for number in range(16):
        race = number < 12
        labels = {"category": "Race" if race else "leak", "difficulty": "hard" if race else "Easy"}
        truth = {"disputed": "Perhaps intended."} if 0 < number < 10 else {}
        about = {"language": "Go" if race else "python", "repo": "x/big" if race else "x/small"}
        bench.case(f"c{number}", [BUG | labels], truth, **about)
        bench.match(f"c{number}", HIT, ["b1"])
        bench.match(f"c{number}", FAR, [])
    bench.bundle("a", {f"c{number}": [HIT if number < 12 else FAR] for number in range(16)})
    bench.bundle("b", {f"c{number}": [FAR if number < 12 else HIT] for number in range(16)})
    return bench


def test_every_dimension_is_broken_down(split):
    breakdowns = publication(split.root).view().boards[0].headline.breakdowns
    assert {name: [cell.label for cell in cells] for name, cells in breakdowns.items()} == {
        "category": ["leak", "race"],
        "language": ["go", "python"],
        "severity": ["high"],
        "difficulty": ["hard", "easy"],
    }
    leak, race = breakdowns["category"]
    assert (race.successes, race.rank_ranges) == ({"a": 12, "b": 0}, {"a": (1, 1), "b": (2, 2)})
    assert (leak.rates["b"].value, leak.too_few, leak.rank_ranges) == (1, True, {})
    assert breakdowns["language"][1].figures["a"].false == 4


def test_whether_the_order_survives(split):
    for number in range(16):
        split.match(f"c{number}", HIT, ["b1"] if number > 9 else [], judge="other", kind="model")
        split.match(f"c{number}", FAR, [], judge="other", kind="model")
    view = publication(split.root).view()
    kept = {
        (check.kind, one.name): one.same_order
        for check in view.boards[0].headline.robustness
        for one in check.alternatives
    }
    assert kept == {
        ("repository", "x/big"): False,
        ("repository", "x/small"): True,
        ("disputed", "disputed cases"): False,
        ("judge", "other"): False,
    }
    (agreement,) = view.agreement
    assert (agreement.decisions, agreement.agreement, agreement.kappa) == (32, 22 / 32, pytest.approx(0.375))


def test_a_shared_finding_is_shown_as_each_entry_wrote_it(bench):
    bench.case("c1")
    for name in ("a", "b"):
        bench.bundle(name, {"c1": [HIT | {"suggested_fix": f"The fix of {name}"}]})
    runs = publication(bench.root).view().cases["c1"].open.runs()["scan"]
    assert [run.said[0].finding.suggested_fix for run in runs] == ["The fix of a", "The fix of b"]
