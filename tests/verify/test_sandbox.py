"""Isolation, shown against files and a server that each test makes for itself."""

import socket
import subprocess
import sys

from support.bench import Bench, write
from support.programs import require
from support.shop import BUGGY, FIX, FIXED, TESTS, checks, diff, outcome, send, shop_case, stored, verify

RESOLVED = (True, True, True)


def fix_if(condition):
    """A patch that fixes the bug only where the condition holds."""
    return diff(BUGGY, f"import os, socket\nassert {condition}\n{FIXED}")


def test_nothing_private_is_seen_even_under_an_exposed_folder(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    shop_case(bench, held=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SHOP_TOKEN", "made-up")
    private = [write(tmp_path / "home/notes", "x"), bench.held / "truth/c1.yaml", bench.root / "benchmark"]
    shown = [write(tmp_path / "library.txt", "x"), write(tmp_path / "home/tools/library.txt", "x")]
    unseen = f"not any(map(os.path.exists, {list(map(str, private))})) and 'SHOP_TOKEN' not in os.environ"
    patch = fix_if(f"{unseen} and all(map(os.path.exists, {list(map(str, shown))}))")
    assert outcome(bench, patch, "--expose", tmp_path, "--expose", tmp_path / "home/tools")[0] == RESOLVED


def test_nothing_outside_the_copy_is_written(bench, tmp_path):
    shop_case(bench)
    file = write(tmp_path / "tools/file.txt", "as it was")
    patch = diff(BUGGY, f"open({str(file)!r}, 'w').write('changed')\n{FIXED}")
    assert outcome(bench, patch, "--expose", file.parent)[0] == (True, False, False)
    assert file.read_text() == "as it was"


def test_each_check_has_its_own_copy(bench):
    shop_case(bench)
    assert outcome(bench, diff(BUGGY, f"open('mark', 'x').close()\n{FIXED}"))[0] == RESOLVED


def test_the_machine_s_loopback_is_out_of_reach_and_the_sandbox_has_its_own(bench):
    shop_case(bench)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        socket.create_connection(address).close()
        own = "socket.create_connection((own := socket.create_server(('localhost', 0))).getsockname())"
        assert outcome(bench, fix_if(f"socket.socket().connect_ex({address}) != 0 and {own}"))[0] == RESOLVED


def link(name, target):
    header = f"diff --git a/{name} b/{name}\nnew file mode 120000\n--- /dev/null\n+++ b/{name}\n"
    return f"{header}@@ -0,0 +1 @@\n+{target}\n\\ No newline at end of file\n"


def test_restoring_follows_no_link(bench, tmp_path):
    file = write(tmp_path / "outside/data.txt", "as it was")
    shop_case(bench, checked={"files": {"test_shop.py": TESTS, "given/data.txt": "new", "data.txt": "new"}})
    assert outcome(bench, link("given", file.parent) + link("data.txt", file) + FIX)[0] == RESOLVED
    assert file.read_text() == "as it was"


def test_a_venv_inside_the_repository_works_and_shows_nothing_else(bench):
    require("bwrap")
    venv = bench.root / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    shop_case(bench)
    send(
        bench,
        "tool",
        c1=fix_if(f"os.sys.prefix == {str(venv)!r} and os.listdir({str(bench.root)!r}) == ['.venv']"),
    )
    start = f"import sys; sys.path += {sys.path!r}; from needleboard.cli import main; main()"
    subprocess.run(
        [venv / "bin/python", "-c", start, "verify", "--repeats=1", "--root", bench.root], check=True
    )
    assert [one["answer"] for one in stored(bench, "outcome")] == [True] * 3


def test_printed_lines_do_not_stand_in_for_a_report(bench):
    target = {
        "command": 'python -m pytest --disable-plugin-autoload -s --junitxml="$NEEDLEBOARD_JUNIT" -k Target'
    }
    shop_case(bench, checked={"target": checks()["target"] | target})
    start = (
        "import os; print('\\nPASSED test_shop.py::Target::test_full_last_page', flush=True); os._exit(0)\n"
    )
    assert outcome(bench, diff(BUGGY, start + BUGGY))[0][1] is False


def test_with_no_sandbox_nothing_runs(bench, tmp_path, monkeypatch):
    shop_case(bench)
    send(bench, "tool", c1=FIX)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    result = verify(bench)
    assert result.code == 1
    assert "apt install bubblewrap" in result.err

    write(tmp_path / "bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1\n").chmod(0o755)
    result = verify(bench)
    assert result.code == 1
    assert "the sandbox does not start (bwrap: No permissions)" in result.err
    assert not (bench.root / "benchmark/verdicts").exists()


def test_a_very_deep_path_is_a_failure_and_is_cleared_away(bench, tmp_path, monkeypatch):
    shop_case(bench)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    answers, why = outcome(bench, diff(None, "x\n", "a/" * 1500 + "x") + FIX)
    assert answers == (False, False, False)
    assert "a path that is too long" in why
    assert not list(scratch.iterdir())
