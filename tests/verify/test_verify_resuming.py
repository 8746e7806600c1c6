"""A `verify` that is really killed keeps what it finished, and leaves nothing running."""

import fcntl
import os
import signal
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from support.bench import write
from support.programs import require
from support.shop import BUGGY, FIX, FIXED, diff, send, shop_case, stored, verify

# While the gate is there, this right fix waits, holding a lock on it for as long as it lives.
WAITING = """\
import fcntl, os, time
if os.path.exists({gate!r}):
    fcntl.flock(lock := open({gate!r}), fcntl.LOCK_EX)
    time.sleep(100)
"""


def test_a_recorded_entrys_untested_patches_need_not_hold_up_a_new_entry(bench):
    shop_case(bench)
    send(bench, "slow", c1=diff(BUGGY, f"import time\ntime.sleep(100)\n{FIXED}"))
    bench.run("rescore", "--accept", "Adds slow, whose run ran out of time").ok()
    send(bench, "new", c1=FIX)
    assert "Patches: 1 passed, 1 pending.\n2 new runs." in verify(bench, "--backlog", 0).out

    send(bench, "slow", c1=diff(BUGGY, f"{FIXED}# Quick now.\n"))
    assert "Patches: 2 passed." in verify(bench, "--backlog", 600).ok().out


def is_locked(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_verify_resumes(bench, tmp_path, stop):
    require("bwrap")
    gate = write(tmp_path / "shown/gate", "")
    for name in ("c1", "c2"):
        shop_case(bench, name)
    send(bench, "tool", c1=FIX, c2=diff(BUGGY, WAITING.format(gate=str(gate)) + FIXED))
    options = ["--jobs=1", "--expose", gate.parent]
    with subprocess.Popen(
        [sys.executable, "-m", "needleboard", "verify", "--root", bench.root, "--repeats=1", *options],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (stored(bench, "outcome") and is_locked(gate)):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(stop)
    with FileLock(gate, timeout=20):
        finished = stored(bench, "outcome")
    assert [verdict["answer"] for verdict in finished] == [True] * 3
    assert not stored(bench, "outcome", "c2")
    assert not bench.scores()["tool"]["settled"]

    gate.unlink(missing_ok=True)
    assert "Patches: 2 passed.\n1 new run." in verify(bench, *options).ok().out
    assert stored(bench, "outcome") == finished
    assert bench.scores()["tool"]["resolved"] == 1
