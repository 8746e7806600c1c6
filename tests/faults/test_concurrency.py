"""Writing commands against each other."""

import multiprocessing
import sys
from pathlib import Path

import pytest

from needleboard.cli.judging_options import QueueOptions, open_queue
from needleboard.formats.problems import DataError
from needleboard.formats.verdict import Judge
from needleboard.review.questions import Answer
from needleboard.review.session import Session
from needleboard.store.writing.transaction import transaction
from support.bench import needleboard, write
from support.judging import PATIENCE, ModelServer, verdicts
from support.programs import require
from support.quick_commands import at_once, forked
from support.snapshots import contents
from support.writers import COMMANDS, MATCH, prepare

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.mark.parametrize("name", [name for name in COMMANDS if "../new" not in COMMANDS[name]])
def test_every_command_waits_for_the_one_lock(tmp_path, name):
    if name in ("verify", "settle"):
        require("bwrap")
    bench, words = prepare(tmp_path)
    before = contents(tmp_path)
    locked, tries = multiprocessing.Event(), multiprocessing.Semaphore(0)

    def count_tries(event, arguments):
        if event == "open" and str(arguments[0]).endswith(".needleboard/lock"):
            tries.release()

    def wait_until_locked():
        sys.addaudithook(count_tries)
        assert locked.wait(PATIENCE)

    with ModelServer() as server:
        command = (word.format(endpoint=server.url, **words) for word in COMMANDS[name])
        # The lock is taken after the fork, which would otherwise share it.
        with forked(*command, cwd=bench.root, first=wait_until_locked) as running:
            with transaction(bench.root, "test"):
                locked.set()
                assert all(tries.acquire(timeout=PATIENCE) for _ in range(4))
                assert contents(tmp_path) == before
            running.result().ok()
    assert contents(tmp_path) != before


def test_different_commands_at_once_lose_nothing(tmp_path):
    bench, words = prepare(tmp_path)
    names = ("retire", "record", "promote", "reject", "seal", "mine")
    assert (
        at_once(bench.root, [[word.format(**words) for word in COMMANDS[name]] for name in names]) == [0] * 6
    )
    bench.held_ids.clear()
    assert [verdict["judge"] for verdict in verdicts(bench, "h2")] == ["bob"]
    assert [verdict["judge"] for verdict in verdicts(bench, "c1")] == ["ada", "bob", "bob", "bob"]
    assert list(bench.held.glob("*/h?.*")) == []
    bench.run("validate").ok()


def test_the_same_command_at_once_takes_turns(tmp_path):
    bench, _ = prepare(tmp_path)
    judges = [f"judge-{number}" for number in range(6)]
    assert (
        at_once(bench.root, [["record", *MATCH, "--answer", "yes", "--judge", name] for name in judges])
        == [0] * 6
    )
    assert sorted(verdict["judge"] for verdict in verdicts(bench, "c1")) == ["ada", *judges]
    assert at_once(bench.root, [COMMANDS["rescore"]] * 2) == [0, 0]
    assert [path.name for path in (bench.root / "benchmark/revisions").iterdir()] == ["0001.json"]
    assert at_once(bench.root, [COMMANDS["init"]] * 2) == [0, 0]
    for name in ("bundle", "retire"):
        assert sorted(at_once(bench.root, [COMMANDS[name]] * 2)) == [0, 1]


def test_an_answer_is_not_written_where_a_retired_case_used_to_be(tmp_path):
    bench, _ = prepare(tmp_path)
    session = Session(open_queue(bench.root, None, False, QueueOptions(case=["h2"])), Judge("bob"))
    bench.run("retire", "h1", "h2").ok()
    with pytest.raises(DataError) as refusal:
        session.answer(session.current(), Answer(True))
    assert "retired or removed while this command ran" in refusal.value.problems[0].cause
    assert list(tmp_path.rglob("h2.jsonl")) == []


def test_a_file_written_by_hand_in_the_meantime_is_not_overwritten(bench):
    path = bench.root / "benchmark/notes.md"
    with pytest.raises(DataError, match="was edited"), transaction(bench.root, "test") as change:
        change.write(path, "second")
        write(path, "first")
    assert path.read_text() == "first"
    bench.run("validate").ok()


def test_the_current_folder_is_filled_in_place(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    needleboard("init", ".").ok()
    assert Path("benchmark/benchmark.yaml").exists()
