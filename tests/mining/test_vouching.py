"""A model, tests or a person decides whether a candidate fixed a bug, and decides once."""

import sys

import pytest
import yaml

from support.bench import write
from support.history import fix, module, plant
from support.judging import ModelServer, completion
from support.programs import require

NAMES = ["alpha", "beta", "gamma"]
LABEL = {
    "description": "It rounds down.",
    "is_bug": "yes",
    "category": "boundary",
    "severity": "high",
    "report": "With three items, two a page, I get one page.",
}
TEST = "from shop.{module} import *\ndef test_old(): pass\ndef test_new(): assert {name}_pages(3, 2) == 2\n"
PYTEST = ("--test-command", f"{sys.executable} -m pytest --disable-plugin-autoload -rA {{files}}")


@pytest.fixture
def server():
    """A model that finds no bug in beta."""
    with ModelServer() as server:
        server.behave = lambda call: completion(LABEL | {"is_bug": "beta" not in call.data["message"]})
        server.options = ("--model", "m1", "--endpoint", server.url, "--retries", 0)
        yield server


def apart(history, names):
    for name in names:
        history.commit(f"Add {name}", {f"shop/{name}.py": module(name)})
        fix(history, name)


def with_tests(history, names, untested=()):
    """Fixes that each bring a test in a file of their own."""
    plant(history, [], [*names, *untested])
    for name in names:
        fix(history, name, {f"tests/test_{name}.py": TEST.format(module=name, name=name)})
    for name in untested:
        fix(history, name)
    require("bwrap")


def described(history, track):
    """The descriptions of the bugs that count, in accepted cases."""
    bugs = (bug for case in history.cases(track) if not case.get("draft") for bug in case["bugs"])
    return sorted(bug["description"] for bug in bugs if bug.get("counts", True))


def case_of(history, track, name):
    [case] = (
        case for case in history.cases(track) if any(name in bug.get("fix", "") for bug in case["bugs"])
    )
    return case


def test_a_model_vouches_and_describes_and_the_limit_counts_what_it_keeps(history, server):
    apart(history, NAMES)
    out = history.mine("--limit", 2, "--explain", "--accept", *server.options).ok().out
    assert "1  a model found no bug" in out and "Accepted 4 cases; 0 drafts left" in out
    bug = case_of(history, "scan", "alpha")["bugs"][0]
    assert (bug["description"], bug["category"], bug["issue"]) == (
        "It rounds down.",
        "boundary",
        LABEL["report"],
    )
    assert bug["origin"].endswith("Model-labelled by m1: description, category, severity, issue.")
    history.mine(*server.options).ok()
    assert len(server.calls) == 3


def test_a_snapshot_asks_only_about_its_own_bugs_and_keeps_the_answers_with_the_truth(history, server):
    plant(history, NAMES)
    plant(history, ["late"])
    history.mine("--hold", "--accept", *server.options).ok()
    assert sorted(call.data["message"].split()[-1] for call in server.calls) == NAMES
    assert sorted(case["scope"][0] for case in history.held_cases()) == ["shop/alpha.py", "shop/gamma.py"]
    assert not any(case["draft"] for case in history.held_cases())
    public = (path.read_bytes() for path in history.root.rglob("*") if path.is_file())
    assert b"rounds down" not in b"".join(public)


def test_after_failed_calls_nothing_is_drafted_and_a_repeat_asks_only_those(history, server):
    plant(history, NAMES)
    working = server.behave
    server.behave = lambda call: (
        working(call) if "alpha" in call.data["message"] else completion("{", "length")
    )
    assert "too many calls to m1 failed" in history.mine("--hold", *server.options).err
    assert not history.held_cases()
    server.behave, earlier = working, len(server.calls)
    history.mine("--hold", *server.options).ok()
    assert len(server.calls) - earlier == 2 and len(history.held_cases()) == 2


def test_all_leaves_what_nothing_vouches_for(history):
    with_tests(history, ["alpha"], ["beta", "gamma"])
    history.mine("--commit", "HEAD").ok()
    assert "No model and no test vouches for" in history.mine(*PYTEST).ok().out
    assert history.run("accept").ok().out.count("unvouched, so --all leaves it") == 1
    history.run("accept", "--all").ok()
    assert described(history, "scan") == [f"Fix the last page of {name}" for name in ("alpha", "gamma")]


def test_tests_do_not_vouch_for_a_declared_feature(history):
    with_tests(history, ["alpha"])
    history.git("commit", "--quiet", "--amend", "--message", "feat(alpha): show a last page")
    history.mine(*PYTEST).ok()
    assert "unvouched, so --all leaves it" in history.run("accept").ok().out


