"""A revision stays the one to cite while its figures stand, and its page holds the evidence."""

import csv
import json
import shutil
from dataclasses import replace

import pytest

from needleboard.formats.metrics import METRICS
from needleboard.public import revisions
from support.bench import FAR, HIT, REPOSITORY, write
from support.judging import read_patches
from support.pages import built, text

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


@pytest.mark.parametrize(
    ("root", "number"), [("format-1/repo", 1), ("commit-2db0c27/board", 7), ("commit-3fc6312/board", 7)]
)
def test_a_later_release_cites_what_an_earlier_one_recorded(bench, tmp_path, monkeypatch, root, number):
    shutil.copytree((FIXTURES / root).parent, (tmp_path / root).parent)
    bench.root = tmp_path / root
    bench.held = next(bench.root.parent.glob("*held"))
    # The last release's data needs no step, and its patches have been read.
    if "3fc6312" not in root:
        bench.run("upgrade").ok()
        read_patches(bench)
    become_a_later_release(monkeypatch)
    assert_still_cites(bench, number)


def test_another_version_of_the_tool_is_not_what_was_cited(recorded):
    recorded.bundle("a", {"c1": [HIT], "c2": []}, version="2.0")
    assert cited(recorded) is None
    assert "Updates the figures or details of a." in recorded.run("rescore").ok().out


def downloads(folder):
    rows = csv.DictReader((folder / "scores.csv").read_text("utf-8-sig").splitlines())
    return json.loads((folder / "scores.json").read_text()), list(rows)


@pytest.fixture
def held(bench):
    """`loud` finds all six held bugs among much noise, and `exact` five with none."""
    bench.settings(scan={"judges": ["auto"]})
    names = [f"h{number}" for number in range(6)]
    bench.case("open")
    for name in names:
        bench.case(name, held=True)
    noise = [FAR | {"description": f"Remark {number}."} for number in range(4)]
    bench.bundle("loud", {name: [HIT, *noise] for name in ["open", *names]}, version="1.0", model="m-1")
    bench.bundle("exact", {name: [HIT] * (name != "h0") for name in ["open", *names]})
    bench.run("rescore", "--accept", "First").ok()
    return bench


def test_a_revision_keeps_its_page_and_downloads_when_an_entry_is_edited(held):
    site = built(held)
    then = downloads(site / "downloads")
    assert downloads(site / "revisions/1") == then and then[0]["revision"] == 1

    path = held.root / "submissions/loud/submission.yaml"
    write(path, path.read_text().replace("'1.0'", "'2.0'").replace("m-1", "m-2"))
    held.run("rescore", "--update").ok()
    built(held)
    assert downloads(site / "revisions/1") == then
    assert "loud was public 1.0 · m-1 · run by its vendor" in text(site, "revisions/1")
    assert "2.0 · m-2" in text(site, "revisions/2")
    assert "entries/loud" not in (site / "revisions/1/index.html").read_text()


def test_a_revision_without_records_gives_what_its_boards_have(held):
    path = held.root / "benchmark/revisions/0001.json"
    revision = json.loads(path.read_text())
    for entry in revision["boards"][0]["entries"]:
        del entry["record"]
    write(path, json.dumps(revision))
    site = built(held)
    (old, old_rows), (live, rows) = downloads(site / "revisions/1"), downloads(site / "downloads")
    for name in ("tool", "basis", "found", "bugs", "recall", "intervals", "rank_range"):
        assert [entry[name] for entry in old["entries"]] == [entry[name] for entry in live["entries"]]
    for name in ("recall_low", "best_rank", "open_score", "revision"):
        assert [row[name] for row in old_rows] == [row[name] for row in rows]
    assert "did not record the tools’ versions" in text(site, "revisions/1")


def test_an_erratum_shows_that_a_new_metric_took_first_place_from_the_leader(held):
    held.settings(scan={"judges": ["auto"], "rank_by": "f1"})
    held.run("rescore", "--accept", "Noise counts").ok()
    errata = text(built(held), "errata")
    assert "First place on scan goes from loud to exact." in errata
    assert "recall before, and F1 after" in errata
    # F1 is 2 × 6 / (6 + 6 + 24) for `loud`, and 2 × 5 / (6 + 5) for `exact`.
    assert "loud 100.0% 33.3% 1–2 → " in errata and "exact 83.3% 90.9% 1–2 → 1" in errata
    assert "No entry’s" not in errata
