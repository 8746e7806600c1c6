import json
import shutil
import tarfile

import pytest
import yaml

from needleboard.public.view import publication
from support.bench import BUG, FAR, HIT, write
from support.repositories import commit

HELD = [f"h{number}" for number in range(6)]


@pytest.fixture
def held(bench):
    """`a` finds the one open bug, and `b` four of the six held ones."""
    bench.settings(scan={"judges": ["auto"]})
    bench.case("open")
    for name in HELD:
        bench.case(name, held=True)
    bench.bundle("a", {"open": [HIT]} | {name: [] for name in HELD})
    bench.bundle("b", {"open": []} | {name: [HIT] * (name < "h4") for name in HELD})
    return bench


def seals(bench):
    return yaml.safe_load((bench.root / "benchmark/seals.yaml").read_text())["seals"]


def test_held_cases_rank_and_the_open_score_stands_beside(held):
    scores = held.scores()
    assert list(scores) == ["b", "a"]
    assert (scores["b"]["cases"], scores["b"]["found"], scores["b"]["open"]["found"]) == (6, 4, 0)


@pytest.mark.parametrize("command", ["score", "build"])
def test_without_the_held_folder_it_stops(held, command):
    shutil.rmtree(held.held)
    result = held.run(command)
    assert result.code == 1
    assert "held cases decide the ranks" in result.err
    assert "--open-only" in result.err
    assert json.loads(held.run("score", "--open-only", "--format", "json").ok().out)["open_only"]


def test_the_option_beats_the_variable_beats_the_setting(held, monkeypatch, tmp_path):
    moved = held.held.rename(tmp_path / "moved")
    monkeypatch.setenv("NEEDLEBOARD_HELD", str(moved))
    assert held.scores()["b"]["found"] == 4
    monkeypatch.setenv("NEEDLEBOARD_HELD", str(tmp_path / "nowhere"))
    assert held.scores("--held", moved)["b"]["found"] == 4


def test_only_a_demonstration_may_keep_its_held_folder_in_public(held):
    held.held.rename(held.root / "private")
    held.settings(held="private")
    for command in ("validate", "score"):
        assert "the held folder is inside the public repository" in held.run(command).text
    held.settings(held="private", demonstration=True)
    assert held.run("score").code == 0


def test_validate_refuses_what_would_give_a_held_case_away(held):
    shutil.copy(held.held / "truth/h0.yaml", held.root / "benchmark/truth")
    write(held.root / "benchmark/sources/h1/.git/HEAD", "ref")
    held.case("h1", held=True, commit="abc123", source="sources/h1")
    held.bundle("a", {"open": []} | {name: [] for name in HELD[1:]})
    text = held.run("validate").out
    assert "case `h0` is held, but this file is in the public tree" in text
    assert "commit: a held case must not point at its history" in text
    assert "remove `.git` from the snapshot" in text
    assert "error: no row for held case `h0`" in text


def test_entries_per_organization_are_limited(held):
    for name in ("c", "d", "e"):
        held.bundle(name, {name: [] for name in ["open", *HELD]}, organization="A ")
    assert (
        "4 entries on this board in 90 days (a, c, d, e), and the limit is 3" in held.run("validate", "c").out
    )
    write(held.root / "benchmark/entries.yaml", {"entries": {"a": {"run_by": "maintainers"}}})
    assert held.run("validate").code == 0


def test_a_stale_record_is_not_taken_for_a_bundle_that_has_one(held):
    held.bundle("acme-2", {name: [] for name in ["open", *HELD]})
    for names, remedy in (
        (["acme-1"], "did you mean `acme-2`?"),
        (["acme-1", "acme-2"], "remove its record"),
    ):
        records = {name: {"run_by": "maintainers"} for name in names}
        write(held.root / "benchmark/entries.yaml", {"entries": records})
        assert f"there is no bundle `acme-1`; {remedy}" in held.run("validate").text


