"""`mine --run-tests`: going on after an interrupt, sharing images, and builds that fail."""

import pytest

from needleboard.mining.checks import measuring
from needleboard.mining.proposals import proposing
from needleboard.mining.proposals.project_files import NO_RELEASE, Setup
from support.containers import use_podman
from support.history import fix, module
from support.judging import ModelServer, completion
from support.programs import require

COMMAND = "for test in {files}; do sh $test; done"
FAILING = "RUN echo THE-CAUSE >&2; for line in 1 2 3 4 5 6 7 8; do echo notice >&2; done; exit 1"


def fix_with_a_test(history, name, needs="true", files=()):
    """`needs` is a shell condition on the environment."""
    history.commit(f"Add {name}", {f"shop/{name}.py": module(name), **dict(files)})
    test = f"{needs} && grep -q -- '-(-' shop/{name}.py && echo 'ok {name}' || echo 'not ok {name}'\n"
    fix(history, name, {f"tests/test_{name}.py": f"echo 'ok old {name}'\n{test}"})


@pytest.fixture
def propose(monkeypatch):
    """Python projects get a small image with their file `needs`, and the steps that are given."""
    base = use_podman(monkeypatch)
    monkeypatch.setattr("os.cpu_count", lambda: 1)

    def with_steps(*steps):
        dockerfile = [f"FROM {base}", "COPY needs /", *steps, NO_RELEASE, "ENV LAST=1"]
        monkeypatch.setitem(
            proposing.ECOSYSTEMS,
            "python",
            lambda files: Setup(dockerfile, {"needs": files.text("needs")}, COMMAND),
        )

    return with_steps


def test_an_interrupted_run_keeps_its_finished_cases(history, monkeypatch):
    require("bwrap")
    for name in ("tax", "cost", "stock"):
        fix_with_a_test(history, name)
    runs, run_tests = [], measuring.run_tests

    def counting(*arguments):
        runs.append(arguments)
        if len(runs) == 5:
            raise KeyboardInterrupt
        return run_tests(*arguments)

    monkeypatch.setattr("os.cpu_count", lambda: 1)
    monkeypatch.setattr(measuring, "run_tests", counting)
    stopped = history.mine("--test-command", COMMAND)
    assert stopped.code and "Ran the tests of 2 of 3 cases" in stopped.err
    history.mine("--test-command", COMMAND).ok()
    assert len(runs) == 5 + 2 and len(history.cases("repair")) == 3
    assert not [*history.held.glob(".needleboard/tested-*")]


def test_commits_share_an_image_until_a_test_fails_in_it(history, propose):
    propose()
    fix_with_a_test(history, "tax", "grep -q 1 /needs", {"needs": "1"})
    fix_with_a_test(history, "cost", files={"needs": "2", "tests/test_tax.py": None})
    fix_with_a_test(history, "stock", files={"needs": "3"})
    history.mine("--run-tests").ok()
    folder = history.root / "benchmark/environments"
    needs = {
        case["checks"]["target"]["tests"][0]: (folder / case["environment"] / "needs").read_text()
        for case in history.cases("repair")
    }
    assert needs == {"stock": "3", "cost": "3", "tax": "1"} and len([*folder.iterdir()]) == 2


def test_a_failed_build_shows_its_cause_once_and_keeps_its_log(history, propose):
    propose("RUN echo EARLIER-STEP", FAILING)
    for name in ("tax", "cost"):
        fix_with_a_test(history, name)
    out = history.mine("--run-tests").ok().out
    [log] = history.root.glob(".needleboard/builds/*.log")
    assert out.count("| THE-CAUSE") == 1 and "EARLIER-STEP" not in out and str(log) in out
    assert "EARLIER-STEP" in log.read_text()


@pytest.mark.parametrize("is_mendable", [True, False])
def test_a_model_mends_a_dockerfile_a_few_times_at_most(history, propose, is_mendable):
    propose(FAILING)
    fix_with_a_test(history, "tax")

    def behave(call):
        if "dockerfile" not in call.data:
            return completion({"description": "Bad", "is_bug": "yes", "category": "logic", "severity": "low"})
        assert "THE-CAUSE" in call.data["log"]
        changed = "exit 0" if is_mendable else f"exit 1{call.number}"
        return completion({"dockerfile": call.data["dockerfile"].replace("exit 1", changed)})

    with ModelServer() as model:
        model.behave = behave
        out = history.mine("--run-tests", "--model", "m", "--endpoint", model.url).ok().out
    assert sum("dockerfile" in call.data for call in model.calls) == (1 if is_mendable else 3)
    assert len(history.cases("repair")) == is_mendable and f"- {FAILING}" in out
    assert ("It builds now" if is_mendable else "It still does not build") in out
    [dockerfile] = history.root.glob("benchmark/environments/*/Dockerfile")
    assert FAILING + "\n" not in dockerfile.read_text() and dockerfile.read_text().endswith("ENV LAST=1\n")
