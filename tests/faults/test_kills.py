"""Every writing command, killed before each of its changes to the file system, and on a full disk."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import chdir
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest

from needleboard.cli.judging_options import QueueOptions, open_queue
from needleboard.formats.verdict import Judge
from needleboard.review.questions import Answer
from needleboard.review.session import Session
from support.bench import HIT, Bench, needleboard, write
from support.judging import ModelServer
from support.programs import require
from support.quick_commands import forked
from support.repositories import git
from support.writers import COMMANDS, SECRET, contents, prepare

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def review():
    """One answer at the keyboard, if the first question is still open."""
    session = Session(open_queue(Path(), None, False, QueueOptions(case=["h2"])), Judge("bob"))
    if question := session.current():
        session.answer(question, Answer(True))


def run(folder, command):
    chance = random.Random(0)
    with chdir(folder / "repo"), patch("secrets.token_hex", lambda size: chance.randbytes(size).hex()):
        command() if callable(command) else needleboard(*command).ok()


def in_child(folder, command, before_change):
    """Run a command in a fork, which calls `before_change` with the number of each change under `folder`."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    changes, one_thread = count(), threading.RLock()

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
            # `rmtree` names files by their folder's descriptor.
            within = f"/proc/self/fd/{arguments[-1]}" if not writes and arguments[-1] != -1 else "."
            path = Path(within, str(arguments[0])).resolve()
            changes_nothing = event != "open" and path.exists() == (event == "os.mkdir")
            if path.is_relative_to(folder) and not changes_nothing:
                with one_thread:
                    before_change(next(changes))

    try:
        sys.addaudithook(watch)
        run(folder, command)
        code = 0
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        code = 1
    os._exit(code)


def every_kill(folder, command, kept):
    """Run a command to its end. Returns, by step, a copy of what a kill just before that change leaves.

    A kill leaves what is on the disk at that moment, so one run shows them all. Steps between which the disk
    does not change share a copy.
    """
    last = None

    def keep(step):
        nonlocal last
        if last != (last := everything(folder)):
            copy(folder, kept / str(step))

    kept.mkdir()
    assert in_child(folder, command, keep) == 0
    return dict(sorted((int(path.name), path) for path in kept.iterdir()))


def kill(folder, command, step):
    """Really kill a command, and check that this leaves what `every_kill` takes it to."""
    seen = folder.with_name("seen")

    def copy_and_die(change):
        if change == step:
            copy(folder, seen)
            os.kill(os.getpid(), signal.SIGKILL)

    assert in_child(folder, command, copy_and_die) == -signal.SIGKILL
    assert everything(folder) == everything(seen)


def everything(folder):
    """Each file's content and each folder, the hidden ones too."""
    found = {}
    for parent, _, names in os.walk(folder):
        found[os.path.relpath(parent, folder)] = {name: Path(parent, name).read_bytes() for name in names}
    return found


def copy(source, target):
    """Several times as fast as `shutil.copytree`."""
    subprocess.run(["cp", "-a", source, target], check=True)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    with ModelServer() as server:
        yield folder, prepare(folder)[1] | {"endpoint": server.url}


@pytest.fixture
def words(prepared, tmp_path):
    copy(prepared[0], tmp_path / "start")
    return prepared[1]


def fresh_copy(tmp_path):
    shutil.rmtree(tmp_path / "work", ignore_errors=True)
    copy(tmp_path / "start", tmp_path / "work")
    return tmp_path / "work"


@pytest.mark.parametrize("name", [*(name for name in COMMANDS if name != "settle"), "review"])
def test_a_killed_command_did_nothing_or_is_finished_by_running_it_again(tmp_path, words, name):
    if name == "verify":
        require("bwrap")
    command = [word.format(**words) for word in COMMANDS[name]] if name in COMMANDS else review
    kill_at_every_step(tmp_path, command, saves_as_it_goes=name in ("judge", "verify"))


def test_a_killed_settle_is_finished_by_running_it_again(tmp_path):
    """One arrival, one verdict and one revision, since each further verdict repeats the steps of `judge`."""
    bench = Bench(tmp_path / "start")
    bench.case("h1", held=True, tracks=["scan"])
    bench.make_key()
    bench.encrypted("a", {"h1": [HIT]})
    with ModelServer() as server:
        command = [word.format(endpoint=server.url) for word in COMMANDS["settle"]]
        # Once in this process, so that no fork has to load its modules.
        assert "revision 1" in needleboard(*command, "--root", fresh_copy(tmp_path) / "repo").ok().out
        kill_at_every_step(tmp_path, command, saves_as_it_goes=True)


