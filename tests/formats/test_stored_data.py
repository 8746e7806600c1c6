"""A benchmark that format 1 wrote, with its scores. Neither is ever edited to make this pass."""

import json
import shutil
from pathlib import Path

import pytest

from support.bench import needleboard

FROZEN = Path(__file__).parents[1] / "fixtures/format-1"


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(FROZEN, tmp_path / "frozen") / "repo"


def assert_holds(current, frozen):
    """Later releases may add figures."""
    if isinstance(frozen, dict):
        for key, value in frozen.items():
            assert_holds(current[key], value)
    else:
        assert current == pytest.approx(frozen)


def test_it_scores_as_it_did(root):
    entries = json.loads(needleboard("score", "--root", root, "--format", "json").ok().out)["entries"]
    for current, frozen in zip(
        entries, json.loads((FROZEN / "scores.json").read_text())["entries"], strict=True
    ):
        assert_holds(current, frozen)


def test_its_seals_and_revision_still_hold(root):
    needleboard("validate", "--root", root, "--held", root / "../held").ok()
    assert "Nothing has changed since revision 1" in needleboard("rescore", "--root", root).ok().out
    needleboard("build", "--root", root).ok()


@pytest.mark.parametrize(
    "file",
    ["benchmark/benchmark.yaml", "submissions/finder/submission.yaml", "benchmark/revisions/0001.json"],
)
def test_a_newer_format_says_to_upgrade(root, file):
    text = (root / file).read_text()
    (root / file).write_text(text.replace("format: 1", "format: 2").replace('"format": 1', '"format": 2'))
    assert (
        "format 2 is newer than this Needleboard, which reads format 1; upgrade"
        in needleboard("build", "--root", root).err
    )
