import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from support.bench import BUG, FAR, HIT, NEAR, Bench

BUGS = [
    BUG,
    {
        "id": "b2",
        "description": "The json import is unused.",
        "locations": [{"file": "shop/cart.py", "line": 7}],
    },
]
FINDINGS = [
    HIT,
    NEAR,
    FAR,
    HIT | {"line": 42},
    NEAR | {"line": 43},
    {"description": "the last page is dropped"},
]
CASES = ["c1", "c2", "c3"]

rows = st.lists(
    st.fixed_dictionaries(
        {
            "case": st.sampled_from(CASES),
            "status": st.sampled_from(["ok", "ok", "ok", "error"]),
            "cost_usd": st.sampled_from([0.1, 0.7, None]),
            "findings": st.lists(st.sampled_from(FINDINGS), max_size=4),
        }
    ),
    unique_by=lambda row: row["case"],
    min_size=2,
)
verdict = st.tuples(
    st.sampled_from(CASES[:2]),
    st.sampled_from(FINDINGS),
    st.sampled_from([[], ["b1"], None]),
    st.sampled_from("xyz"),
)
tracks = st.sampled_from([{}, {"rank_by": "f1"}, {"judges": ["auto"]}])
quick = settings(max_examples=25)


def scored(track, bundles, verdicts, bugs=BUGS):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        bench.settings(scan=track)
        for case, own in zip(CASES, (bugs, [BUG], []), strict=True):
            bench.case(case, own)
        for name, own in bundles.items():
            bench.bundle(name, own)
        for case, finding, answer, judge in verdicts:
            bench.match(case, finding, answer, judge=judge, kind="model")
        return bench.scores()


@quick
@given(tracks, rows, rows, st.lists(verdict, max_size=8))
def test_order_never_matters_and_rates_stay_in_range(track, first, second, verdicts):
    backwards = [row | {"findings": row["findings"][::-1]} for row in reversed(first)]
    scores = scored(track, {"a": first, "b": second}, verdicts)
    assert scored(track, {"b": second, "a": backwards}, verdicts[::-1], BUGS[::-1]) == scores
    for entry in scores.values():
        assert entry["confirmed"] <= entry["found"] <= entry["possible"] <= entry["bugs"]
        assert all(0 <= low <= entry[name] <= high <= 1 for name, (low, high) in entry["intervals"].items())


@quick
@given(tracks, rows, st.lists(verdict, max_size=8))
def test_repeating_a_finding_changes_nothing(track, own, verdicts):
    repeated = [row | {"findings": row["findings"] * 3} for row in own]
    assert scored(track, {"a": repeated}, verdicts) == scored(track, {"a": own}, verdicts)


@quick
@given(tracks, rows, rows, st.booleans())
def test_another_entry_never_changes_a_settled_score(track, own, other, others_match):
    # Each run's first finding finds every bug, so that the rest stay unjudged in a settled entry.
    sure = {"description": "Every bug at once"}
    own = [row | {"findings": [sure, *row["findings"]]} for row in own]
    verdicts = [("c1", sure, ["b1", "b2"], "x"), ("c2", sure, ["b1"], "x")]
    if track.get("rank_by"):
        verdicts += [(case, finding, [], "x") for case in CASES[:2] for finding in FINDINGS]
    alike = [
        row | {"findings": [f | {"description": f["description"] + "."} for f in row["findings"]]}
        for row in other
    ]
    about_other = [
        (row["case"], finding, ["b1"] * others_match, "x")
        for row in alike
        if row["case"] != "c3"
        for finding in row["findings"]
    ]
    alone = scored(track, {"a": own}, verdicts)["a"]
    together = scored(track, {"a": own, "b": alike}, verdicts + about_other)["a"]
    assert alone["settled"]
    assert together | {"rank_range": None} == alone | {"rank_range": None}
