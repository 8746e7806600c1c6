import pytest
import yaml

from needleboard.formats.keys import key_of
from needleboard.formats.truth import Truth
from needleboard.store.code.basis import basis_key
from needleboard.store.loading import load_project
from needleboard.verify.checking import CaseVerifier, Checked, CheckResult
from support.bench import BUG, write
from support.shop import BUGGY, FIX, FIXED, TESTS, checks, diff, send, shop_case, stored, verify


def reproductions(bench):
    return [(one["version"], one["target"], one["preservation"]) for one in stored(bench, "reproduction")]


def test_each_version_is_run_in_each_repeat(bench):
    shop_case(bench)
    bench.run("verify").ok()
    assert reproductions(bench) == [("buggy", False, True), ("fixed", True, True)] * 3
    assert {one.get("repeat", 1) for one in stored(bench, "reproduction")} == {1, 2, 3}


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ({"files": {"shop.py": FIXED}, "fix": diff(FIXED, FIXED + "# fine\n")}, "buggy code: target: 1 of 1"),
        ({"fix": diff(BUGGY, BUGGY + "# no help\n")}, "fixed code: target: `test_full_last_page` failed"),
        ({"fix": diff("other\n", "code\n")}, "the fix does not apply"),
        ({"fix": None}, "no bug has a `fix`"),
    ],
)
def test_a_case_that_does_not_reproduce_cannot_count(bench, case, reason):
    shop_case(bench, **case)
    shop_case(bench, "c2")
    send(bench, "tool", c1=FIX, c2=FIX)
    result = verify(bench).ok()
    assert "does not reproduce and cannot count" in result.err
    assert reason in result.err
    assert not stored(bench, "outcome")
    assert bench.scores()["tool"]["cases"] == 1


def test_a_broken_environment_stays_pending_and_is_retried(bench, tmp_path):
    tools = tmp_path / "tools"
    write(tools / "bin/run-tests", '#!/bin/sh\nexec python -m unittest -v "$@"\n').chmod(0o755)
    shop_case(bench, checked={"target": checks()["target"] | {"command": "run-tests test_shop.Target"}})
    send(bench, "tool", c1=FIX)
    for _ in range(2):
        result = verify(bench)
        assert result.code == 1
        assert "its results stay pending" in result.err
        assert "run-tests: not found" in result.out
        assert reproductions(bench) == [("buggy", None, None), ("fixed", None, None)]
    entry = bench.scores()["tool"]
    assert (entry["cases"], entry["settled"]) == (1, False)

    verify(bench, "--expose", tools).ok()
    assert bench.scores()["tool"]["resolved"] == 1

    # The case has reproduced before, but this machine cannot run it.
    send(bench, "later", c1=diff(BUGGY, FIXED + "# later\n"))
    assert verify(bench).code == 1
    assert [one["answer"] for one in stored(bench, "outcome")[-3:]] == [True, None, True]
    assert verify(bench, "--again").code == 1
    assert bench.scores()["tool"]["resolved"] == 1
    verify(bench, "--expose", tools).ok()
    assert bench.scores()["later"]["resolved"] == 1


def test_again_confirms_a_steady_case_once_and_repeats_one_that_misbehaved(bench, tmp_path):
    setting = tmp_path / "tools/setting"
    setting.parent.mkdir()
    needs = f"__import__('os').path.exists({str(setting)!r}) and pages(10, 5), 2"
    shop_case(bench, checked={"files": {"test_shop.py": TESTS.replace("pages(10, 5), 2", needs)}})
    options = ("verify", "--repeats", 2, "--expose", setting.parent, "--again")
    assert "0 of 1 case reproduced" in bench.run(*options).out
    write(setting, "")
    for runs in ("2 new runs", "1 new run."):
        said = bench.run(*options).ok().out
        assert "1 of 1 case reproduced" in said and runs in said


def test_only_what_changed_is_run_again(bench):
    for name in ("c1", "c2"):
        shop_case(bench, name)
    send(bench, "tool", c1=FIX, c2=FIX)
    assert "4 new runs" in verify(bench).ok().out
    send(bench, "same-patch", c1=FIX)
    assert "0 new runs" in verify(bench).ok().out
    before = stored(bench, "outcome")
    shop_case(bench, "c2", checked={"files": {"test_shop.py": TESTS + "# corrected\n"}})
    assert "2 new runs" in verify(bench).ok().out
    assert stored(bench, "outcome") == before
    assert len(stored(bench, "outcome", "c2")) == 6


