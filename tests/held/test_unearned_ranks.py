"""Ways to a held rank without finding a bug. None may gain anything."""

import json
import re
import shutil

import pytest
import yaml

import needleboard
from support.bench import BUG, HIT, REPOSITORY, Bench, write
from support.repositories import commit, git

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
    starter.encrypted("copy", joined, date="2020-01-01", edition=2, truth_access=False)
    entry = starter.scores()["copy"]
    assert (entry["possible"], entry["open"]["found"] > 0) == (0, True)
    accused = re.findall(r"submissions/([\w-]+)/results.jsonl: warning", starter.run("validate").ok().out)
    assert accused == ["copy"]


def test_the_starters_bundles_say_nothing_readable_of_a_held_case():
    held = [path.stem for path in REPOSITORY.glob("benchmark/cases/h-*")]
    files = {path.name for name in held for path in REPOSITORY.glob(f"benchmark/sources/{name}/*/*")}
    files -= {path.name for path in REPOSITORY.glob("benchmark/sources/*/*/*") if path.parts[-3] not in held}
    assert len(held) == 63 and len(files) > 20
    telling = re.compile("|".join(map(re.escape, [*held, *(f"/{name}" for name in files)])))
    for path in REPOSITORY.glob("submissions/*/**/*.*"):
        if path.name not in ("held.age", "held.json"):
            assert not telling.search(f"{path} {path.read_text()}"), path
    sizes = [path.stat().st_size for path in REPOSITORY.glob("submissions/*/held.age")]
    assert len(sizes) == 16 and max(sizes) - min(sizes) < 500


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
    held.run("retire", *HELD[1:]).ok()
    assert ranked(held) == ["early", "copier"]


def test_an_edition_retired_by_the_first_release_is_closed_by_its_revision(held):
    held.run("rescore", "--accept", "First").ok()
    held.run("retire", "h0").ok()
    held.run("rescore", "--accept", "Retired").ok()
    record = held.root / "benchmark/entries.yaml"
    held.encrypted("late", dict.fromkeys(["open", *HELD], (HIT,)))
    record.unlink()
    held.run("upgrade").ok()
    assert ranked(held) == ["early", "copier"]
    assert yaml.safe_load(record.read_text())["closed"][0]["entries"] == ["copier", "early"]


def retire_without_record(bench, *names):
    """As release 0.1.0 did."""
    bench.run("retire", *names).ok()
    (bench.root / "benchmark/entries.yaml").unlink()


def closed(bench):
    record = yaml.safe_load((bench.root / "benchmark/entries.yaml").read_text())
    return {edition["edition"]: edition for edition in record["closed"]}


@pytest.mark.parametrize("revisions", [False, True])
def test_a_retirement_begun_by_the_first_release_still_ranks_by_every_held_case(held, revisions):
    held.encrypted("insider", dict.fromkeys(["open", *HELD], (HIT,)), truth_access=True)
    if revisions:
        held.run("rescore", "--accept", "First").ok()
    retire_without_record(held, "h0")
    if revisions:
        held.run("upgrade").ok()
        held.run("rescore", "--accept", "Retired").ok()
        (held.root / "benchmark/entries.yaml").unlink()
    held.run("upgrade").ok()
    held.run("retire", *HELD[1:]).ok()
    assert closed(held)[1]["cases"] == HELD
    assert ranked(held) == ["early", "copier"]
    assert (held.scores()["early"]["found"], held.scores()["insider"]["barred"]) == (3, "saw the truth")


@pytest.mark.parametrize("first", ["recorded", "unrecorded", "unrecorded, after a revision"])
def test_an_edition_without_held_cases_of_its_own_closes_with_the_first_that_ranks_it(held, first):
    held.case("added", tracks=["scan"], edition=2)
    held.encrypted("second", {name: [HIT] * (name == "h0") for name in ["open", "added", *HELD]}, edition=2)
    if "revision" in first:
        held.run("rescore", "--accept", "First").ok()
    if first == "recorded":
        assert "Edition 2 of scan is closed" in held.run("retire", "h0").ok().out
    else:
        retire_without_record(held, "h0")
        held.run("upgrade").ok()
    held.run("retire", *HELD[1:]).ok()
    assert closed(held)[2]["cases"] == HELD
    assert [held.scores()["second"][field] for field in ("found", "bugs")] == [1, 6]


@pytest.mark.parametrize("recorded", [False, True])
def test_truth_that_was_public_before_an_edition_neither_closes_nor_ranks_it(held, recorded):
    held.run("rescore", "--accept", "First").ok()
    held.run("retire", *HELD).ok()
    held.case("added", tracks=["scan"], edition=2)
    held.run("rescore", "--accept", "Second edition").ok()
    record = held.root / "benchmark/entries.yaml"
    if not recorded:
        record.unlink()
    held.run("upgrade").ok()
    assert list(closed(held)) == [1]
    open_second_edition(held)
    held.run("rescore", "--accept", "Held cases").ok()
    new = [f"new-{name}" for name in HELD[:5]]
    held.run("retire", *new).ok()
    if not recorded:
        record.unlink()
    held.run("upgrade").ok()
    assert closed(held)[2]["cases"] == new


def test_an_unrecorded_closing_stops_scoring_until_the_upgrade_records_who_was_in(held):
    retire_without_record(held, *HELD)
    commit(held.root)
    held.bundle("late", dict.fromkeys(["open", *HELD], (HIT,)))
    commit(held.root)
    shutil.rmtree(held.held)
    for command in ("validate", "build", "score", "rescore", "encrypt"):
        stopped = held.run(command)
        assert stopped.code == 1 and "run `needleboard upgrade`" in stopped.text
    held.run("upgrade").ok()
    assert closed(held)[1]["entries"] == ["copier", "early"]
    assert ranked(held) == ["early", "copier"]


