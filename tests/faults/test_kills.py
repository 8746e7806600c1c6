"""Every writing command, killed before each of its changes to the file system, and on a full disk."""

import os
import pickle
import random
import resource
import shutil
import signal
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
from support.snapshots import changes, contents, restore, snapshot, tracked
from support.writers import COMMANDS, SECRET, prepare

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
    steps, one_thread = count(), threading.RLock()

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
            # `rmtree` names files by their folder's descriptor.
            within = f"/proc/self/fd/{arguments[-1]}" if not writes and arguments[-1] != -1 else "."
            path = Path(within, str(arguments[0])).resolve()
            changes_nothing = event != "open" and path.exists() == (event == "os.mkdir")
            if path.is_relative_to(folder) and not changes_nothing:
                with one_thread:
                    before_change(next(steps))

    try:
        sys.addaudithook(watch)
        run(folder, command)
        code = 0
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        code = 1
    os._exit(code)


def every_kill(folder, command):
    """Run a command to its end. Returns, by step, a snapshot of what a kill just before that change leaves.

    A kill leaves what is on the disk at that moment, so one run shows them all. Of steps between which the
    disk does not change, only the first is returned.
    """
    log, last = folder.with_name("kills"), {}

    def keep(step):
        nonlocal last
        if (now := snapshot(folder)) != last:
            with log.open("ab") as kept:
                pickle.dump((step, last.keys() - now.keys(), changes(last, now)), kept)
            last = now

    assert in_child(folder, command, keep) == 0
    kills, left = {}, {}
    with log.open("rb") as kept:
        while kept.peek():
            step, removed, changed = pickle.load(kept)
            kills[step] = left = {name: left[name] for name in left.keys() - removed} | changed
    return kills


def kill(folder, command, step):
    """Really kill a command, and check that this leaves what `every_kill` takes it to."""
    seen = folder.with_name("seen")

    def look_and_die(change):
        if change == step:
            seen.write_bytes(pickle.dumps(snapshot(folder)))
            os.kill(os.getpid(), signal.SIGKILL)

    assert in_child(folder, command, look_and_die) == -signal.SIGKILL
    assert snapshot(folder) == pickle.loads(seen.read_bytes())


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    with ModelServer() as server:
        words = prepare(folder)[1] | {"endpoint": server.url}
        yield snapshot(folder), words


@pytest.fixture
def folder(prepared, tmp_path):
    (folder := tmp_path / "work").mkdir()
    restore(folder, prepared[0])
    return folder


def command_of(name, prepared):
    return [word.format(**prepared[1]) for word in COMMANDS[name]]


@pytest.mark.parametrize("name", [*(name for name in COMMANDS if name != "settle"), "review"])
def test_a_killed_command_did_nothing_or_is_finished_by_running_it_again(folder, prepared, name):
    if name == "verify":
        require("bwrap")
    command = command_of(name, prepared) if name in COMMANDS else review
    if not name.startswith("mine"):
        # Nothing else knows of the clone, and it is half of what each step reads.
        shutil.rmtree(folder / "shop")
    kill_at_every_step(folder, command, saves_as_it_goes=name in ("judge", "verify"))


def test_a_killed_settle_is_finished_by_running_it_again(tmp_path):
    """One arrival, one verdict and one revision, since each further verdict repeats the steps of `judge`."""
    bench = Bench(folder := tmp_path / "work")
    bench.case("h1", held=True, tracks=["scan"])
    bench.make_key()
    bench.encrypted("a", {"h1": [HIT]})
    with ModelServer() as server:
        command = [word.format(endpoint=server.url) for word in COMMANDS["settle"]]
        # Once in this process, so that no fork has to load its modules.
        start = snapshot(folder)
        assert "revision 1" in bench.run(*command).ok().out
        restore(folder, start)
        kill_at_every_step(folder, command, saves_as_it_goes=True)


def kill_at_every_step(folder, command, *, saves_as_it_goes):
    start = snapshot(folder)
    kills = every_kill(folder, command)
    before, after = tracked(start), contents(folder)
    assert after != before and len(kills) > 3
    restore(folder, start)
    kill(folder, command, [*kills][len(kills) // 2])
    now = snapshot(folder)
    for step, killed in kills.items():
        restore(folder, killed, now)
        left = tracked(killed)
        if not saves_as_it_goes:
            assert left.items() <= before.items() | after.items(), step
            assert left in (before, after) or list(folder.glob("*/.needleboard/plan.json")), step
        run(folder, command)
        now = snapshot(folder)
        assert tracked(now) == after, step
        assert not [*folder.glob("*/.needleboard/staged-*"), *folder.glob("*/.needleboard/plan.json")], step


@pytest.fixture
def half_held(folder):
    """A benchmark in which `hold` has made some of its changes."""
    start = snapshot(folder)
    kills = every_kill(folder, COMMANDS["hold"])
    restore(folder, start)
    step = min(step for step, left in kills.items() if "repo/benchmark/truth/new1.yaml" not in left)
    kill(folder, COMMANDS["hold"], step)
    return folder / "repo"


def test_a_half_changed_benchmark_is_not_read_and_git_sees_no_staged_truth(half_held):
    root = half_held
    for command in ("validate", "score", "build"):
        result = needleboard(command, "--root", root)
        assert result.code == 1 and "`needleboard hold` was interrupted; run it again" in result.text
    git(root, "init", "--quiet")
    git(root, "add", "--all")
    assert git(root, "grep", "--cached", "--name-only", SECRET) == "benchmark/truth/new2.yaml"


def test_another_command_finishes_the_change_first_even_in_a_moved_benchmark(half_held, tmp_path):
    moved = half_held.parent.rename(tmp_path / "moved")
    needleboard("accept", "--all", "--root", moved / "repo").ok()
    assert len(list(moved.glob("held/truth/h-*"))) == 2
    assert sorted(path.name for path in moved.glob("repo/benchmark/truth/*")) == ["c1.yaml", "draft.yaml"]


def test_an_edit_made_after_the_kill_is_not_lost(half_held, tmp_path):
    root = half_held
    truth = root / "benchmark/truth/new2.yaml"
    write(truth, truth.read_text() + "disputed: On second thoughts.\n")
    result = needleboard(*COMMANDS["hold"], "--root", root)
    assert "new2.yaml: error: it was edited while `needleboard hold` was unfinished" in result.err
    assert "second thoughts" in truth.rename(tmp_path / "edit").read_text()
    assert "Finished the `needleboard hold`" in needleboard(*COMMANDS["hold"], "--root", root).ok().out


def test_no_case_is_held_beside_truth_that_the_first_release_left_behind(folder):
    root = folder / "repo"
    leftover = write(root / "benchmark/truth/.new1.yaml.0123abcd.partial", SECRET)
    assert "run `needleboard upgrade`" in needleboard(*COMMANDS["hold"], "--root", root).err
    needleboard("upgrade", "--root", root).ok()
    assert not leftover.exists()


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "verify"])
def test_a_full_disk_is_an_error_that_changes_nothing(folder, prepared, name):
    before = contents(folder)

    def fill_the_disk():
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

    with forked(*command_of(name, prepared), cwd=folder / "repo", first=fill_the_disk) as running:
        result = running.result()
    assert result.code == 1 and "the free space" in result.text, result.text
    assert contents(folder) == before
    assert not [*folder.rglob("*.partial"), *folder.rglob("staged-*")]
