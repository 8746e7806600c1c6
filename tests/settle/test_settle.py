"""`settle` on a laptop: what it does, what it says, and what one entry can cost the others."""

import pytest

from support.bench import BUG, FAR, HIT, write
from support.judging import ModelServer, completion, verdicts
from support.programs import require
from support.shop import FIX, send, shop_case, stored
from support.snapshots import contents

HELD = [f"h{number}" for number in range(5)]


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("NEEDLEBOARD_MODEL", "m1")
        monkeypatch.setenv("NEEDLEBOARD_ENDPOINT", server.url)
        server.behave = lambda call: call.answer(lambda text: "no" if "Unused" in text else "yes")
        yield server


@pytest.fixture
def board(bench):
    for name in HELD:
        bench.case(name, held=True, tracks=["scan"])
    bench.bundle("ant", dict.fromkeys(HELD, (HIT, FAR)))
    return bench


def settle(bench, *options):
    return bench.run("settle", "--retries", 0, *options)


def enter(bench, name, text, findings=1):
    said = [HIT | {"description": f"{text} {number}"} for number in range(findings)]
    bench.bundle(name, dict.fromkeys(HELD, said))


def settled(bench):
    return {name for name, entry in bench.scores().items() if entry["settled"]}


def test_it_verifies_judges_and_records_and_a_second_run_does_nothing(board, model):
    require("bwrap")
    shop_case(board, tracks=["repair"])
    send(board, "patcher", c1=FIX)
    *_, recorded, first, second = settle(board).ok().out.splitlines()
    assert recorded == "Recorded revision 1." and settled(board) == {"ant", "patcher"}
    assert first.startswith("`ant` on `scan`: recall 100.0% (") and first.endswith("rank 1 of 1.")
    assert second.startswith("`patcher` on `repair`: resolved 100.0%")
    before, calls = contents(board.root.parent), len(model.calls)
    assert settle(board).ok().out == "Nothing has changed since revision 1.\n"
    assert (contents(board.root.parent), len(model.calls)) == (before, calls)


def test_it_names_only_the_entries_that_moved(board, model):
    settle(board).ok()
    enter(board, "cat", "Unused")
    said = settle(board).out
    assert "`cat` on `scan`: recall 0.0%" in said and said.count("`ant`") == 1
    board.bundle("ant", dict.fromkeys(HELD, (HIT, FAR)), url="https://example.org/")
    assert "`ant`" not in settle(board).out


def test_no_figure_is_left_to_estimate(board, model):
    board.case(
        "h0", [BUG, {"id": "b2", "description": "Another.", "counts": False}], held=True, tracks=["scan"]
    )
    settle(board).ok()
    assert "≈" not in board.run("score").out


def test_with_no_model_it_says_how_a_person_goes_on(board):
    waiting = settle(board)
    assert waiting.code == 1 and "Recorded revision 1." in waiting.out
    assert (
        "`ant` waits for a judge. Answer with `needleboard review`, or set NEEDLEBOARD_MODEL" in waiting.out
    )


def test_before_the_first_entry_nothing_is_recorded(bench):
    bench.case("c1")
    assert settle(bench).ok().out == "No entry yet.\n" and not (bench.root / "benchmark/revisions").exists()


def test_a_correction_is_one_edit_and_one_command(board, model):
    settle(board).ok()
    model.behave = lambda call: call.answer("no")
    board.case("h0", [BUG | {"description": "Another fault."}], held=True, tracks=["scan"])
    unaccepted = settle(board)
    assert unaccepted.code == 1 and "--accept" in unaccepted.out and "%" not in unaccepted.out
    said = settle(board, "--accept", "One bug was wrong").ok().out
    assert "Recorded revision 2." in said and "recall 80.0%" in said
    board.run("build").ok()


def test_with_no_model_a_correction_waits_for_its_answers(board, model, monkeypatch):
    settle(board).ok()
    monkeypatch.delenv("NEEDLEBOARD_MODEL")
    board.case("h0", [BUG | {"description": "Another fault."}], held=True, tracks=["scan"])
    said = settle(board, "--accept", "One bug was wrong").out
    assert "not recorded yet" in said and "`ant` waits for a judge" in said


def test_an_entry_over_the_cap_costs_nothing_and_holds_up_nobody(board, model):
    enter(board, "flood", "Flooding " * 200, findings=40)
    for _ in range(2):
        said = settle(board, "--entry-cap", 50_000).out
        assert "`flood` waits for judging, which would pass the cap for one entry" in said
    assert settled(board) == {"ant"} and "Flooding" not in str([call.data for call in model.calls])


def test_the_cap_for_a_run_leaves_whole_entries_to_the_next(board, model, monkeypatch):
    enter(board, "bee", "Long " * 400)
    monkeypatch.setenv("NEEDLEBOARD_RUN_CAP", "10000")
    assert "`bee` waits for judging, which would pass the cap for one run" in settle(board).out
    assert settled(board) == {"ant"}
    settle(board).ok()
    assert settled(board) == {"ant", "bee"}


