"""Deciding on drafts at the keyboard, and with models."""

import os

import pytest
import yaml

from support.bench import write
from support.history import fix, module, plant
from support.judging import Keyboard, ModelServer, completion

LABEL = {"description": "It rounds down.", "is_bug": "yes", "category": "boundary", "severity": "high"}


@pytest.fixture
def mined(history):
    for name in ("alpha", "beta"):
        history.commit(f"Add {name}", {f"shop/{name}.py": module(name)})
        fix(history, name)
    history.mine().ok()
    return history


@pytest.fixture
def server():
    with ModelServer() as server:
        server.behave = lambda call: completion(LABEL)
        yield server


def label(history, server, *arguments, models=("m1",)):
    named = [part for model in models for part in ("--model", model)]
    return history.run("accept", "--endpoint", server.url, "--retries", 0, *named, *arguments)


def state(history, track="scan"):
    """By module: whether its case is a draft, and its bug."""
    cases = (case for case in history.cases(track) if case["bugs"])
    return {
        case["bugs"][0]["locations"][0]["file"][5:-3]: (case.get("draft"), case["bugs"][0]) for case in cases
    }


def test_one_decision_covers_a_bug_on_every_track(mined):
    with Keyboard(mined, "accept", lines=50) as keyboard:
        kept, other = ("alpha", "beta") if "of alpha" in keyboard.screen else ("beta", "alpha")
        for fact in (f"last page of {kept}", f"-    {kept}_count", "Blame points", "B    9", "2 left"):
            assert fact in keyboard.screen
        assert "category: boundary, severity: high" in keyboard.press("c", "b", "v", "b")
        os.write(keyboard.master, b"e")
        keyboard._read_until(lambda: f"Description: Fix the last page of {kept}" in keyboard.screen)
        keyboard.press("\x15A partial page is dropped\n")
        assert "Taken back." in keyboard.press("r", "u")
        assert "Nothing is left" in keyboard.press("a", "r")
        assert "Rejected 2 drafts.\nAccepted 2 cases; 0 drafts left." in keyboard.press("q")
    for track in ("scan", "review"):
        [(name, (is_draft, bug))] = state(mined, track).items()
        assert (name, is_draft, bug["category"], bug["severity"]) == (kept, False, "boundary", "high")
        assert bug["description"] == "A partial page is dropped"
    assert f"of {other}" not in mined.mine().ok().out


def test_decisions_outlive_a_kill_and_a_wrong_origin_costs_only_the_review(mined):
    with Keyboard(mined, "accept") as keyboard:
        keyboard.press("o")
    with Keyboard(mined, "accept") as keyboard:
        assert "1 left" in keyboard.screen
        assert "Rejected 1 draft.\nAccepted 1 case; 2 drafts left." in keyboard.press("s", "q")
    assert sorted(is_draft for is_draft, _ in state(mined).values()) == [False, True]
    assert [is_draft for is_draft, _ in state(mined, "review").values()] == [True]


def test_a_held_case_loses_only_the_rejected_bug(history):
    plant(history, ["alpha"])
    history.commit("Fix a crash", {"shop/alpha.py": module("alpha", fixed=True).replace("[0]", "[:1]")})
    history.mine("--hold", "--controls", 0).ok()
    with Keyboard(history, "accept") as keyboard:
        assert "wait until" in keyboard.press("a", "q")
    assert not any(b"accept" in path.read_bytes() for path in history.root.glob(".needleboard/*.json"))
    with Keyboard(history, "accept") as keyboard:
        assert "The held cases are sealed" in keyboard.press("r", "q")
    [case] = history.held_cases()
    assert len(case["bugs"]) == 1 and not case["draft"]
    history.run("validate").ok()


