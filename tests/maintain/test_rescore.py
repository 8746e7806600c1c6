import json
import shutil

import pytest

from support.bench import BUG, FAR, HIT, write

CART = {
    "id": "b2",
    "description": "The json import hides another.",
    "locations": [{"file": "shop/cart.py", "line": 7}],
}


@pytest.fixture
def released(bench):
    for name in ("c1", "c2", "c3"):
        bench.case(name)
        bench.match(name, HIT, ["b1"])
        bench.match(name, FAR, [])
    bench.bundle("a", {"c1": [HIT], "c2": [HIT], "c3": []})
    bench.bundle("b", {"c1": [], "c2": [], "c3": [HIT, FAR]})
    assert "Recorded revision 1." in bench.run("rescore", "--accept", "First release").ok().out
    return bench


def revision(bench, number):
    return json.loads((bench.root / f"benchmark/revisions/{number:04}.json").read_text())


def rows(result):
    return [line.split() for line in result.ok().out.splitlines()]


def test_a_correction_from_edit_to_erratum(released):
    first = revision(released, 1)
    released.case("c1", [])
    released.case("c2", [BUG | {"description": "The final page of results is lost."}])
    released.case("c3", [BUG, CART])
    assert "run `needleboard rescore`" in released.run("build").err
    shown = rows(released.run("rescore"))
    assert [row for row in shown if len(row) == 3 and row[1].isdigit()] == [
        ["c1", "2", "0"],
        ["c2", "2", "1"],
        ["c3", "0", "2"],
    ]
    assert "leaves 2 entries provisional" in released.run("rescore", "--accept", "An audit").err

    released.match("c2", HIT, ["b1"])
    released.match("c3", FAR, ["b2"])
    assert ["scan", "b", "33.3%", "→", "66.7%", "1–2", "→", "1–2"] in rows(
        released.run("rescore", "--accept", "An audit")
    )
    second = revision(released, 2)
    assert [(change["case"], change["kind"]) for change in second["changes"]] == [
        ("c1", "bug-removed"),
        ("c2", "bug-reworded"),
        ("c3", "bug-added"),
    ]
    assert [entry["submission"] for entry in second["boards"][0]["entries"]] == ["b", "a"]
    assert (
        second["rules_digest"] == first["rules_digest"],
        second["truth_digest"] == first["truth_digest"],
    ) == (True, False)
    assert revision(released, 1) == first
    assert released.run("build").code == 0
    assert "Nothing has changed since revision 2" in released.run("rescore", "--accept", "Again").ok().out


def test_new_entries_verdicts_and_prose_are_no_correction(released):
    released.settings(scan={"title": "Scanning", "rank_by": "recall"})
    released.case(
        "c1", [BUG | {"origin": "An audit", "description": BUG["description"] + "\n"}], title="New title"
    )
    released.bundle("c", {"c1": [HIT]})
    assert (
        "The truth and the rules are the same, but the boards differ. Adds c." in released.run("rescore").out
    )
    released.run("build").ok()


def test_a_new_track_and_a_tool_on_two_boards_are_each_named_once(released):
    released.settings(
        tracks={"scan": {"task": "find"}, "repair": {"task": "fix"}, "review": {"task": "find"}}
    )
    released.run("rescore", "--accept", "A review track").ok()
    changes = revision(released, 2)["changes"]
    assert [change["after"] for change in changes if change["kind"] == "rules-changed"] == [
        "review.task: find"
    ]
    for track in ("scan", "review"):
        released.bundle(f"c-{track}", {"c1": []}, tool="Acme", track=track)
    released.run("rescore", "--update").ok()
    assert revision(released, 3)["reason"] == "Adds Acme."


def test_a_new_track_hides_no_change_of_one_whose_id_starts_alike(bench):
    bench.case("c1")
    bench.settings(tracks={"scan.deep": {"task": "find"}})
    bench.run("rescore", "--accept", "First").ok()
    bench.settings(tracks={"scan.deep": {"task": "find", "rank_by": "f1"}, "scan": {"task": "find"}})
    bench.run("rescore", "--accept", "A second track").ok()
    assert "scan.deep.rank_by: f1" in [change["after"] for change in revision(bench, 2)["changes"]]


def test_a_changed_rule_needs_one(released):
    released.settings(scan={"rank_by": "f1"})
    assert "the scoring rules changed after revision 1" in released.run("build").err
    released.run("rescore", "--accept", "The truth is complete now").ok()
    second = revision(released, 2)
    assert second["changes"] == [
        {"kind": "rules-changed", "before": "scan.rank_by: recall", "after": "scan.rank_by: f1"}
    ]


