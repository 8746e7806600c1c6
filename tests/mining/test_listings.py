"""Each bug counts in one case, and is listed in the others whose code has it."""

import json
import shutil

import pytest
import yaml

from support.bench import key, write
from support.history import fix, module, plant

NAMES = ["alpha", "beta", "gamma"]


def standing(history, track="scan"):
    """By the file of each case's first bug that counts: the files and lines of those that do not."""
    return {
        next(bug for bug in case["bugs"] if bug.get("counts", True))["locations"][0]["file"][5:-3]: sorted(
            (at["file"][5:-3], at["line"])
            for bug in case["bugs"]
            for at in bug["locations"]
            if bug.get("counts") is False
        )
        for case in history.cases(track)
    }


def test_a_bug_is_listed_from_its_origin_to_its_fix(history):
    history.commit("Add modules", {f"shop/{name}.py": module(name) for name in ("alpha", "beta")})
    fix(history, "alpha")
    wrapped = "\n\n" + module("beta").replace("    ", "\t").replace("'", '"')
    history.commit("Move beta", {"shop/beta.py": None, "core/beta.py": wrapped})
    history.commit("Add gamma", {"shop/gamma.py": module("gamma")})
    history.commit("Fix beta", {"core/beta.py": wrapped.replace("beta_total //", "-beta_total //")})
    fix(history, "gamma")
    history.mine().ok()
    assert "Listed other cases' bugs in 3 cases" in history.run("accept", "--all", "--unvouched").ok().out
    assert standing(history) == {"alpha": [("beta", 9)], "beta": [("gamma", 9)], "gamma": []}
    assert standing(history, "review") == {"beta": [], "gamma": [("beta", 11)]}
    before = history.files()
    history.run("accept", "--all", "--unvouched").ok()
    assert history.files() == before


def test_a_finding_of_a_listed_bug_is_neither_found_nor_false(history):
    plant(history, ["alpha", "beta"])
    history.mine().ok()
    history.run("accept", "--all", "--unvouched").ok()
    [case] = (case for case in history.cases("scan") if len(case["bugs"]) == 2)
    findings = [{"file": f"shop/{name}.py", "line": 9, "description": name} for name in ("alpha", "beta")]
    entry = {"format": 1, "tool": "Moth", "organization": "Moth", "track": "scan", "date": "2027-01-02"}
    write(history.root / "submissions/moth/submission.yaml", entry)
    write(history.root / "submissions/moth/results.jsonl", [{"case": case["id"], "findings": findings}])
    for number, bug in enumerate(case["bugs"], 1):
        asked = ("--case", case["id"], "--submission", "moth", "--finding", number, "--bug", bug["id"])
        history.run("record", "--question", "match", *asked, "--answer", "yes", "--judge", "Ada").ok()
    [scored] = json.loads(history.run("score", "--format", "json").ok().out)["entries"]
    assert (scored["bugs"], scored["confirmed"], scored["precision"]) == (2, 1, 1)


def test_listings_have_the_accepted_words_and_leave_out_what_was_rejected(history):
    plant(history, NAMES)
    history.mine("--clone", str(history.path / "elsewhere")).ok()
    ids = {case["bugs"][0]["locations"][0]["file"][5:-3]: case["id"] for case in history.cases("scan")}
    first, later = (history.root / f"benchmark/truth/{ids[name]}.yaml" for name in ("alpha", "beta"))
    first.write_text(f"# Checked.\n{first.read_text()}")
    history.run("accept", ids["alpha"]).ok()
    assert standing(history)["alpha"] == []
    later.write_text(later.read_text().replace("description: Fix the", "description: It drops the"))
    history.run("accept", "--reject", ids["gamma"]).ok()
    assert "run `needleboard rescore`" in history.run("accept", ids["beta"]).ok().out
    assert first.read_text().startswith("# Checked.")
    [_, listed] = yaml.safe_load(first.read_text())["bugs"]
    assert listed["description"] == "It drops the last page of beta" and "fix" not in listed


def test_code_that_cannot_be_had_is_reported(history):
    plant(history, NAMES)
    history.mine().ok()
    moved = history.path.rename(history.path.with_name("moved"))
    assert "bugs cannot be followed" in history.run("accept", "--all", "--unvouched").ok().err
    moved.rename(history.path)
    history.run("accept", "--all", "--unvouched").ok()
    assert standing(history)["alpha"] == [("beta", 9), ("gamma", 9)]


