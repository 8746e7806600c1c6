"""The commands that the manual promises on Windows and macOS. CI runs this file there too."""

import json
import os
import subprocess
import sys
from urllib.request import urlopen

import pytest

from support.bench import HIT, write

# Linux plays the other systems as far as it can: no fork, no POSIX modules and no UTF-8 by default.
PROGRAM = """
import os, signal, sys, warnings
warnings.filterwarnings("error", category=EncodingWarning, module="needleboard")
if sys.platform == "linux":
    import asyncio, ctypes, filelock, multiprocessing.connection, shutil, subprocess, tempfile, uuid
    import watchdog.observers, zoneinfo
    for name in ("fcntl", "termios", "tty", "pty", "pwd", "grp", "resource"):
        sys.modules[name] = None
    for module, names in (
        (os, "fork killpg setsid setpgid geteuid getgid sched_getaffinity mkfifo O_DIRECTORY"),
        (signal, "SIGHUP SIGPIPE SIGALRM alarm pthread_sigmask"),
    ):
        for name in names.split():
            delattr(module, name)
    sys.platform = "another"
from needleboard.cli import main
main()
"""
TEXT = "Drops the last page, “größe” → 最後"
PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 'é'\n"


def start(bench, *arguments, **variables):
    """With no git and no other program, unless `PATH` is given."""
    plain = {"PATH": "", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    return subprocess.Popen(
        [sys.executable, "-X", "warn_default_encoding", "-c", PROGRAM, *map(str, arguments)],
        cwd=bench.root,
        env=os.environ | plain | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def command(bench, *arguments, code=0, **variables):
    with start(bench, *arguments, **variables) as process:
        said, _ = process.communicate()
    assert process.returncode == code, said
    return said


def first_row(bench, entry):
    return json.loads((bench.root / f"submissions/{entry}/results.jsonl").read_bytes().splitlines()[0])


@pytest.fixture
def board(bench):
    bench.case("c1")
    bench.case("h-1", held=True)
    bench.make_key()
    return bench


def test_a_vendor_bundles_what_a_tool_wrote_on_windows(board, tmp_path):
    finding = HIT | {"file": "C:\\ci\\shop\\paging.py", "description": TEXT}
    text = json.dumps([finding], ensure_ascii=False, indent=1).replace("\n", "\r\n")
    for case in ("c1", "h-1"):
        write(tmp_path / f"my output/{case}.json", text.encode("utf-8-sig"))
        write(tmp_path / f"patches/{case}.diff", PATCH)
    board.held.rename(tmp_path / "not a vendor's")
    command(board, "bundle", tmp_path / "my output", "--tool=T", "--track=scan", "--checkout=C:\\ci")
    command(board, "bundle", tmp_path / "patches", "--tool=T", "--track=repair")
    assert first_row(board, "t-scan")["findings"] == [HIT | {"description": TEXT}]
    assert (board.root / "submissions/t-repair/patches/c1.diff").read_bytes() == PATCH.encode()
    board.bundle("by-hand", {"c1": [HIT], "h-1": [HIT]})
    command(board, "encrypt", os.path.join("submissions", "by-hand", ""))  # noqa: PTH118
    assert "3 bundles valid" in command(board, "validate")
    assert "by-hand" in command(board, "score", "--open-only")
    public = [path.read_bytes() for path in board.root.glob("submissions/*/results.jsonl")]
    assert not any(b"h-1" in content or b"\r" in content for content in public)
    assert "3 bundles valid" in command(board, "validate", "--held", tmp_path / "not a vendor's")


def test_without_git_readable_held_results_are_not_left_in_the_repository(board):
    for case in ("c1", "h-1"):
        write(board.root / f"output/{case}.json", [HIT])
    assert "install git" in command(board, "bundle", "output", "--tool=T", "--track=scan", code=1)
    assert not (board.root / "submissions").exists()


def test_a_reader_gets_the_same_site_from_a_clone_with_windows_line_ends(board, tmp_path):
    for cost, name in enumerate(("Ünique", "other"), 1):
        rows = {"c1": [HIT | {"description": TEXT}], "h-1": []}
        board.encrypted(f"e{cost}", rows, tool=name, mean_cost_usd=cost)
    board.match("c1", HIT | {"description": TEXT}, ["b1"])
    board.run("build", "--open-only", "--out", tmp_path / "expected").ok()
    for path in (*board.root.rglob("*.yaml"), *board.root.rglob("*.json*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    # The second build replaces the first.
    for _ in range(2):
        command(board, "build", "--open-only", "--check-links")
    built, expected = (
        {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()}
        for site in (board.root / "site", tmp_path / "expected")
    )
    assert built == expected and TEXT.encode() in built["cases/c1/index.html"]
    assert not list(board.root.glob(".site*"))


def test_a_reader_imports_a_benchmark_and_serves_it(bench, tmp_path):
    source = write(tmp_path / "source.json", json.dumps({"m": {"a__b-1": {"resolved": True}}}))
    command(bench, "import", "swebench", source, "--into", root := tmp_path / "imported")
    with start(bench, "serve", "--root", root, "--port=0", PYTHONUNBUFFERED="1") as server:
        try:
            address = next(line.split()[-1] for line in server.stdout if line.startswith("Serving on"))
            write(root / "pages/index.md", TEXT)
            assert server.stdout.readline().startswith("Built ")
            assert TEXT in urlopen(address).read().decode()
        finally:
            server.kill()


def test_a_refused_command_leaves_no_folder(bench, tmp_path):
    source = write(tmp_path / "source.json", json.dumps({"m": {"a__b-1": {"resolved": True}}}))
    mine = write(tmp_path / "into/mine.txt", "mine")
    assert "already exists" in command(bench, "import", "swebench", source, "--into", mine.parent, code=1)
    assert list(mine.parent.iterdir()) == [mine]


@pytest.mark.skipif(sys.platform == "win32", reason="`run` does not work on Windows")
def test_run_knows_its_checkout_where_the_temporary_folder_is_a_link_as_on_macos(bench, tmp_path):
    write(bench.root / "benchmark/code/a.py", "x = 1\n")
    bench.case("c1", source="code")
    (tmp_path / "private").mkdir()
    (tmp_path / "var").symlink_to(tmp_path / "private")
    tool = write(tmp_path / "tool.sh", f'echo "$(pwd -P)/a.py:1: {TEXT}"')
    options = ("--tool=T", "--track=scan", "--", "sh", tool)
    command(bench, "run", *options, PATH=os.environ["PATH"], TMPDIR=str(tmp_path / "var"))
    assert first_row(bench, "t-scan")["findings"] == [{"file": "a.py", "line": 1, "description": TEXT}]
