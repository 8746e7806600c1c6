"""What the command line says about an entry, and where vendors' commands work."""

import subprocess
import sys

import yaml

from support.bench import HIT, write
from support.shop import shop_case
from support.tools import run_tool

# Python as Windows has it, as far as Linux can play that.
WITHOUT_POSIX = """
import os, signal, subprocess, sys
import asyncio, ctypes, filelock, shutil, tempfile, uuid
for name in ("fcntl", "termios", "tty", "pty", "pwd", "grp", "resource"):
    sys.modules[name] = None
for module, names in (
    (os, "fork killpg setsid setpgid getuid geteuid getgid sched_getaffinity mkfifo O_DIRECTORY"),
    (signal, "SIGKILL SIGHUP SIGPIPE SIGALRM alarm"),
):
    for name in names.split():
        delattr(module, name)
subprocess.Popen.__init__ = None
os.environ["PATH"] = ""
from needleboard.cli import main
main()
"""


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


def test_bundle_and_validate_need_nothing_of_posix(bench, tmp_path):
    bench.case("c1")
    bench.case("h-1", held=True)
    bench.make_key()
    write(tmp_path / "out/c1.md", "a.py:1: Bad")
    write(tmp_path / "out/h-1.json", [HIT])
    for command in (["bundle", tmp_path / "out", "--tool=T", "--track=scan"], ["validate"]):
        arguments = [sys.executable, "-c", WITHOUT_POSIX, *command, "--root", bench.root]
        done = subprocess.run(arguments, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
    assert (bench.root / "submissions/t-scan/held.age").exists()