def test_a_bug_that_an_open_case_lists_cannot_be_held(history):
    plant(history, ["alpha", "beta"])
    history.mine("--confidence", "high").ok()
    history.run("accept", "--reject", history.cases("review")[0]["id"]).ok()
    history.run("accept", "--all", "--unvouched").ok()
    [beta] = (case["id"] for case in history.cases("scan") if len(case["bugs"]) == 1)
    refused = history.run("hold", beta)
    assert refused.code == 1 and "lists a bug of a held case" in refused.err


def test_an_open_snapshot_scans_each_file_once(history):
    fixes = plant(history, NAMES, ["clean"])
    assert "with 3 bugs in 3 of its subsystems" in history.mine("--snapshot", "--controls", 1).ok().out
    history.run("accept", "--all", "--unvouched").ok()
    cases = history.cases("scan")
    assert {case["commit"] for case in cases} == {history.git("rev-parse", f"{fixes[0]}^")}
    scanned = sorted(path for case in cases for path in case["scope"])
    assert scanned == sorted(f"shop/{name}.py" for name in (*NAMES, "clean"))
    for track in ("scan", "review"):
        mined = [bug["mined"]["fix_commit"] for case in history.cases(track) for bug in case["bugs"]]
        assert sorted(mined) == sorted(fixes)
    assert "has a snapshot" in history.mine("--snapshot").ok().out
    assert "0 new fixes, 3 mined before" in history.mine().ok().out


def test_no_open_snapshot_stands_beside_a_held_one(history):
    plant(history, NAMES)
    history.mine("--hold", "--limit", 1).ok()
    assert "would give its held cases away" in history.mine("--snapshot", "--name", "other").err


@pytest.mark.parametrize("layout", ["--snapshot", "--hold"])
def test_a_bug_that_spans_subsystems_is_listed_in_the_other(history, layout):
    history.commit("Add modules", {f"shop/{name}.py": module(name) for name in NAMES})
    fix(history, "alpha", {"shop/beta.py": module("beta").replace("items[0]", "items[-1]")})
    last = module("beta", fixed=True).replace("items[0]", "items[-1]")
    history.commit("Fix beta", {"shop/beta.py": "SIZE = 1\n".join(["", last])})
    history.mine(layout).ok()
    history.run("accept", "--all", "--unvouched").ok()
    cases = history.held_cases() or history.cases("scan")
    [beta] = (case for case in cases if case["scope"] == ["shop/beta.py"])
    assert [bug.get("counts", True) for bug in beta["bugs"]] == [True, False]
    assert {"file": "shop/beta.py", "line": 2} in beta["bugs"][1]["locations"]
    assert (b"last page of alpha" in b"".join(history.files().values())) == (layout != "--hold")
    history.run("validate").ok()


FOUND = {"file": "shop/alpha.py", "line": 2, "description": "An empty list raises IndexError"}


def promote(bench, versions, *, held=(), bugs=(), options=()):
    for name, text in versions.items():
        write(bench.root / f"benchmark/sources/{name}/shop/alpha.py", text)
        bench.case(name, list(bugs) if name in held else [], source=f"sources/{name}", held=name in held)
    bench.bundle("zebra", {name: [FOUND] if name == "c1" else [] for name in versions})
    bench.verdict("c1", question="triage", finding=key(FOUND), answer="new-bug")
    return bench.run("promote", bench.run("promote").ok().out.split()[0], "--judge", "Ada", *options)


def listed(bench, name):
    bugs = yaml.safe_load((bench.home(name) / f"truth/{name}.yaml").read_text())["bugs"]
    return [(bug["locations"][0]["line"], bug.get("counts", True)) for bug in bugs]


def test_a_promoted_bug_counts_once(bench):
    code = module("alpha")
    versions = {"c1": code, "c2": f"import os\n{code}", "c3": code.replace("items[0]", "next(items)")}
    assert "It stands in 1 other case too" in promote(bench, versions).ok().out
    assert [listed(bench, name) for name in versions] == [[(2, True)], [(3, False)], []]


@pytest.mark.usefixtures("at_a_terminal")
def test_a_bug_promoted_in_a_held_case_stays_out_of_open_ones(bench):
    promote(bench, dict.fromkeys(("c1", "c2", "c3"), module("alpha")), held=("c1", "c2")).ok()
    assert [listed(bench, name) for name in ("c1", "c2", "c3")] == [[(2, True)], [(2, False)], []]