def send_long_findings(bench, **fields):
    rows = {"open": []} | {name: [HIT | {"description": "word " * 60}] for name in HELD}
    return bench.encrypted("wordy", rows, **fields)


def shorten_findings(bench):
    bench.settings(scan={"judges": ["auto"], "limits": {"finding_length": 200}})


def test_rescore_does_not_drop_a_recorded_entry(held):
    description = send_long_findings(held) / "submission.yaml"
    held.run("rescore", "--accept", "First").ok()
    write(description.with_name("results.jsonl"), "A bad merge\n")
    assert "wordy/results.jsonl:1: warning: not valid JSON" in held.run("rescore").ok().err
    for command in (("rescore", "--accept", "Drop it"), ("rescore", "--update"), ("retire", *HELD)):
        refused = held.run(*command)
        assert refused.code == 1 and "it can no longer be scored" in refused.err
    assert not (held.root / "benchmark/revisions/0002.json").exists()
    write(description, description.read_text() + "withdrawn: Its rows were lost.\n")
    assert "Recorded revision 2." in held.run("rescore", "--accept", "Drop it").ok().out


def test_an_entry_whose_retired_rows_are_unpublished_is_not_scored_with_or_without_a_key(held):
    send_long_findings(held)
    shorten_findings(held)
    held.run("retire", *HELD).ok()
    with_key = needleboard.read(held.root)
    shutil.rmtree(held.held)
    for results in (with_key, needleboard.read(held.root), needleboard.read(held.root, open_only=True)):
        assert (list(results.scores["submission"]), results.not_scored) == (["early", "copier"], ["wordy"])
        assert any("not scored" in str(problem) for problem in results.warnings)
    assert ranked(held) == ["early", "copier"] and "Not scored: wordy" in home(held)
    # Its id is on the closed edition's list, so it must not pass for a new entry.
    commit(held.root)
    git(held.root, "checkout", "--quiet", "-b", "again")
    shutil.rmtree(held.root / "submissions/wordy")
    held.bundle("wordy", dict.fromkeys(["open", *HELD], (HIT,)))
    commit(held.root)
    git(held.root, "checkout", "--quiet", "-")
    assert "it replaces a published run" in held.run("check-pr", "again").text


def test_an_entry_that_is_not_scored_is_listed_on_its_own_board_alone(held):
    held.case("added", tracks=["scan"], edition=2)
    send_long_findings(held, edition=2)
    shorten_findings(held)
    held.run("build", "--check-links").ok()
    pages = (held.root / f"site/boards/{board}/index.html" for board in ("scan", "scan-edition-2"))
    assert ["<b>Not scored:</b> wordy" in page.read_text() for page in pages] == [False, True]


@pytest.mark.parametrize("left", [1, 4])
def test_retire_does_not_leave_a_few_cases_to_be_subtracted(held, left):
    refused = held.run("retire", *HELD[left:])
    assert refused.code == 1 and "fewer than 5 held cases with bugs for edition 1 of scan" in refused.err
    assert f"or these too: {' '.join(HELD[:left])}" in refused.err
    assert not (held.root / "benchmark/truth/h5.yaml").exists()


@pytest.mark.parametrize(("in_go", "retired", "left"), [(6, "h0 h1", "h2 h3 h4 h5"), (2, "", "go0 go1")])
def test_retire_does_not_leave_a_few_cases_of_one_language(held, in_go, retired, left):
    shutil.rmtree(held.root / "submissions")
    for language, count in (("go", in_go), ("rust", 7)):
        for number in range(count):
            held.case(f"{language}{number}", held=True, tracks=["scan"], language=language)
    held.run("seal").ok()
    names = retired.split() or HELD
    assert f"or these too: {left}\n" in held.run("retire", *names).err
    held.run("retire", *names, *left.split()).ok()


def test_retire_does_not_leave_a_few_cases_of_one_language_among_those_that_an_edition_added(held):
    open_second_edition(held)
    for number in range(5):
        held.case(f"go{number}", held=True, tracks=["scan"], language="go", edition=2)
    held.run("seal").ok()
    assert "or these too: new-h4\n" in held.run("retire", *(f"new-{name}" for name in HELD[:4])).err


@pytest.mark.parametrize("why", ["promoted", "does not reproduce"])
def test_cases_that_a_fix_board_leaves_out_do_not_hide_the_few_that_are_left(held, why):
    for name in HELD:
        held.case(name, [BUG | {"find_only": (name, why) == ("h1", "promoted")}], held=True)
    if why == "does not reproduce":
        held.verdict("h1", question="reproduction", version="buggy", target=True, preservation=True)
    held.run("seal").ok()
    refused = held.run("retire", "h0").err
    assert "for edition 1 of repair" in refused and "of scan" not in refused


@pytest.mark.parametrize("bugs", [[], [BUG | {"counts": False}]])
def test_clean_cases_and_other_editions_do_not_hide_the_few_that_are_left(held, bugs):
    held.case("h1", bugs, held=True, tracks=["scan"])
    open_second_edition(held)
    assert "for edition 1 of scan" in held.run("retire", "h0").err
    assert "for edition 2 of scan" in held.run("retire", "new-h0").err
    held.run("retire", *HELD).ok()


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
    assert "early Top score of the ranked" in text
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
