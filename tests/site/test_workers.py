"""A build spreads its cases over workers, which must change nothing."""

import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from generate import generate

from support.bench import needleboard, needleboard_process, write
from support.sites import files

pytestmark = pytest.mark.workers


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    """Large enough for every stage to use workers."""
    root = tmp_path_factory.mktemp("generated") / "large"
    generate(root, cases=210, entries=10, findings=2, held=0.3)
    return root


@pytest.fixture
def large(generated, tmp_path):
    return shutil.copytree(generated, tmp_path / "large")


def test_one_core_and_several_give_the_same_bytes(large, tmp_path):
    one_core = {min(os.sched_getaffinity(0))}
    needleboard_process(
        "build", "--out", tmp_path / "a", cwd=large, preexec_fn=lambda: os.sched_setaffinity(0, one_core)
    ).ok()
    needleboard("build", "--root", large, "--check-links").ok()
    assert files(tmp_path / "a") == files(large / "site")


def test_own_templates_can_show_scores_on_a_case_page(large):
    needleboard("build", "--root", large).ok()
    plain = files(large / "site")
    leader = "[{{ view.boards[0].headline.order[0] }}]"
    block = f"{{% block notices %}}{{{{ super() }}}}{leader}{{% endblock %}}"
    write(large / "templates/page.html", '{% extends "default/page.html" %}' + block)
    needleboard("build", "--root", large).ok()
    first = needleboard("score", "--root", large, "--format", "csv").ok().out.splitlines()[1].split(",")[0]
    own = files(large / "site")
    assert f"[{first}]" in (large / "site/cases/case-00001/index.html").read_text()
    assert {name: content.replace(f"[{first}]".encode(), b"") for name, content in own.items()} == plain


@pytest.mark.parametrize("command", ["build", "score"])
def test_every_wrong_file_of_verdicts_is_reported_and_a_held_one_is_not_named(large, command):
    first, *_, last = sorted(large.glob("benchmark/verdicts/*"))
    held = min(large.glob("held/verdicts/*"))
    for path in (first, last, held):
        write(path, '{"judge": "ada"}\n')
    done = needleboard(command, "--root", large)
    assert done.code == 1 and first.name in done.err and last.name in done.err
    assert "a held file has a problem" in done.err and held.stem not in done.err
    assert not (large / "site").exists()


def test_an_interrupt_ends_the_workers_without_a_traceback(large):
    command = [sys.executable, "-m", "needleboard", "build"]
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command,
        cwd=large,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=interruptible,
    ) as build:
        while build.poll() is None and not any(large.glob(".site.*/site/cases")):
            time.sleep(0.005)
        os.killpg(build.pid, signal.SIGINT)
        assert "Traceback" not in build.stderr.read()
    assert build.returncode == 130 and not (large / "site").exists()


def test_a_second_interrupt_does_not_hang_the_command():
    script = """
import os, signal, time
from needleboard.system.parallel import forking, in_parallel
os.sched_getaffinity = lambda _: {0, 1}
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt_twice():
    for _ in range(2):
        time.sleep(0.3)
        os.kill(os.getppid(), signal.SIGINT)
    time.sleep(0.3)
try:
    with forking():
        in_parallel([interrupt_twice, int])
except KeyboardInterrupt:
    raise SystemExit(130)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (130, b"")


def test_a_drafts_wrong_verdicts_are_reported(bench):
    bench.case("c1", draft=True)
    write(bench.root / "benchmark/verdicts/c1.jsonl", '{"judge": "ada"}\n')
    assert "verdicts/c1.jsonl:1: error" in bench.run("score").err