@pytest.mark.usefixtures("at_a_terminal")
@pytest.mark.parametrize("words", ["No items", FOUND["description"]])
def test_a_held_bug_is_not_promoted_in_an_open_case(bench, words):
    bug = {"id": "b1", "description": words, "locations": [{"file": "shop/alpha.py", "line": 2}]}
    refused = promote(bench, dict.fromkeys(("c1", "c2"), module("alpha")), held=["c2"], bugs=[bug])
    assert refused.code == 1 and "would give it away" in refused.err and listed(bench, "c1") == []


def test_nothing_is_promoted_beside_held_cases_without_their_truth(bench):
    refused = promote(
        bench, dict.fromkeys(("c1", "c2"), module("alpha")), held=["c2"], options=["--open-only"]
    )
    assert refused.code == 1 and "leave out --open-only" in refused.err and listed(bench, "c1") == []


def edit_bug(path, **fields):
    truth = yaml.safe_load(path.read_text())
    next(bug for bug in truth["bugs"] if bug.get("counts", True)).update(fields)
    write(path, truth)


@pytest.mark.parametrize("renamed", [{}, {"id": "other"}])
def test_a_reworded_bug_that_an_open_case_lists_cannot_be_held(bench, renamed):
    promote(bench, {"c1": module("alpha"), "c2": f"import os\n{module('alpha')}"}).ok()
    shutil.rmtree(bench.root / "submissions")
    edit_bug(bench.truth_file("c1"), description="It fails on no items", **renamed)
    refused = bench.run("hold", "c1")
    assert refused.code == 1 and "lists a bug of a held case" in refused.err


def held_together(bench):
    """A reworded bug and its listing, whose id has the name that the bug's case had before."""
    promote(bench, {"c1": module("alpha"), "c2": f"import os\n{module('alpha')}"}).ok()
    shutil.rmtree(bench.root / "submissions")
    bench.run("hold", "c1", "c2").ok()
    counting, listing = sorted(bench.held.glob("truth/*.yaml"), key=lambda path: "counts" in path.read_text())
    edit_bug(counting, description="It fails on no items")
    bench.run("seal").ok()
    return listing


def test_a_case_that_lists_a_reworded_held_bug_is_not_retired(bench):
    refused = bench.run("retire", held_together(bench).stem)
    assert refused.code == 1 and "lists a bug of a held case" in refused.err


def test_a_listing_is_reworded_after_its_case_was_held(bench):
    listing = held_together(bench)
    bench.run("accept", "--all", "--unvouched").ok()
    assert "It fails on no items" in listing.read_text()
    bench.run("validate", "--held", bench.held).ok()


def test_listings_take_their_bug_s_new_words(history):
    plant(history, ["alpha", "beta"])
    history.mine().ok()
    history.run("accept", "--all", "--unvouched").ok()
    alpha, beta = sorted(history.cases("scan"), key=lambda case: -len(case["bugs"]))
    edit_bug(history.root / f"benchmark/truth/{beta['id']}.yaml", description="A part of a page is lost")
    assert "run `needleboard rescore`" in history.run("accept", "--all", "--unvouched").ok().out
    assert "A part of a page is lost" in (history.root / f"benchmark/truth/{alpha['id']}.yaml").read_text()
    assert "Listed" not in history.run("accept", "--all", "--unvouched").ok().out


@pytest.mark.parametrize(("tracks", "left"), [(["scan"], ["scan"]), (["scan", "review"], ["review"])])
def test_a_promoted_bug_counts_once_after_its_fix_is_mined(history, tracks, left):
    history.commit("Add modules", {f"shop/{name}.py": module(name) for name in ("alpha", "beta")})
    fix(history, "alpha")
    history.mine().ok()
    history.run("accept", "--all", "--unvouched").ok()
    [first] = history.cases("scan")
    path = history.root / f"benchmark/truth/{first['id']}.yaml"
    promoted = {
        "id": "b2",
        "description": "A page is lost",
        "locations": [{"file": "shop/beta.py", "line": 9}],
    }
    write(path, {"bugs": [*first["bugs"], promoted]})
    before = path.read_text()
    fix(history, "beta")
    history.mine().ok()
    [draft] = (case["id"] for case in history.cases("scan") if case.get("draft"))
    file = history.root / f"benchmark/cases/{draft}.yaml"
    write(file, yaml.safe_load(file.read_text()) | {"tracks": tracks})
    assert "if it is another bug" in history.run("accept", "--all", "--unvouched").ok().err
    history.run("accept", "--all", "--unvouched").ok()
    assert sum(bug.get("counts", True) for case in history.cases("scan") for bug in case["bugs"]) == 2
    [second] = (case for case in history.cases(left[0]) if case["id"] == draft)
    assert (second["tracks"], len(second["bugs"]), path.read_text()) == (left, 1, before)
