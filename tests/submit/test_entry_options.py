"""What the command line says about an entry, and where vendors' commands work."""

import sys

import yaml

from support.shop import shop_case
from support.tools import run_tool


def submission(bench):
    return yaml.safe_load((bench.root / "submissions/finder/submission.yaml").read_text())


def test_names_lose_their_colours(bench):
    shop_case(bench)
    run_tool(bench, "pass", "--version", "\x1b[1;32mfinder\x1b[0m\n1.2\x07\r\n", "--model", "m\x9b1").ok()
    assert (submission(bench)["version"], submission(bench)["model"]) == ("finder 1.2", "m 1")


def test_an_entry_says_what_its_model_is(bench):
    shop_case(bench)
    run_tool(bench, "pass", "--effort", "high", "--knowledge-cutoff", "31 Jan 2025", "--open-weights").ok()
    stated = {"effort": "high", "knowledge_cutoff": "2025-01-31", "open_weights": True}
    assert {name: str(submission(bench)[name]) for name in stated} == {k: str(v) for k, v in stated.items()}
    assert "--knowledge-cutoff" in run_tool(bench, "pass", "--knowledge-cutoff", "lately").err


def test_access_is_asked_for_and_can_be_stated_afterwards(bench):
    shop_case(bench)
    shop_case(bench, "c2", edition=2)
    assert run_tool(bench, "pass").ok().err.count("it is not stated") == 2
    assert run_tool(bench, "pass", "--model-network", "--no-truth-access").ok().err == ""
    assert submission(bench).items() >= {"network": "model", "truth_access": False, "edition": 2}.items()
    assert run_tool(bench, "pass", "--model-network", "--no-network").code == 2


def test_run_says_at_once_that_it_needs_posix(bench, monkeypatch):
    run_tool(bench, "pass")
    monkeypatch.setattr(sys, "platform", "win32")
    refused = run_tool(bench, "pass")
    assert refused.code == 1 and "it does not work on Windows; use WSL" in refused.err