def kill_at_every_step(tmp_path, command, *, saves_as_it_goes):
    folder = fresh_copy(tmp_path)
    before = contents(folder)
    kills = every_kill(folder, command, tmp_path / "kills")
    after = contents(folder)
    assert after != before and len(kills) > 3
    kill(fresh_copy(tmp_path), command, [*kills][len(kills) // 2])
    for step, killed in kills.items():
        shutil.rmtree(folder)
        killed.rename(folder)
        left = contents(folder)
        if not saves_as_it_goes:
            assert left.items() <= before.items() | after.items(), step
            assert left in (before, after) or list(folder.glob("*/.needleboard/plan.json")), step
        run(folder, command)
        assert contents(folder) == after, step
        assert not [*folder.glob("*/.needleboard/staged-*"), *folder.glob("*/.needleboard/plan.json")], step


def half_held(tmp_path):
    """A benchmark in which `hold` has made some of its changes."""
    kills = every_kill(fresh_copy(tmp_path), COMMANDS["hold"], tmp_path / "kills")
    step = min(step for step in kills if not (kills[step] / "repo/benchmark/truth/new1.yaml").exists())
    kill(folder := fresh_copy(tmp_path), COMMANDS["hold"], step)
    return folder / "repo"


@pytest.mark.usefixtures("words")
def test_a_half_changed_benchmark_is_not_read_and_git_sees_no_staged_truth(tmp_path):
    root = half_held(tmp_path)
    for command in ("validate", "score", "build"):
        result = needleboard(command, "--root", root)
        assert result.code == 1 and "`needleboard hold` was interrupted; run it again" in result.text
    git(root, "init", "--quiet")
    git(root, "add", "--all")
    assert git(root, "grep", "--cached", "--name-only", SECRET) == "benchmark/truth/new2.yaml"


@pytest.mark.usefixtures("words")
def test_another_command_finishes_the_change_first_even_in_a_moved_benchmark(tmp_path):
    moved = half_held(tmp_path).parent.rename(tmp_path / "moved")
    needleboard("accept", "--all", "--root", moved / "repo").ok()
    assert len(list(moved.glob("held/truth/h-*"))) == 2
    assert sorted(path.name for path in moved.glob("repo/benchmark/truth/*")) == ["c1.yaml", "draft.yaml"]


@pytest.mark.usefixtures("words")
def test_an_edit_made_after_the_kill_is_not_lost(tmp_path):
    root = half_held(tmp_path)
    truth = root / "benchmark/truth/new2.yaml"
    write(truth, truth.read_text() + "disputed: On second thoughts.\n")
    result = needleboard(*COMMANDS["hold"], "--root", root)
    assert "new2.yaml: error: it was edited while `needleboard hold` was unfinished" in result.err
    assert "second thoughts" in truth.rename(tmp_path / "edit").read_text()
    assert "Finished the `needleboard hold`" in needleboard(*COMMANDS["hold"], "--root", root).ok().out


@pytest.mark.usefixtures("words")
def test_no_case_is_held_beside_truth_that_the_first_release_left_behind(tmp_path):
    root = tmp_path / "start/repo"
    leftover = write(root / "benchmark/truth/.new1.yaml.0123abcd.partial", SECRET)
    assert "run `needleboard upgrade`" in needleboard(*COMMANDS["hold"], "--root", root).err
    needleboard("upgrade", "--root", root).ok()
    assert not leftover.exists()


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "verify"])
def test_a_full_disk_is_an_error_that_changes_nothing(tmp_path, words, name):
    folder = tmp_path / "start"
    before = contents(folder)

    def fill_the_disk():
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

    command = (word.format(**words) for word in COMMANDS[name])
    with forked(*command, cwd=folder / "repo", first=fill_the_disk) as running:
        result = running.result()
    assert result.code == 1 and "the free space" in result.text, result.text
    assert contents(folder) == before
    assert not [*folder.rglob("*.partial"), *folder.rglob("staged-*")]