def test_the_fix_of_a_bug_that_only_find_tracks_score_makes_no_verdict_stale(bench):
    shop_case(bench)
    send(bench, "tool", c1=FIX)
    verify(bench).ok()
    truth = yaml.safe_load(bench.truth_file("c1").read_text())
    promoted = {"id": "b2", "description": "An empty list has no first item.", "find_only": True}
    truth["bugs"].append(promoted | {"fix": diff(BUGGY, BUGGY.replace("items[0]", "(items or [None])[0]"))})
    write(bench.truth_file("c1"), truth)
    assert bench.scores()["tool"]["resolved"] == 1


def test_shards_share_out_every_case_once(bench):
    names = ["c1", "c2", "c3", "c4"]
    for name in names:
        shop_case(bench, name, held=name == "c4")
    counts = []
    for shard in ("1/3", "2/3", "3/3"):
        verify(bench, "--shard", shard, "--again").ok()
        counts.append(sum(bool(stored(bench, "reproduction", name)) for name in names))
    assert counts == [2, 3, 4]
    assert verify(bench, "--shard", "0/3").code == 2


def test_a_log_says_nothing_of_held_cases(bench, monkeypatch):
    shop_case(bench, "h-good", held=True)
    shop_case(bench, "h-bad", held=True, fix=diff(BUGGY, BUGGY + "# no help\n"))
    bench.case("h-clean", [], held=True)
    send(bench, "tool", **{"h-good": FIX, "h-bad": FIX, "h-clean": FIX})
    result = verify(bench).ok()
    assert "0 of 0 cases reproduced. Patches: none.\n0 new runs." in result.out
    assert not any(word in result.text for word in ("h-good", "h-bad", "h-clean", "test_", "Assertion"))
    assert not (bench.root / "benchmark/verdicts").exists()
    assert [one["answer"] for one in stored(bench, "outcome", "h-good")] == [True] * 3
    assert len({verify(bench, "--case", name).ok().text for name in ("h-good", "h-bad", "h-clean")}) == 1
    monkeypatch.setenv("NEEDLEBOARD_SHOW_HELD", "1")
    assert "h-good" in verify(bench).out


def test_stored_passes_do_not_count_on_a_case_that_has_not_reproduced(bench):
    shop_case(bench, fix=None)
    send(bench, "tool", c1=FIX)
    tested = {"judge": "verify", "kind": "test", "basis": basis_key(load_project(bench.root), "c1")}
    bench.verdict("c1", question="reproduction", version="buggy", target=False, preservation=True, **tested)
    for check in ("applies", "target", "preservation"):
        bench.verdict("c1", question="outcome", work=key_of(FIX), check=check, answer=True, **tested)
    entry = bench.scores()["tool"]
    assert (entry["fixed"], entry["settled"]) == (0, False)
    verify(bench).ok()
    assert bench.scores()["tool"]["cases"] == 0


@pytest.mark.parametrize(
    ("passes", "counts"),
    [([True], True), ([False, False], False), ([False, True, True], True), ([False, True, False], False)],
)
def test_after_a_failure_two_runs_of_three_decide_and_one_more_confirms_it(passes, counts):
    # Then the same answer once, and then the other answer: a new failure is run twice.
    results = iter([*passes, *([True, False, False] if counts else [False, True])])

    def check(patches):
        kept = next(results) if patches == [b"patch"] else True
        return Checked(True, CheckResult(True, ""), CheckResult(kept, ""))

    truth = Truth.model_validate({"bugs": [BUG | {"fix": FIX}], "checks": checks()})
    verifier, stored = CaseVerifier(truth, key_of("basis"), check, proven=True), []
    for expected in (counts, counts, not counts):
        stored = verifier.verify(key_of("patch"), b"patch", stored)
        assert [one.answer for one in stored] == [True, True, expected]
    assert list(results) == []


def test_a_case_with_no_checks_is_reported(bench):
    bench.case("c1")
    send(bench, "tool", c1=FIX)
    result = verify(bench).ok()
    assert "the case has no checks" in result.err
    assert "1 pending" in result.out
