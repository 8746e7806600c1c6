"""Published figures do not spell out held outcomes."""

import json
import re

import pytest

from support.bench import BUG, FAR, HIT, Bench

CASES = [f"h{number:02}" for number in range(12)]


def site_of(folder, missed):
    """A vendor weights each case by its number of findings, and `missed` says where its guess is wrong."""
    bench = Bench(folder)
    bench.settings(scan={"judges": ["auto"]})
    for number, name in enumerate(CASES):
        bench.case(name, [BUG | {"category": "ab"[number % 2]}], held=True, tracks=["scan"])
    rows = [
        {"case": name, "trial": trial, "findings": said * (trial <= number % 3 + 1)}
        for number, name in enumerate(CASES)
        for said in [[FAR | {"line": n + 1} for n in range(number + 1)] if number in missed else [HIT]]
        for trial in (1, 2, 3)
    ]
    bench.bundle("probe", rows)
    bench.bundle("other", {name: [HIT] * (name < "h05") for name in CASES})
    bench.run("rescore", "--accept", "First").ok()
    bench.run("build").ok()
    return bench


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return site_of(tmp_path_factory.mktemp("probed"), {1, 4, 8})


def is_whole_points(share):
    return share == round(share, 2)


def test_intervals_are_in_whole_points_wherever_they_are_published(bench):
    site = bench.root / "site"
    entries = json.loads((site / "downloads/scores.json").read_text())["entries"]
    assert entries == list(bench.scores().values())
    ends = [end for entry in entries for pair in entry["intervals"].values() for end in pair]
    revision = (bench.root / "benchmark/revisions/0001.json").read_text()
    ends += map(float, re.findall(r'"(?:low|high)": ([\d.]+)', revision))
    ends += map(
        float, re.findall(r"--(?:low|high):([\d.]+)", (site / "entries/probe/index.html").read_text())
    )
    compared = json.loads((site / "boards/scan/compare/entries/probe.json").read_text())
    ends += [*compared["rate"][1:], *(low / 1000 for low in compared["low"])]
    cells = [line.split(",") for line in (site / "downloads/breakdowns.csv").read_text().splitlines()[1:]]
    ends += [float(end) for cell in cells for end in cell[-2:]]
    assert len(cells) == 4 and len(set(ends)) > 15
    assert all(map(is_whole_points, ends))
    assert re.search(r">[+−]?\d+ to [+−]?\d+<", (site / "boards/scan/compare/index.html").read_text())


def test_only_one_figure_tells_how_the_trials_differ(bench):
    trials = bench.scores()["probe"]["trials"]
    assert {name for name, value in trials.items() if value is not None} == {"count", "pass_at"}
    assert trials["pass_at"] == {"3": {"value": 0.75, "low": 0.46, "high": 0.92}}


def test_an_earlier_revision_is_shown_rounded_and_still_holds(tmp_path):
    bench = site_of(tmp_path, {1})
    path = bench.root / "benchmark/revisions/0001.json"
    revision = json.loads(path.read_text())
    revision["boards"][0]["entries"][0]["scores"]["recall"]["low"] += 0.00123456
    path.write_text(json.dumps(revision))
    assert "Nothing has changed" in bench.run("rescore").ok().out
    bench.run("build").ok()
    shown = re.findall(r"--low:([\d.]+)", (bench.root / "site/revisions/1/index.html").read_text())
    assert shown and all(is_whole_points(float(low)) for low in shown)