def test_errors_in_held_files_stay_out_of_logs(held, monkeypatch):
    held.case("h2", [BUG | {"SECRET": "x"}], held=True)
    for arguments in (
        ["score"],
        ["build"],
        ["rescore"],
        ["validate", "--held", held.held, "--format", "json"],
    ):
        result = held.run(*arguments)
        assert result.code == 1
        assert "SECRET" not in result.text
        assert "truth/h2" not in result.text
    monkeypatch.setenv("NEEDLEBOARD_SHOW_HELD", "1")
    assert "bugs[0].SECRET: unknown field" in held.run("score").err


def test_too_few_held_cases_are_not_published(held):
    for name in HELD[:2]:
        held.case(name, [], held=True)
    board = publication(held.root).view().boards[0]
    assert "Fewer than 5 held cases" in board.withheld
    assert (board.headline.basis, board.headline.rank_ranges) == ("open", {})


def test_an_edition_that_adds_one_held_case_is_not_published(held):
    held.case("new", held=True, edition=2)
    held.bundle("c", {name: [] for name in [*HELD, "new"]}, edition=2)
    newer, older, _ = publication(held.root).view().boards
    assert (older.headline.basis, newer.headline.basis) == ("held", "open")
    assert "differ from another board's by fewer than 5" in newer.withheld


@pytest.mark.parametrize(
    ("sizes", "cells"),
    [
        ({"a": 5, "b": 6}, {"a": 5, "b": 6}),
        ({"a": 7, "b": 6, "c": 1}, {"a": 7, "all others": 7}),
        ({"a": 5, "b": 3, "c": 2}, {"a": 5, "all others": 5}),
        ({"a": 9, "b": 4}, {}),
    ],
)
def test_small_cells_are_merged_so_that_subtraction_gives_nothing(bench, sizes, cells):
    names = [f"{category}{number}" for category, size in sizes.items() for number in range(size)]
    for name in names:
        bench.case(name, [BUG | {"category": name[0]}], held=True)
    bench.bundle("entry", {name: [] for name in names})
    assert not publication(bench.root).view().boards[0].headline.breakdowns, "a correction would go unnoticed"
    bench.run("rescore", "--accept", "First").ok()
    shown = publication(bench.root).view().boards[0].headline.breakdowns.get("category", [])
    assert {cell.label: cell.cases for cell in shown} == cells


def test_resealing_changes_every_digest(held):
    held.run("seal").ok()
    before = seals(held)
    assert len({seal["digest"] for seal in before.values()}) == len(HELD)
    assert "up to date" in held.run("seal").ok().out
    path = held.truth_file("h0")
    write(path, path.read_text().replace("line: 40", "line: 39"))
    assert "held truth has changed since it was sealed" in held.run("build").err
    held.run("seal").ok()
    assert all(seals(held)[name]["digest"] != before[name]["digest"] for name in HELD)


def test_anyone_can_check_a_retired_case_against_its_seal(held):
    held.match("h0", HIT, ["b1"])
    held.run("seal").ok()
    held.run("retire", "h0").ok()
    assert not (held.held / "truth/h0.yaml").exists()
    assert (held.root / "benchmark/verdicts/h0.jsonl").exists()
    assert held.scores()["b"]["open"]["found"] == 1
    shutil.rmtree(held.held)
    held.run("validate").ok()
    path = held.root / "benchmark/truth/h0.yaml"
    write(path, path.read_text().replace("line: 40", "line: 39"))
    assert "this retired case's truth is not what was sealed" in held.run("validate").out


