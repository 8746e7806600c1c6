"""Stopping, resuming and never losing work."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from support.bench import write
from support.shop import shop_case
from support.tools import rows, run_tool, tool_arguments


@pytest.fixture
def calls(bench, tmp_path, monkeypatch):
    """Three cases, and the file in which COUNT notes each call."""
    for name in ("c1", "c2", "c3"):
        shop_case(bench, name)
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / "calls").touch()
    return tmp_path / "calls"


COUNT = 'print(told["case"], file=open(os.environ["CALLS"], "a"), flush=True)\n'
# A child of the tool holds a lock for as long as it lives.
HANG = """
import fcntl
if told["case"] == "c2" and os.environ.get("HANG"):
    if os.fork() == 0:
        fcntl.flock(lock := open(os.environ["CALLS"] + ".lock", "w"), fcntl.LOCK_EX)
        Path(os.environ["CALLS"] + ".hanging").touch()
    time.sleep(100)
"""


def assert_no_process_is_left(calls):
    assert calls.with_suffix(".hanging").exists()
    FileLock(calls.with_suffix(".lock")).acquire(timeout=20)


def test_the_time_limit_kills_the_tool_s_children_too(bench, calls, monkeypatch):
    monkeypatch.setenv("HANG", "1")
    bench.settings(scan={"limits": {"seconds": 3}})
    assert "higher --timeout" not in run_tool(bench, HANG, "--timeout", 500).ok().out
    assert "[3/3]" not in run_tool(bench, HANG, "--timeout", 900).ok().err
    assert [row.get("status") for row in rows(bench)] == [None, "timeout", None]
    assert_no_process_is_left(calls)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes(bench, calls, stop):
    command = [sys.executable, "-m", "needleboard", "run", *tool_arguments(bench, COUNT + HANG, "--jobs=1")]
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, env=os.environ | {"HANG": "1"}, preexec_fn=default) as process:
        while not calls.with_suffix(".hanging").exists() and process.poll() is None:
            time.sleep(0.02)
        assert "another run is making it" in run_tool(bench, COUNT + HANG).err
        process.send_signal(stop)
    assert_no_process_is_left(calls)
    assert not (bench.root / "submissions").exists()
    assert "pass --restart" in run_tool(bench, COUNT + HANG + "# edited").err
    assert "(3 ok)" in run_tool(bench, COUNT + HANG, "--jobs=1").ok().out
    assert calls.read_text().split() == ["c1", "c2", "c2", "c3"]


def test_an_edit_to_a_script_that_the_command_names_is_noticed(bench, calls):
    script = write(bench.root.parent / "tool.sh", "echo '[]'")
    command = ("run", "--track", "scan", "--tool", "Finder", "--case", "c1", "--", "sh", script)
    bench.run(*command).ok()
    write(script, "echo '[]' # edited")
    assert "pass --restart" in bench.run(*command).err


def test_cases_run_side_by_side(bench, calls):
    wait = 'while len(open(os.environ["CALLS"]).readlines()) < 3: time.sleep(0.01)'
    assert "(3 ok)" in run_tool(bench, COUNT + wait, "--jobs", 3, "--timeout", 30).ok().out


def test_repeating_the_command_runs_only_what_is_new(bench, calls):
    assert "No bundle yet" in run_tool(bench, COUNT, "--case", "c2").ok().out
    for trials, total in ((1, 3), (1, 3), (2, 6), (1, 6)):
        run_tool(bench, COUNT, "--trials", trials).ok()
        assert len(calls.read_text().split()) == len(rows(bench)) == total
    shop_case(bench, "c3", prompt="A new prompt")
    run_tool(bench, COUNT).ok()
    assert calls.read_text().split()[6:] == ["c3", "c3"]
    shutil.rmtree(bench.root / "submissions/finder")
    run_tool(bench, COUNT).ok()
    assert len(calls.read_text().split()) == 11


def test_raising_the_timeout_reruns_only_what_timed_out(bench, calls, monkeypatch):
    monkeypatch.setenv("HANG", "1")
    script = COUNT + "report(cost_usd=1); sys.stdout.flush()" + HANG
    assert "higher --timeout" in run_tool(bench, script, "--timeout", 2).ok().out
    for same_or_lower in (2, 1):
        assert "(2 ok, 1 timeout)" in run_tool(bench, script, "--timeout", same_or_lower).ok().out
    assert "(2 ok, 1 timeout)" in run_tool(bench, script, "--timeout", 3).ok().out
    monkeypatch.delenv("HANG")
    assert "(3 ok)" in run_tool(bench, script).ok().out
    assert sorted(calls.read_text().split()) == ["c1", "c2", "c2", "c2", "c3"]
    assert [row["cost_usd"] for row in rows(bench)] == [1, 3, 1]


def test_the_attempts_after_a_timeout_are_made_again_with_it(bench, monkeypatch):
    shop_case(bench, public_test="false")
    script = """
if told["attempt"] == "2" and os.environ.get("HANG"): time.sleep(100)
report(f"{told['attempt']} {os.environ.get('HANG')}")
"""
    monkeypatch.setenv("HANG", "early")
    run_tool(bench, script, "--attempts", 3, "--timeout", 2, track="repair").ok()
    monkeypatch.delenv("HANG")
    run_tool(bench, script, "--attempts", 3, "--timeout", 60, track="repair").ok()
    assert [row["findings"][0]["description"] for row in rows(bench)] == ["1 early", "2 None", "3 None"]


def test_errors_can_be_retried_and_their_cost_is_kept(bench, calls, monkeypatch):
    script = COUNT + "report(cost_usd=1); sys.exit(3 * (told['case'] == os.environ['DOWN']))"
    monkeypatch.setenv("DOWN", "c2")
    assert "2 ok, 1 error" in run_tool(bench, script).ok().out
    monkeypatch.setenv("DOWN", "")
    assert "(3 ok)" in run_tool(bench, script, "--retry-errors").ok().out
    assert [row["cost_usd"] for row in rows(bench)] == [1, 2, 1]


@pytest.mark.parametrize("made_by", ["hand", "another command"])
def test_a_different_bundle_is_never_overwritten(bench, calls, made_by):
    if made_by == "hand":
        bench.bundle("finder", {"c1": []})
    else:
        run_tool(bench, "report('first')").ok()
    before = rows(bench)
    result = run_tool(bench, COUNT, "--restart")
    assert result.code == 1
    assert "a different bundle with this id already exists" in result.err
    assert (rows(bench), calls.read_text()) == (before, "")
