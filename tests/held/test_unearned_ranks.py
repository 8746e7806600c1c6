"""Ways to a held rank without finding a bug. None may gain anything."""

import json
import re
import shutil

import pytest
import yaml

from support.bench import BUG, HIT, REPOSITORY, Bench

HELD = [f"h{number}" for number in range(6)]


@pytest.fixture
def starter(tmp_path):
    bench = Bench(tmp_path)
    shutil.rmtree(bench.root)
    for name in ("benchmark", "submissions", "example-held"):
        shutil.copytree(REPOSITORY / name, bench.root / name)
    return bench


@pytest.fixture
def held(bench):
    """`early` finds three of the six held bugs, and `copier` only the open one."""
    bench.settings(scan={"judges": ["auto"]})
    bench.case("open", tracks=["scan"])
    for name in HELD:
        bench.case(name, held=True, tracks=["scan"])
    bench.make_key()
    bench.run("seal").ok()
    bench.encrypted("early", {"open": []} | {name: [HIT] * (name < "h3") for name in HELD})
    bench.encrypted("copier", {"open": [HIT]} | {name: [] for name in HELD})
    return bench


def home(bench):
    bench.run("build", "--check-links").ok()
    return " ".join(re.sub("<[^>]*>", " ", (bench.root / "site/index.html").read_text()).split())


def ranked(bench):
    return [name for name, entry in bench.scores().items() if entry["rank_range"]]


def open_second_edition(bench):
    for name in HELD[:5]:
        bench.case(f"new-{name}", held=True, tracks=["scan"], edition=2)
    bench.run("seal").ok()


def test_joining_the_starters_bundles_finds_no_held_bug_and_only_the_copy_is_accused(starter):
    joined = {path.stem: [] for path in starter.root.glob("benchmark/cases/*")}
    for path in starter.root.glob("submissions/*/results.jsonl"):
        for row in map(json.loads, path.read_text().splitlines()):
            joined[row["case"]] += row.get("findings", [])
    starter.encrypted("copy", joined, date="2020-01-01", truth_access=False)
    entry = starter.scores()["copy"]
    assert (entry["possible"], entry["open"]["found"] > 0) == (0, True)
    accused = re.findall(r"submissions/([\w-]+)/results.jsonl: warning", starter.run("validate").ok().out)
    assert accused == ["copy"]


def test_the_starters_bundles_say_nothing_readable_of_a_held_case():
    held = [path.stem for path in REPOSITORY.glob("benchmark/cases/h-*")]
    files = {path.name for name in held for path in REPOSITORY.glob(f"benchmark/sources/{name}/*/*")}
    files -= {path.name for path in REPOSITORY.glob("benchmark/sources/*/*/*") if path.parts[-3] not in held}
    assert len(held) == 33 and len(files) > 20
    telling = re.compile("|".join(map(re.escape, [*held, *(f"/{name}" for name in files)])))
    for path in REPOSITORY.glob("submissions/*/**/*.*"):
        if path.name not in ("held.age", "held.json"):
            assert not telling.search(f"{path} {path.read_text()}"), path
    sizes = [path.stat().st_size for path in REPOSITORY.glob("submissions/*/held.age")]
    assert len(sizes) == 11 and max(sizes) - min(sizes) < 500


@pytest.mark.parametrize("second_edition_first", [False, True])
def test_a_retired_edition_ranks_no_later_entry_and_the_home_page_moves_on(held, second_edition_first):
    before = held.scores()
    if second_edition_first:
        open_second_edition(held)
    held.run("retire", *HELD).ok()
    if not second_edition_first:
        open_second_edition(held)
    held.bundle("late", dict.fromkeys(["open", *HELD], (HIT,)), date="2020-01-01", truth_access=False)
    assert "edition 1 closed when its held truth was retired" in held.run("validate").ok().out
    after = held.scores()
    assert (after["late"]["found"], after["late"]["rank_range"], after["late"]["barred"]) == (
        6,
        None,
        "entered late",
    )
    for name in ("early", "copier"):
        assert [after[name][field] for field in ("recall", "rank_range")] == [
            before[name][field] for field in ("recall", "rank_range")
        ]
    assert "This board is open, with 12 cases (5 held)" in home(held)
    assert "entered late, not ranked" in (held.root / "site/badges/late.svg").read_text()
    assert "This edition is closed" in (held.root / "site/boards/scan/index.html").read_text()
    held.encrypted(
        "next", {name: [] for name in ["open", *HELD, *(f"new-{name}" for name in HELD[:5])]}, edition=2
    )
    assert ranked(held) == ["next", "early", "copier"]


