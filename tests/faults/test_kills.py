"""Every writing command, killed before each of its changes to the file system, and on a full disk."""

import os
import random
import resource
import secrets
import shutil
import signal
import sys
import traceback
from itertools import count
from pathlib import Path

import pytest

from needleboard.cli.judging_options import QueueOptions, open_queue
from needleboard.formats.verdict import Judge
from needleboard.review.questions import Answer
from needleboard.review.session import Session
from support.bench import HIT, Bench, needleboard, needleboard_process, write
from support.judging import ModelServer
from support.programs import require
from support.repositories import git
from support.writers import COMMANDS, SECRET, contents, prepare

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
KILLED = -signal.SIGKILL


def review():
    """One answer at the keyboard, if the first question is still open."""
    session = Session(open_queue(Path(), None, False, QueueOptions(case=["h2"])), Judge("bob"))
    if question := session.current():
        session.answer(question, Answer(True))


def in_child(folder, command, kill_at=None):
    """Run a command in a fork, which dies without any clean-up just before its nth change under `folder`."""
    if not (child := os.fork()):
        run_and_exit(folder, command, kill_at)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def run_and_exit(folder, command, kill_at):
    changes = count()

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
            # `rmtree` names files by their folder's descriptor.
            within = f"/proc/self/fd/{arguments[-1]}" if not writes and arguments[-1] != -1 else "."
            path = Path(within, str(arguments[0])).resolve()
            changes_nothing = event != "open" and path.exists() == (event == "os.mkdir")
            if path.is_relative_to(folder) and not changes_nothing and next(changes) == kill_at:
                os.kill(os.getpid(), signal.SIGKILL)

    try:
        os.chdir(folder / "repo")
        chance = random.Random(0)
        secrets.token_hex = lambda size: chance.randbytes(size).hex()
        sys.addaudithook(watch)
        command() if callable(command) else needleboard(*command).ok()
        code = 0
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        code = 1
    os._exit(code)


@pytest.fixture
def words(tmp_path):
    with ModelServer() as server:
        yield prepare(tmp_path / "start")[1] | {"endpoint": server.url}


def fresh_copy(tmp_path):
    shutil.rmtree(tmp_path / "work", ignore_errors=True)
    return shutil.copytree(tmp_path / "start", tmp_path / "work")


@pytest.mark.parametrize("name", [*(name for name in COMMANDS if name != "settle"), "review"])
def test_a_killed_command_did_nothing_or_is_finished_by_running_it_again(tmp_path, words, name):
    if name == "verify":
        require("bwrap")
    if name == "judge":
        import openai.resources.chat  # noqa: F401 (or every fork would load it)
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
    assert in_child(folder, command) == 0
    after = contents(folder)
    assert after != before
    for step in count():
        folder = fresh_copy(tmp_path)
        if (code := in_child(folder, command, kill_at=step)) == 0:
            break
        assert code == KILLED
        left = contents(folder)
        if not saves_as_it_goes:
            assert left.items() <= before.items() | after.items(), step
            assert left in (before, after) or list(folder.glob("*/.needleboard/plan.json")), step
        assert in_child(folder, command) == 0, step
        assert contents(folder) == after, step
        assert not [*folder.glob("*/.needleboard/staged-*"), *folder.glob("*/.needleboard/plan.json")], step
    assert step > 3


def half_held(tmp_path):
    """A benchmark in which `hold` has made some of its changes."""
    for step in count():
        folder = fresh_copy(tmp_path)
        assert in_child(folder, COMMANDS["hold"], kill_at=step) == KILLED
        if not (folder / "repo/benchmark/truth/new1.yaml").exists():
            break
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
    result = needleboard_process(
        *(word.format(**words) for word in COMMANDS[name]),
        cwd=folder / "repo",
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40)),
    )
    assert (result.code, "Traceback" in result.err) == (1, False), result.text
    assert contents(folder) == before
    assert not [*folder.rglob("*.partial"), *folder.rglob("staged-*")]
