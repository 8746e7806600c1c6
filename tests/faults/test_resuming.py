"""A saved plan is one that can be carried out, and is finished only as it was meant."""

import shutil
import subprocess
import sys

import pytest

from needleboard.formats.problems import DataError
from needleboard.store.writing import transaction as transactions
from support.bench import HIT, needleboard, write
from support.programs import require
from support.shop import FIX, shop_case
from support.snapshots import contents


class KilledError(Exception):
    pass


def die(*_):
    raise KilledError


@pytest.fixture
def interrupt(bench, monkeypatch):
    """Stop a command just after it has saved its plan."""

    def run(*command):
        with monkeypatch.context() as patch, pytest.raises(KilledError):
            patch.setattr(transactions, "_carry_out", die)
            bench.run(*command)

    return run


@pytest.mark.parametrize("replaced", [False, True])
def test_truth_stays_while_its_held_copy_cannot_be_placed(bench, tmp_path, interrupt, replaced):
    shop_case(bench)
    interrupt("hold", "c1")
    moved = bench.held.rename(tmp_path / "moved")
    if replaced:
        shutil.copytree(moved, bench.held, ignore=shutil.ignore_patterns(".needleboard"))
    result = bench.run("hold", "c1", "--held", moved)
    assert result.code == 1 and "put it back as it was" in result.err
    assert bench.truth_file("c1").exists()
    shutil.rmtree(bench.held, ignore_errors=True)
    moved.rename(bench.held)
    assert "Finished" in bench.run("hold", "c1").ok().out
    assert len(list(bench.held.glob("truth/h-*"))) == 1


def test_hold_with_other_options_is_not_said_to_be_finished(bench, interrupt):
    shop_case(bench)
    interrupt("hold", "c1")
    result = bench.run("hold", "c1", "--private-code")
    assert result.code == 1 and "an interrupted `needleboard hold` was finished first" in result.err


@pytest.mark.parametrize("other", [["c1.jsonl"], ["c1.json", "--trim"]])
def test_bundle_with_other_inputs_is_not_said_to_be_finished(bench, tmp_path, monkeypatch, interrupt, other):
    bench.case("c1")
    monkeypatch.chdir(tmp_path)
    for name in ("c1.json", "c1.jsonl"):
        write(tmp_path / name, [HIT])
    command = ("bundle", "--tool", "Acme", "--track", "scan")
    interrupt(*command, "c1.json")
    assert "this bundle exists already" in bench.run(*command, *other).err


def test_import_with_other_options_is_not_said_to_be_finished(tmp_path, monkeypatch):
    source = write(tmp_path / "results.json", '{"tool": {"acme__shop-1": {"resolved": true}}}')
    command = ("import", "swebench", source, "--into", tmp_path / "new")
    with monkeypatch.context() as patch, pytest.raises(KilledError):
        patch.setattr(transactions, "_carry_out", die)
        needleboard(*command)
    assert "already exists" in needleboard(*command, "--date", "2026-01-02").err


def test_a_file_in_the_way_stops_retire_before_it_starts(bench, tmp_path):
    shop_case(bench, held=True)
    bench.make_key()
    folder = bench.encrypted("acme", [{"case": "c1", "patch": "a.diff"}], {"a.diff": FIX}, track="repair")
    obstacle = write(folder / "patches", "")
    before = contents(tmp_path)
    assert "patches: error: a folder has to go here" in bench.run("retire", "c1").err
    assert contents(tmp_path) == before
    obstacle.unlink()
    assert "Retired 1 case" in bench.run("retire", "c1").ok().out


@pytest.mark.parametrize("target", ["file/a", "file/a/b", "folder", "broken-link/a"])
def test_a_rename_that_cannot_work_is_never_planned(bench, target):
    write(bench.root / "file", "")
    write(bench.root / "folder/a", "")
    (bench.root / "broken-link").symlink_to("nowhere")
    with pytest.raises(DataError, match="has to go here"), transactions.transaction(bench.root, "") as change:
        change.write(bench.root / target, "new")
    assert not (bench.root / ".needleboard/plan.json").exists()


@pytest.mark.parametrize("mounted", ["submissions", "submissions/acme/results.jsonl"])
def test_a_separate_mount_is_refused_before_anything_changes(bench, tmp_path, mounted):
    shop_case(bench, held=True)
    bench.make_key()
    bench.bundle("acme", {"c1": [HIT]})
    before, path = contents(tmp_path), bench.root / mounted
    mounts = [require("bwrap"), "--dev-bind", "/", "/", "--bind", path, path]
    command = [*mounts, sys.executable, "-m", "needleboard", "encrypt", "--root", bench.root]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "it is on another file system or mount" in done.stderr
    assert contents(tmp_path) == before
    bench.run("encrypt").ok()