def test_hold_leaves_nothing_telling_in_public(bench):
    bench.settings(scan={"shows_diff": True})
    bench.held.mkdir()
    write(bench.root / "benchmark/sources/paging-bug/shop/paging.py", "code\n")
    write(
        bench.root / "benchmark/change.diff",
        "commit abc123\n\nAdd paging\n\ndiff --git a/x b/x\nindex 1a..2b 100644\n"
        "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+new\n",
    )
    about = {"title": "Paging bug", "commit": "abc123", "url": "https://example.org/abc123"}
    bench.case("paging-bug", source="sources/paging-bug", diff="change.diff", **about)
    bench.run("hold", "paging-bug").ok()
    (name,) = seals(bench)
    public = {path: path.read_bytes() for path in bench.root.rglob("*") if path.is_file()}
    assert [path for path, content in public.items() if b"abc123" in content or "paging" in path.name] == []
    assert "last page" in (bench.held / f"truth/{name}.yaml").read_text()
    with tarfile.open(bench.root / f"benchmark/sources/{name}.tar.gz") as snapshot:
        assert [(member.name, member.mtime) for member in snapshot] == [("shop/paging.py", 0)]
    assert "0 warnings" in bench.run("validate", "--held", bench.held).ok().out


def test_a_committed_case_cannot_be_held(bench):
    bench.held.mkdir()
    bench.case("c1")
    commit(bench.root)
    assert "can no longer be kept secret" in bench.run("hold", "c1").err


def test_held_figures_have_few_digits_to_encode_answers_in(held):
    rows = [
        {"case": name, "attempt": n, "findings": [HIT] * (name == f"h{n}")}
        for name in HELD
        for n in (1, 2, 3)
    ]
    held.bundle("a", rows)
    entry = held.scores()["a"]
    assert (entry["pending"], entry["unjudged"], list(entry["by_attempt"])) == (None, None, ["1", "3"])
    held.bundle("a", [{"case": name, "trial": trial} for name in HELD for trial in range(1, 12)])
    assert "trial: this track allows 10 trials" in held.run("validate").out


def test_false_findings_on_an_excluded_held_case_do_not_count(held):
    held.bundle(
        "a", {name: [FAR | {"line": n + 1} for n in range(2**place)] for place, name in enumerate(HELD)}
    )
    held.case("h3", truth={"excluded": "Unsound."}, held=True)
    assert [held.scores()["a"][name] for name in ("bugs", "false")] == [5, 63 - 2**3]


@pytest.mark.parametrize(
    ("added", "shown"),
    [("aaaaa", ["a", "b"]), ("aaaab", []), ("a----", None)],
    ids=["five", "one cell", "one bug"],
)
def test_a_new_edition_cannot_be_subtracted_from_the_old(bench, added, shown):
    names = [f"h{number}" for number in range(15)]
    for number, category in enumerate("aaaaabbbbb" + added):
        bugs = [BUG | {"category": category}] * (category != "-")
        bench.case(names[number], bugs, held=True, edition=1 + number // 10)
    bench.bundle("old", {name: [] for name in names[:10]})
    bench.bundle("new", {name: [] for name in names}, edition=2)
    bench.run("rescore", "--accept", "First").ok()
    board = publication(bench.root).view().boards[0]
    assert (
        None if board.withheld else [cell.label for cell in board.headline.breakdowns.get("category", [])]
    ) == shown


@pytest.mark.parametrize("other", ["./sources/shop/", "sources/shop/api", "sources", None])
def test_hold_keeps_code_that_is_used_or_not_in_the_snapshot(bench, other):
    bench.held.mkdir()
    code = write(bench.root / "benchmark/sources/shop/api/paging.py", "code\n")
    if not other:
        code.with_name("link").symlink_to("paging.py")
    bench.case("c1", source="sources/shop")
    bench.case("c2", source=other)
    assert "Kept benchmark/sources/shop" in bench.run("hold", "c1").ok().out
    assert code.exists()


@pytest.mark.parametrize("history", [".git", ".hg", ".svn"])
def test_hold_keeps_a_source_with_history(bench, history):
    bench.held.mkdir()
    write(bench.root / "benchmark/sources/shop/paging.py", "code\n")
    log = write(bench.root / "benchmark/sources/shop" / history / "log", "the only copy")
    bench.case("c1", source="sources/shop")
    assert "Kept benchmark/sources/shop" in bench.run("hold", "c1").ok().out
    assert log.exists()