def test_tokens_that_were_not_planned_count_too(board, model):
    enter(board, "bee", "Puzzle")

    def behave(call):
        written = 30_000 if "Puzzle" in str(call.data) else 10
        return completion(call.reply("yes"), usage={"completion_tokens": written})

    model.behave = behave
    assert "`bee` waits for judging" in settle(board, "--entry-cap", 50_000, "--concurrency", 1).out
    assert settled(board) == {"ant"} and sum("Puzzle" in str(call.data) for call in model.calls) == 2


def test_a_tie_leaves_one_entry_to_a_person_and_is_not_asked_again(board, model, monkeypatch):
    monkeypatch.setenv("NEEDLEBOARD_MODEL", "m1,m2")
    enter(board, "bee", "Unclear")
    model.behave = lambda call: call.answer(
        "no" if "Unclear" in str(call.data) and call.model == "m2" else "yes"
    )
    said, calls = settle(board).out, len(model.calls)
    assert (
        "`bee` waits for a person" in said and "review --submission bee" in said and settled(board) == {"ant"}
    )
    assert "`bee` waits for a person" in settle(board).out and len(model.calls) == calls


@pytest.mark.parametrize("status", [401, 500])
def test_a_failing_endpoint_leaves_the_others_published_and_the_next_run_goes_on(board, model, status):
    settle(board).ok()
    enter(board, "bee", "New")
    working, model.behave = model.behave, lambda _call: (status, {}, {})
    failed = settle(board)
    assert "`bee` waits for answers that the model failed to give" in failed.out
    assert "Recorded revision 2." in failed.out and settled(board) == {"ant"}
    model.behave = working
    assert "`bee` on `scan`: recall 100.0%" in settle(board).ok().out


@pytest.mark.parametrize("reply", [completion("I would rather not."), (403, {}, b"Blocked")])
def test_an_entry_on_which_every_call_fails_stops_no_other(bench, model, reply):
    for name in (cases := [f"h{number}" for number in range(20)]):
        bench.case(name, held=True)
    bench.bundle("ant", dict.fromkeys(cases, (HIT,)))
    bench.bundle("bad", dict.fromkeys(cases, ({"description": "Trap"},)))
    model.behave = lambda call: reply if "Trap" in str(call.data) else call.answer("yes")
    assert "`bad` waits for answers" in settle(bench, "--concurrency", 1).out and settled(bench) == {"ant"}
    assert sum("Trap" in str(call.data) for call in model.calls) <= 8


def test_a_question_that_failed_is_asked_once_in_a_run(board, model):
    model.behave = lambda _call: completion("I would rather not.")
    settle(board)
    assert len(model.calls) == len(HELD)


def test_a_correction_waits_for_an_endpoint_that_is_down_but_not_for_a_tie(board, model, monkeypatch):
    settle(board).ok()
    board.case("h0", [BUG | {"description": "Another fault."}], held=True, tracks=["scan"])
    model.behave = lambda _call: (401, {}, {})
    assert "not recorded yet" in settle(board, "--accept", "One bug was wrong").out
    monkeypatch.setenv("NEEDLEBOARD_MODEL", "m1,m2")
    model.behave = lambda call: call.answer("yes" if call.model == "m1" else "no")
    assert "Recorded revision 2." in settle(board, "--accept", "One bug was wrong").out


def test_of_entries_that_together_pass_the_limit_the_admitted_are_judged_at_once(board, model):
    board.settings(entries_per_organization=1)
    board.bundle("bee", dict.fromkeys(HELD, ({"description": "One too many"},)), organization="ant")
    assert "`bee` is not scored" in settle(board).out and settled(board) == {"ant"}
    assert "One too many" not in str([call.data for call in model.calls])


def test_a_model_is_not_paid_for_answers_that_would_not_count(board, model):
    board.settings(scan={"judges": ["person"]})
    assert "`ant` waits for a person" in settle(board).out and not model.calls


def test_verdicts_are_handed_over_encrypted_and_only_those_of_checks(bench, tmp_path):
    shop_case(bench, held=True)
    bench.make_key()
    send(bench, "patcher", c1=FIX)
    bench.verdict("c1", question="outcome", check="fixed", submission="patcher", answer=False)
    bench.run("verify", "--repeats", 1, "--export", file := tmp_path / "verified/1").ok()
    made = verdicts(bench, "c1")[1:]
    assert file.read_bytes().startswith(b"age-encryption.org/v1\n-> X25519 ")
    assert b'"c1"' not in file.read_bytes() and b"test_full_last_page" not in file.read_bytes()
    (bench.held / "verdicts/c1.jsonl").unlink()
    for _ in range(2):
        settle(bench, "--verified", file.parent)
        assert verdicts(bench, "c1") == made and stored(bench, "outcome")
    write(file, file.read_bytes()[:-1])
    assert "it is not what `verify --export` writes" in settle(bench, "--verified", file.parent).err
