"""A revision stays the one to cite for as long as the figures that it recorded stand."""

import json
import shutil
from dataclasses import replace

import pytest

from needleboard.formats.metrics import METRICS
from needleboard.public import revisions
from support.bench import HIT, REPOSITORY
from support.judging import read_patches

FIXTURES = REPOSITORY / "tests/fixtures"


def cited(bench):
    return json.loads(bench.run("score", "--format", "json").ok().out)["revision"]


@pytest.fixture
def recorded(bench):
    bench.settings(scan={"judges": ["auto"]})
    for name in ("c1", "c2"):
        bench.case(name)
    bench.bundle("a", {"c1": [HIT], "c2": []}, version="1.0")
    bench.run("rescore", "--accept", "First").ok()
    return bench


def become_a_later_release(monkeypatch):
    """It has another metric and another column, and no longer has a column."""
    monkeypatch.setitem(METRICS, "novel", replace(METRICS["coverage"], title="Novel"))
    records = revisions.score_records

    def later(view):
        assert all("novel" in record for record in records(view))
        return [
            {key: record[key] for key in record.keys() - {"kind"}} | {"new": 1} for record in records(view)
        ]

    monkeypatch.setattr(revisions, "score_records", later)


def assert_still_cites(bench, number):
    assert cited(bench) == number
    assert f"Nothing has changed since revision {number}." in bench.run("rescore").ok().out


def test_a_later_release_cites_the_same_revision(recorded, monkeypatch):
    become_a_later_release(monkeypatch)
    assert_still_cites(recorded, 1)


def test_a_later_release_cites_the_starters_last_revision(bench, monkeypatch):
    bench.root = REPOSITORY
    become_a_later_release(monkeypatch)
    assert cited(bench) == len(list(REPOSITORY.glob("benchmark/revisions/*.json")))


@pytest.mark.parametrize(("root", "number"), [("format-1/repo", 1), ("commit-2db0c27/board", 7)])
def test_a_later_release_cites_what_an_earlier_one_recorded(bench, tmp_path, monkeypatch, root, number):
    shutil.copytree((FIXTURES / root).parent, (tmp_path / root).parent)
    bench.root = tmp_path / root
    bench.held = next(bench.root.parent.glob("*held"))
    read_patches(bench)
    become_a_later_release(monkeypatch)
    assert_still_cites(bench, number)


def test_another_version_of_the_tool_is_not_what_was_cited(recorded):
    recorded.bundle("a", {"c1": [HIT], "c2": []}, version="2.0")
    assert cited(recorded) is None
    assert "Updates the figures or details of a." in recorded.run("rescore").ok().out