def test_a_model_outranks_the_tests(history, server):
    with_tests(history, ["alpha", "beta"])
    history.mine(*PYTEST).ok()
    history.run("accept", "--all", *server.options).ok()
    assert described(history, "scan") == ["It rounds down."]


def test_held_controls_wait_with_the_drafts_that_are_left(history):
    plant(history, NAMES, ["quiet"])
    history.mine("--hold", "--controls", 1).ok()
    assert "Accepted 0 cases; 4 drafts left" in history.run("accept", "--all").ok().out


def test_a_rejection_and_a_rewording_reach_the_twin(history):
    apart(history, NAMES)
    history.mine().ok()
    path = history.root / f"benchmark/truth/{case_of(history, 'scan', 'alpha')['id']}.yaml"
    path.write_text(path.read_text().replace("description: Fix the last", "description: It drops the last"))
    assert (
        "Rejected 2 drafts" in history.run("accept", "--reject", case_of(history, "scan", "beta")["id"]).out
    )
    # A wrong origin costs only the review.
    out = history.run("accept", "--reject", case_of(history, "review", "gamma")["id"]).ok().out
    assert "Rejected 1 draft" in out and f"still count in {case_of(history, 'scan', 'gamma')['id']}" in out
    history.run("accept", "--all", "--unvouched").ok()
    assert described(history, "review") == ["It drops the last page of alpha"]
    assert described(history, "scan") == ["Fix the last page of gamma", "It drops the last page of alpha"]


def test_a_rejected_bug_leaves_a_review_that_has_another(history):
    plant(history, ["alpha", "beta"])
    history.mine().ok()
    history.run("accept", "--reject", case_of(history, "scan", "beta")["id"]).ok()
    history.run("accept", "--all", "--unvouched").ok()
    assert described(history, "review") == ["Fix the last page of alpha"]


def test_a_repair_task_describes_its_bug_or_sends_the_tool_to_no_other(history, server):
    both = module("alpha") + "\n\n" + module("gamma")
    history.commit("Add modules", {"shop/core.py": both})
    test = TEST.format(module="core", name="alpha")
    fixed = module("alpha", fixed=True) + "\n\n"
    history.commit("Fix alpha", {"shop/core.py": fixed + module("gamma"), "tests/test_core.py": test})
    history.commit("Fix gamma", {"shop/core.py": fixed + module("gamma", fixed=True)})
    require("bwrap")
    history.mine("--accept", *PYTEST, *server.options).ok()

    def prompt(*options):
        told = history.path.parent / "told"
        tool = ("--tool", "T", "--on-host", "--no-truth-access", "--", "sh", "-c")
        history.run("run", "--track", "repair", *options, *tool, f'cp "$NEEDLEBOARD_PROMPT_FILE" {told}').ok()
        return told.read_text()

    assert LABEL["report"] in prompt()
    unaided = prompt("--condition", "bug_described=no")
    # Gamma's bug is on line 21.
    assert "Look at:\n- shop/core.py, lines 1 to 20\n" in unaided and LABEL["report"] not in unaided


def test_a_few_held_cases_without_tests_wait_rather_than_set_two_tracks_apart(history):
    with_tests(history, [f"part{letter}" for letter in "abcde"], ["alpha"])
    history.mine("--hold", *PYTEST).ok()
    everything = [case["id"] for case in history.held_cases()]
    assert "differ by fewer than 5" in history.run("accept", *everything).err
    assert "Accepted 5 cases; 1 draft left" in history.run("accept", "--all", "--unvouched").ok().out
    history.run("validate", "--held", history.held).ok()


@pytest.mark.usefixtures("at_a_terminal")
@pytest.mark.parametrize(
    ("file", "said"), [("shop/quiet.pyi", "kind of file"), ("shop/cart.py", "fewer lines")]
)
def test_validate_notices_a_control_that_is_unlike_the_rest(history, file, said):
    history.commit("Add a stub", {"shop/quiet.pyi": module("quiet")})
    plant(history, NAMES, ["quiet"])
    history.mine("--hold", "--controls", 1).ok()
    [control] = (case["id"] for case in history.held_cases() if not case["bugs"])
    path = history.root / f"benchmark/cases/{control}.yaml"
    write(path, yaml.safe_load(path.read_bytes()) | {"scope": [file]})
    history.run("accept", "--all", "--unvouched").ok()
    assert said in history.run("validate", "--held", history.held).ok().out


def test_holding_a_case_drops_the_lines_that_point_at_its_bug(history):
    with_tests(history, ["alpha"])
    history.mine("--accept", *PYTEST).ok()
    [case] = history.cases("repair")
    assert case["lines"] == [{"file": "shop/alpha.py", "line": 1, "end_line": 10, "track": "repair"}]
    history.run("hold", case["id"], *(review["id"] for review in history.cases("review"))).ok()
    assert not any(held.get("lines") for held in history.held_cases())
