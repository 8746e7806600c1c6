"""Mining again runs the tests that failed, and keeps the maintainer's edits."""

import pytest
import yaml

from support.bench import needleboard, write
from support.history import FIXED, PAGING, module
from support.programs import require

COMMAND = "python -m unittest -v {files}"
BROKEN = ("--test-command", "no-such-program {files}")
OLD = """\
import unittest
from shop.paging import page_count
class T(unittest.TestCase):
    def test_full(self): self.assertEqual(page_count(10, 5), 2)
"""
NEW = OLD + "    def test_part(self): self.assertEqual(page_count(11, 5), 3)\n"


@pytest.fixture
def shop(history):
    files = {"shop/__init__.py": "", "shop/paging.py": PAGING, "shop/clean.py": module("clean")}
    history.commit(
        "Add paging", files | {"tests/test_a.py": OLD, "pyproject.toml": '[project]\nname="shop"\n'}
    )
    history.commit("Fix the lost last page", {"shop/paging.py": FIXED, "tests/test_a.py": NEW})
    return history


def read(path):
    return yaml.safe_load(path.read_text())


@pytest.mark.parametrize("key", ["renamed", None])
def test_a_mended_dockerfile_is_kept_and_built(shop, tmp_path, monkeypatch, key):
    built = tmp_path / "built"
    script = f'for word; do case $word in *Dockerfile) cat "${{word#*=}}" >> {built};; esac; done\n'
    engine = write(tmp_path / "engine", f"#!/bin/sh\n{script}[ $1 = info ]\n")
    engine.chmod(0o755)
    monkeypatch.setenv("NEEDLEBOARD_ENGINE", str(engine))
    shop.mine("--run-tests").ok()
    [dockerfile] = shop.root.glob("benchmark/environments/*/Dockerfile")
    write(dockerfile, f"{dockerfile.read_text()}RUN mend\n")
    settings = shop.root / "benchmark/benchmark.yaml"
    [(proposed, environment)] = read(settings)["environments"].items()
    write(settings, read(settings) | {"environments": {key: environment} if key else {}})
    shop.mine("--run-tests").ok()
    assert "RUN mend" in dockerfile.read_text() and "RUN mend" in built.read_text()
    assert list(read(settings)["environments"]) == [key or proposed]


@pytest.mark.parametrize("tracks", [None, ["scan", "repair"]])
def test_a_draft_keeps_its_environment_and_tracks(shop, tracks):
    require("bwrap")
    shop.mine(*BROKEN).ok()
    [path], settings = shop.root.glob("benchmark/cases/*scan*"), shop.root / "benchmark/benchmark.yaml"
    write(settings, read(settings) | {"environments": {"own": {"test_command": COMMAND}}})
    write(path, edited := read(path) | {"environment": "own", "tracks": tracks})
    assert "Put 1 earlier draft" in shop.mine(*BROKEN).ok().out
    assert read(path) == edited and read(shop.root / "benchmark/truth" / path.name)["checks"]


@pytest.mark.parametrize("layout", ["--snapshot", "--hold"])
def test_a_snapshot_s_tests_are_run_again(shop, layout):
    require("bwrap")
    shop.mine(layout, "--controls", 1, *BROKEN).ok()
    settings = shop.root / "benchmark/benchmark.yaml"
    [name] = read(settings)["environments"]
    write(settings, read(settings) | {"environments": {name: {"test_command": COMMAND}}})
    out = shop.mine(layout, *BROKEN).ok().out
    assert "on the fix track." in out and ("last page" in out) == (layout == "--snapshot")
    cases = shop.held_cases() or shop.cases("scan")
    [buggy] = (case for case in cases if case["bugs"])
    assert buggy["tracks"] == ["scan", "repair"] and len(buggy["checks"]["target"]["tests"]) == 1
    assert len(cases) > 1 and {case["environment"] for case in cases} == {name}
    before = shop.files()
    assert "Put" not in shop.mine(layout, *BROKEN).ok().out and shop.files() == before
    assert b"test_part" not in b"".join(before.values()) or layout == "--snapshot"
    shop.run("accept", "--all", "--unvouched").ok()
    shop.run("validate").ok()


def test_an_earlier_fix_may_be_the_first_commit_of_a_shallow_clone(shop, tmp_path):
    shop.mine().ok()
    clone = tmp_path / "shallow/shop"
    shop.git("clone", "--quiet", "--depth=1", f"file://{shop.path}", str(clone))
    out = needleboard("mine", clone, "--into", shop.root, *BROKEN).ok().out
    assert "1 mined before" in out and "The clone is shallow" in out


def test_a_case_named_part_is_no_snapshot(shop):
    case = {"repo": "shop", "language": "python", "tracks": ["scan"], "draft": True}
    shop.mine().ok()
    write(shop.root / "benchmark/cases/paging-part-1.yaml", case)
    assert "has a snapshot" not in shop.mine("--snapshot").ok().out