def test_a_model_drafts_what_no_person_has_written(mined, server):
    [path] = (path for path in mined.root.glob("benchmark/truth/*scan*") if "of beta" in path.read_text())
    path.write_text(path.read_text().replace("description: Fix the last", "description: Ada lost a"))
    assert "Saved 2 labels." in label(mined, server).ok().out
    assert sorted(call.data["message"][-4:] for call in server.calls) == ["beta", "lpha"]
    assert all("-(-" in call.data["diff"] for call in server.calls)
    (_, alpha), (_, beta) = (state(mined)[name] for name in ("alpha", "beta"))
    assert (alpha["description"], alpha["category"], alpha["severity"]) == (
        "It rounds down.",
        "boundary",
        "high",
    )
    assert alpha["origin"].endswith("Model-labelled by m1: description, category, severity.")
    assert beta["description"] == "Ada lost a page of beta"
    assert beta["origin"].endswith("Model-labelled by m1: category, severity.")
    assert "Accepted 4 cases" in label(mined, server, "--all").ok().out and len(server.calls) == 2


@pytest.mark.parametrize("disputed", ["alpha", "beta"])
def test_disagreements_come_first(mined, server, disputed):
    doubt = {"is_bug": "no", "description": "A new \x1b[2Jfeature."}
    server.behave = lambda call: completion(
        LABEL | doubt if call.model == "m2" and disputed in call.data["message"] else LABEL
    )
    assert "disagree on 1 bug" in label(mined, server, models=("m1", "m2")).ok().out
    with Keyboard(mined, "accept") as keyboard:
        assert "disagree on whether it is a bug" in keyboard.screen and f"of {disputed}" in keyboard.screen
        assert "\\x1b[2Jfeature" in keyboard.screen
        keyboard.press("2", "q")
    assert state(mined)[disputed][1]["description"] == doubt["description"]


def test_what_the_models_call_no_bug_is_not_accepted_unseen(mined, server):
    server.behave = lambda call: completion(LABEL | {"is_bug": "beta" in call.data["message"]})
    assert "Accepted 2 cases; 2 drafts left." in label(mined, server, "--all").ok().out
    is_draft, bug = state(mined)["alpha"]
    assert is_draft and bug["description"] == "Fix the last page of alpha" and "category" not in bug


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (completion(LABEL | {"category": "invented"}), "not the JSON that was asked for"),
        (completion(LABEL | {"description": " "}), "not the JSON that was asked for"),
        (completion("{", "length"), "cut off"),
        ((401, {}, {}), "--key-env"),
    ],
)
def test_a_failed_call_changes_nothing(mined, server, reply, said):
    server.behave, before = lambda call: reply, mined.files()
    result = label(mined, server, "--all")
    assert result.code == 1 and said in result.text and mined.files() == before


def test_a_log_does_not_tell_of_held_bugs(history, server):
    plant(history, ["alpha", "beta"], ["gamma"])
    history.mine("--hold").ok()
    out = label(history, server).ok().text
    assert "Saved the labels received." in out and "rounds down" not in out
    assert b"rounds down" not in b"".join(history.files().values())
    assert [bug["category"] for case in history.held_cases() for bug in case["bugs"]] == ["boundary"] * 2


def test_the_parts_of_a_split_bug_are_decided_apart(history):
    history.commit("Add alpha", {"shop/alpha.py": module("alpha")})
    fix(history, "alpha")
    history.mine().ok()
    history.run("accept", history.cases("review")[0]["id"]).ok()
    [path] = history.root.glob("benchmark/truth/*scan*")
    truth = yaml.safe_load(path.read_text())
    truth["bugs"].append(truth["bugs"][0] | {"id": "b2", "description": "The other half"})
    write(path, truth)
    with Keyboard(history, "accept", lines=50) as keyboard:
        assert "2 left" in keyboard.screen and "The other half" not in keyboard.screen
        assert "The other half" in keyboard.press("r")
        keyboard.press("q")
    with Keyboard(history, "accept") as keyboard:
        assert "1 left" in keyboard.screen
        keyboard.press("a", "q")
    is_draft, bug = state(history)["alpha"]
    assert (is_draft, bug["description"]) == (False, "The other half")