def test_one_retired_case_closes_its_edition_for_good(held):
    held.run("retire", "h0").ok()
    held.encrypted("late", dict.fromkeys(["open", *HELD], (HIT,)))
    held.run("retire", "h1").ok()
    assert ranked(held) == ["early", "copier"]


def test_an_edition_retired_by_the_first_release_is_closed_by_its_revision(held):
    held.run("rescore", "--accept", "First").ok()
    held.run("retire", "h0").ok()
    held.run("rescore", "--accept", "Retired").ok()
    record = held.root / "benchmark/entries.yaml"
    record.unlink()
    held.encrypted("late", dict.fromkeys(["open", *HELD], (HIT,)))
    assert ranked(held) == ["early", "copier"]
    held.run("encrypt").ok()
    assert ranked(held) == ["early", "copier"]
    assert yaml.safe_load(record.read_text())["closed"][0]["entries"] == ["copier", "early"]


def test_an_entry_that_saw_the_truth_is_marked_and_takes_no_held_rank(held):
    held.encrypted("insider", dict.fromkeys(["open", *HELD], (HIT,)), truth_access=True)
    entry = held.scores()["insider"]
    assert (entry["found"], entry["truth_access"], entry["barred"], entry["rank_range"]) == (
        6,
        True,
        "saw the truth",
        None,
    )
    text = home(held)
    assert "insider scores higher, but is not ranked (saw the truth)" in text
    assert "Of the ranked entries, early has the top score" in text
    held.run("rescore", "--accept", "First").ok()
    held.run("build").ok()
    assert "saw the truth" in (held.root / "site/revisions/1/index.html").read_text()


def test_where_all_truth_is_open_it_is_marked_and_ranked(bench):
    bench.case("c1")
    bench.bundle("insider", {"c1": []}, truth_access=True)
    assert ranked(bench) == ["insider"] and "insider saw the truth" in home(bench)


def held_cells(bench):
    bench.run("build").ok()
    rows = (
        line.split(",") for line in (bench.root / "site/downloads/breakdowns.csv").read_text().splitlines()
    )
    return {(row[2], row[3]): int(row[4]) for row in rows if row[1] == "held"}


@pytest.mark.parametrize(
    "correction",
    [
        {"truth": {"excluded": "Flawed."}},
        {"bugs": [BUG | {"category": "a", "description": "Another fault."}]},
        {"bugs": []},
    ],
    ids=["excluded", "reworded", "made clean"],
)
def test_correcting_one_held_case_does_not_show_in_a_breakdown(bench, correction):
    def case(number, **fields):
        language = ("go", "python")[number // 12]
        fields = {"bugs": [BUG | {"category": "ab"[number // 12]}]} | fields
        bench.case(f"h{number}", **fields, held=True, language=language, tracks=["scan"])

    for number in range(24):
        case(number)
    bench.bundle("entry", {f"h{number}": [] for number in range(24)})
    bench.run("rescore", "--accept", "First").ok()
    assert len(held_cells(bench)) == 4
    case(0, **correction)
    bench.run("rescore", "--accept", "A held correction").ok()
    assert held_cells(bench) == {}
    assert (
        "Some held figures are left out"
        in (bench.root / "site/boards/scan/by/category/index.html").read_text()
    )
    for number in range(1, 5):
        case(number, **correction)
    bench.run("rescore", "--accept", "Four more").ok()
    assert len(held_cells(bench)) == 4