def test_a_case_is_excluded_with_a_reason_not_deleted(released):
    released.case("c3", tracks=["repair"])
    released.bundle("a", {"c1": [HIT], "c2": [HIT]})
    released.bundle("b", {"c1": []})
    assert "give the reason as `excluded:`" in released.run("rescore").err
    released.case("c3", truth={"excluded": "Intended behaviour."})
    released.run("rescore", "--accept", "A dispute was upheld").ok()
    assert revision(released, 2)["changes"] == [
        {"kind": "case-excluded", "case": "c3", "after": "Intended behaviour."}
    ]


def test_a_new_case_opens_a_new_edition(released):
    released.case("c4")
    assert (
        "would count against `a`, which ran before it existed; give it `edition: 2`"
        in released.run("rescore").err
    )
    released.case("c4", edition=2)
    released.run("rescore", "--accept", "More cases").ok()
    assert revision(released, 2)["boards"][0]["entries"] == revision(released, 1)["boards"][0]["entries"]


def test_a_held_erratum_names_no_case_and_moves_nobody(bench, monkeypatch):
    held = [f"h-{number}" for number in range(7)]
    bench.settings(scan={"judges": ["auto"]})
    bench.case("open")
    for name in held:
        bench.case(name, held=True)
    bench.bundle("a", {"open": [HIT]} | {name: [HIT] * (name == "h-3") for name in held})
    bench.run("rescore", "--accept", "First release").ok()
    path = bench.truth_file("h-3")
    write(path, path.read_text() + "excluded: SECRET\n")

    assert "the held truth changed after revision 1" in bench.run("build").err
    assert "names a held case" in bench.run("rescore", "--accept", "Dropped (H-3), sorry").err
    logged = bench.run("rescore").ok().text
    assert not any(word in logged for word in ("h-3", "SECRET", "14.3%"))
    assert "100.0% → 100.0%" in logged and "Rank" not in logged and "– → –" not in logged
    monkeypatch.setenv("NEEDLEBOARD_SHOW_HELD", "1")
    assert "14.3% → 0.0%" in bench.run("rescore", "--accept", "One held case was unsound").ok().out
    second = revision(bench, 2)
    assert (second["held_changed"], second.get("changes")) == (True, None)
    assert second["rules"].pop("tasks") == revision(bench, 1)["rules"]["tasks"]
    assert not any(word in json.dumps(second) for word in [*held, "SECRET"])
    bench.run("build").ok()
    assert "14.3%" not in (bench.root / "site/errata/index.html").read_text()

    bench.run("retire", "h-3").ok()
    bench.run("rescore", "--accept", "Retired").ok()
    assert revision(bench, 3)["changes"] == [{"kind": "case-retired", "case": "h-3"}]


def cited(bench):
    return json.loads(bench.run("score", "--format", "json").ok().out)["revision"]


def test_score_names_a_revision_only_while_it_has_the_same_figures(released):
    assert cited(released) == 1
    released.bundle("c", {"c1": [HIT]})
    assert cited(released) is None
    released.run("rescore", "--accept", "A third tool").ok()
    assert (cited(released), revision(released, 2)["updates"]) == (2, 1)
    assert "Nothing has changed" in released.run("rescore", "--update").ok().out
    released.case("c1", truth={"disputed": "Is it a bug?"})
    assert cited(released) is None


def test_an_update_never_accepts_a_correction(released):
    released.case("c1", [])
    assert "--accept" in released.run("rescore", "--update").ok().out
    assert not (released.root / "benchmark/revisions/0002.json").exists()


def test_validate_catches_two_revisions_with_one_number(released):
    path = released.root / "benchmark/revisions/0001.json"
    write(path, path.read_text().replace(' "reason"', '<<<<<<< HEAD\n "reason"'))
    result = released.run("validate")
    assert result.code == 1 and "0001.json:5: error: a git conflict marker" in result.out


def test_any_figure_that_changes_ends_the_citation(released):
    rows = [{"case": case, "findings": [HIT] * (case != "c3")} for case in ("c1", "c2", "c3")]
    released.bundle("a", [*rows, {"case": "c3", "attempt": 2, "findings": [HIT]}])
    assert cited(released) is None


def test_only_a_stated_reason_removes_an_entry(released):
    shutil.rmtree(released.root / "submissions/b")
    assert "it can no longer be scored" in released.run("rescore", "--update").err
    assert "Recorded revision 2." in released.run("rescore", "--accept", "Removed at its maker's request").out


def test_a_new_track_has_no_board_from_before(bench):
    bench.settings(tracks={"scan": {"task": "find"}})
    bench.case("c1", tracks=["scan"])
    bench.run("rescore", "--accept", "First.").ok()
    bench.settings(tracks={"scan": {"task": "find"}, "review": {"task": "find", "judges": ["auto"]}})
    bench.case("c2", tracks=["review"])
    bench.bundle("alpha", {"c2": [HIT]}, track="review")
    bench.run("rescore", "--accept", "A new track.").ok()
    revision = json.loads((bench.root / "benchmark/revisions/0002.json").read_text())
    assert "boards_before" not in revision
