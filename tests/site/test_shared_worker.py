"""The worker that draws a build's charts."""

import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from needleboard.formats.problems import DataError
from needleboard.system.parallel import forking, in_parallel
from needleboard.system.shared_worker import shared_worker

pytestmark = pytest.mark.workers


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})


def test_one_worker_answers_each_caller_with_its_own_result():
    # Longer than a pipe's buffer, so that two messages could mix.
    texts = [str(number) * 300_000 for number in range(8)]
    with forking(), shared_worker(lambda text: (os.getpid(), text), first="") as call:
        pids, answers = zip(*in_parallel([partial(call, text) for text in texts]), strict=True)
    assert list(answers) == texts
    assert len(set(pids)) == 1 and os.getpid() not in pids


def test_without_forks_the_function_runs_here():
    with shared_worker(lambda _: os.getpid(), first=None) as call:
        assert call(None) == os.getpid()


def test_an_error_reaches_its_caller_alone():
    with forking(), shared_worker(int, first="wrong") as call:
        with pytest.raises(ValueError, match="worse"):
            call("worse")
        assert call("7") == 7


def test_a_worker_that_dies_is_reported():
    with forking(), shared_worker(lambda fatal: fatal and os._exit(1), first=False) as call:
        for _ in range(2):
            with pytest.raises(DataError, match="stopped one of its workers"):
                call(True)


def test_a_killed_command_leaves_no_worker():
    script = f"""
import os
from needleboard.system.parallel import forking
from needleboard.system.shared_worker import shared_worker
os.sched_getaffinity = lambda _: {{0, 1}}
with forking(), shared_worker(int, first="1") as call:
    os.kill(os.getpid(), call("{signal.SIGKILL.value}"))
"""
    # A worker that lived on would keep the output open.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (-signal.SIGKILL, b"")
