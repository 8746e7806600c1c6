"""Every writing command, killed at each step, on a full disk, and run twice at once."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest

from needleboard.store.loading import validate
from support.bench import BUG, FAR, HIT, Bench, key, needleboard_process, write

# Dies without any clean-up just before its nth change to the file system.
KILLER = """
import os, signal, sys
from needleboard.cli import main
left = int(sys.argv[1])
def watch(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and os.path.lexists(arguments[0]) and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
main(sys.argv[2:])
"""
ONE_VERDICT = ["--question", "match", "--case", "c1", "--submission", "a", "--bug", "b1", "--answer", "yes"]
COMMANDS = {
    "record": ["record", *ONE_VERDICT, "--finding", "1", "--judge", "bob"],
    "bundle": ["bundle", "../output.json", "--tool", "New", "--track", "scan", "--missing", "error"],
    "run": ["run", "--track", "repair", "--tool", "Idle", "--jobs", "1", "--", "true"],
    "accept": ["accept", "--all"],
    "seal": ["seal"],
    "rescore": ["rescore", "--accept", "First release"],
    "retire": ["retire", "h1"],
}


def prepared(folder):
    bench = Bench(folder)
    write(bench.root / "benchmark/sources/shop/paging.py", "code\n")
    bench.case("c1", source="sources/shop")
    bench.case("h1", held=True, source="sources/shop")
    bench.case("draft", draft=True, source="sources/shop")
    bench.bundle("a", {"c1": [HIT, FAR], "h1": [HIT]})
    bench.verdict("c1", question="triage", finding=key(FAR), answer="new-bug")
    bench.match("h1", HIT, ["b1"])
    write(folder / "output.json", json.dumps({"c1": [HIT]}))
    return bench


def stored(folder):
    """Every line of every verdict, truth and bundle, wherever it now is."""
    files = [
        path for pattern in ("verdicts/*.jsonl", "truth/*.yaml", "a/*") for path in folder.rglob(pattern)
    ]
    return {(path.name, line) for path in files for line in path.read_text().splitlines()}


def assert_whole(bench, before):
    assert stored(bench.root.parent) >= before
    for revision in bench.root.glob("benchmark/revisions/*.json"):
        assert json.loads(revision.read_text())["boards"]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_killed_command_loses_nothing_and_can_be_repeated(tmp_path, name):
    for step in count():
        bench = prepared(tmp_path / str(step))
        before = stored(bench.root.parent)
        command = [sys.executable, "-B", "-c", KILLER, str(step), *COMMANDS[name]]
        code = subprocess.run(command, cwd=bench.root, capture_output=True, check=False).returncode
        assert_whole(bench, before)
        if code == 0:
            break
        assert code == -signal.SIGKILL
        again = needleboard_process(*COMMANDS[name], cwd=bench.root)
        assert again.code == 0 or "is not a held case" in again.err, again.text
        assert_whole(bench, before)
        _, problems = validate(bench.root, held=bench.held)
        assert [str(problem) for problem in problems if problem.severity == "error"] == []
    assert step > 0


def test_a_killed_hold_never_leaves_a_case_both_open_and_held(tmp_path):
    for step in count():
        bench = prepared(tmp_path / str(step))
        bench.case("new", [BUG | {"description": "XYZZY"}], source="sources/shop")
        command = [sys.executable, "-B", "-c", KILLER, str(step), "hold", "new"]
        code = subprocess.run(command, cwd=bench.root, capture_output=True, check=False).returncode
        assert any("XYZZY" in line for _, line in stored(bench.root.parent))
        is_held = len(validate(bench.root)[0].held_cases()) == 2
        if is_held and (bench.root / "benchmark/truth/new.yaml").exists():
            assert bench.run("validate").code == 1
        if code == 0:
            break
    assert is_held


@pytest.mark.parametrize("name", COMMANDS)
def test_a_full_disk_is_an_error_that_loses_nothing(tmp_path, name):
    bench = prepared(tmp_path)
    before = stored(tmp_path)
    result = needleboard_process(
        *COMMANDS[name],
        cwd=bench.root,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40)),
    )
    assert (result.code, "Traceback" in result.err) == (1, False), result.text
    assert stored(tmp_path) == before
    assert bench.run("validate", "--held", bench.held).code == 0
    assert list(tmp_path.rglob("*.partial")) == []


def at_once(bench, commands):
    started = [
        subprocess.Popen(
            [sys.executable, "-m", "needleboard", *command], cwd=bench.root, stdout=subprocess.DEVNULL
        )
        for command in commands
    ]
    return sorted(process.wait() for process in started)


def test_commands_run_at_once_take_turns(tmp_path):
    bench = prepared(tmp_path)
    judges = [f"judge-{number}" for number in range(6)]
    assert (
        at_once(bench, [["record", *ONE_VERDICT, "--finding", "1", "--judge", name] for name in judges])
        == [0] * 6
    )
    lines = (bench.root / "benchmark/verdicts/c1.jsonl").read_text().splitlines()
    assert sorted(json.loads(line)["judge"] for line in lines) == ["ada", *judges]
    assert at_once(bench, [COMMANDS["rescore"]] * 2) == [0, 0]
    assert [path.name for path in (bench.root / "benchmark/revisions").iterdir()] == ["0001.json"]
    assert at_once(bench, [COMMANDS["bundle"]] * 2) == [0, 1]
    shutil.rmtree(bench.held)
    assert bench.run("validate").code == 0
