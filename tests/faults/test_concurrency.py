"""Writing commands against each other."""

import subprocess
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
from support.judging import ModelServer, verdicts
from support.programs import require
from support.writers import COMMANDS, MATCH, contents, prepare

# Says each time that it tries to take the lock.
ANNOUNCING = """
import sys
from needleboard.cli import main
def announce(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".needleboard/lock"):
        print("trying", flush=True)
sys.addaudithook(announce)
main(sys.argv[1:])
"""


def start(bench, command, output=subprocess.DEVNULL):
    return subprocess.Popen(
        [sys.executable, "-c", ANNOUNCING, *command], cwd=bench.root, stdout=output, text=True
    )


def at_once(bench, commands):
    return [process.wait() for process in [start(bench, command) for command in commands]]


@pytest.mark.parametrize("name", [name for name in COMMANDS if "../new" not in COMMANDS[name]])
def test_every_command_waits_for_the_one_lock(tmp_path, name):
    if name in ("verify", "settle"):
        require("bwrap")
    bench, words = prepare(tmp_path)
    before = contents(tmp_path)
    with ModelServer() as server:
        with transaction(bench.root, "test"):
            process = start(
                bench, [word.format(endpoint=server.url, **words) for word in COMMANDS[name]], subprocess.PIPE
            )
            assert [process.stdout.readline() for _ in range(4)] == ["trying\n"] * 4
            assert contents(tmp_path) == before
        process.communicate()
    assert process.returncode == 0
    assert contents(tmp_path) != before


def test_different_commands_at_once_lose_nothing(tmp_path):
    bench, words = prepare(tmp_path)
    names = ("retire", "record", "promote", "reject", "seal", "mine")
    assert at_once(bench, [[word.format(**words) for word in COMMANDS[name]] for name in names]) == [0] * 6
    bench.held_ids.clear()
    assert [verdict["judge"] for verdict in verdicts(bench, "h2")] == ["bob"]
    assert [verdict["judge"] for verdict in verdicts(bench, "c1")] == ["ada", "bob", "bob", "bob"]
    assert list(bench.held.glob("*/h?.*")) == []
    bench.run("validate").ok()


def test_the_same_command_at_once_takes_turns(tmp_path):
    bench, _ = prepare(tmp_path)
    judges = [f"judge-{number}" for number in range(6)]
    assert (
        at_once(bench, [["record", *MATCH, "--answer", "yes", "--judge", name] for name in judges]) == [0] * 6
    )
    assert sorted(verdict["judge"] for verdict in verdicts(bench, "c1")) == ["ada", *judges]
    assert at_once(bench, [COMMANDS["rescore"]] * 2) == [0, 0]
    assert [path.name for path in (bench.root / "benchmark/revisions").iterdir()] == ["0001.json"]
    assert at_once(bench, [COMMANDS["init"]] * 2) == [0, 0]
    for name in ("bundle", "retire"):
        assert sorted(at_once(bench, [COMMANDS[name]] * 2)) == [0, 1]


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
