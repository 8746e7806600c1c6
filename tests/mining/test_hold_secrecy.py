"""Nothing public gives a mined, held bug away."""

import shutil
from difflib import SequenceMatcher
from itertools import permutations

import pytest
import yaml

from support.bench import write
from support.history import fix, module, plant

NAMES = ["alpha", "beta", "gamma", "delta"]


@pytest.fixture
def fixes(history):
    return plant(history, NAMES, ["quiet", "still"])


@pytest.fixture
def drafted(history, fixes):
    history.mine("--hold").ok()
    return history


def lines_that_differ(snapshots):
    """The attack: every line of a snapshot that another snapshot has otherwise."""
    found = set()
    for ours, theirs in permutations(snapshots, 2):
        for path in ours.keys() & theirs.keys():
            matcher = SequenceMatcher(None, ours[path].split("\n"), theirs[path].split("\n"))
            found |= {(path, start + 1) for tag, start, *_ in matcher.get_opcodes() if tag != "equal"}
    return found


def test_a_case_for_each_fix_falls_to_a_diff_and_cannot_be_held(history, fixes):
    history.mine().ok()
    history.run("accept", "--all", "--unvouched").ok()
    paths = [f"shop/{name}.py" for name in NAMES]
    cases = history.cases("scan")
    code = [{path: history.git("show", f"{case['commit']}:{path}") for path in paths} for case in cases]
    assert lines_that_differ(code) == {(path, 9) for path in paths[:-1]}
    assert "has the fix for a bug" in history.run("hold", *(case["id"] for case in cases)).err


def test_diffing_the_public_snapshots_gains_nothing(drafted, fixes):
    drafted.run("accept", "--all", "--unvouched").ok()
    drafted.commit("Add a late module", {"shop/late.py": module("late")})
    fix(drafted, "late")
    for options in (("--hold",), ("--hold", "--name", "fork"), ("--controls", 2), ("--name", "fork")):
        drafted.mine(*options).ok()
    drafted.run("accept", "--all", "--unvouched").ok()
    cases = drafted.held_cases()
    assert sum(len(case["bugs"]) for case in cases) == len(NAMES)
    assert not drafted.cases("scan") and not drafted.cases("review")
    assert len({case["source"] for case in cases}) == len(drafted.snapshots()) == 1
    assert not lines_that_differ(drafted.snapshots())
    assert "0 warnings" in drafted.run("validate", "--held", drafted.held).ok().out
    drafted.run("build").ok()
    public = b"".join(drafted.files().values()).decode(errors="replace") + str(drafted.snapshots())
    hashes = [sha[:7] for sha in drafted.git("rev-list", "HEAD").split()]
    assert not [secret for secret in (*hashes, "-(-", "last page of") if secret in public]


def test_public_case_files_differ_only_in_their_scopes(drafted):
    cases = [yaml.safe_load(path.read_bytes()) for path in drafted.root.glob("benchmark/cases/*")]
    rest = [case | {"scope": len(case["scope"])} for case in cases]
    assert len(rest) == 5 and all(case == rest[0] for case in rest)
    assert set(rest[0]) == {"repo", "language", "held", "draft", "source", "scope", "tracks"}
    assert not (drafted.root / "benchmark/truth").exists()


def test_a_log_shows_nothing_of_the_truth_and_a_terminal_shows_it(history, fixes, monkeypatch):
    log = history.mine("--hold", "--explain", "--dry-run").ok().text + history.mine("--hold").ok().text
    log += history.run("accept").ok().text
    secrets = [*(sha[:10] for sha in fixes), "last page", "clean", ":9", "4 new"]
    assert not [secret for secret in secrets if secret in log]
    assert "scan has about 4 held cases with bugs" in log and log.count("truth is held.") == 5
    monkeypatch.setenv("NEEDLEBOARD_SHOW_HELD", "1")
    out = history.run("accept").ok().out
    assert "shop/alpha.py:9" in out and out.count("A clean control") == 1


def test_accepting_seals_the_cases_and_needs_the_held_folder(drafted, tmp_path):
    moved = drafted.held.rename(tmp_path / "moved")
    assert "Its truth is held." in drafted.run("accept").ok().out
    for options in (("--all",), ("--all", "--reject")):
        assert "name it with --held" in drafted.run("accept", *options).err
    assert "Accepted 5 cases" in drafted.run("accept", "--all", "--unvouched", "--held", moved).ok().out
    assert len(yaml.safe_load((drafted.root / "benchmark/seals.yaml").read_bytes())["seals"]) == 5


def test_rejecting_the_last_draft_removes_the_snapshot_and_frees_the_repository(drafted):
    first = drafted.held_cases()[0]["id"]
    drafted.run("accept", "--reject", first).ok()
    assert len(drafted.snapshots()) == 1 and not list(drafted.held.glob(f"truth/{first}*"))
    assert "Nothing new to draft" in drafted.mine("--hold").ok().out
    drafted.run("accept", "--reject", "--all").ok()
    assert not drafted.snapshots() and not list(drafted.held.glob("truth/h-*"))
    assert "Wrote 5 drafts" in drafted.mine("--hold").ok().out


@pytest.mark.parametrize("how", ["prompt", "commit", "left as drafts"])
def test_drafts_that_came_to_tell_are_not_accepted(drafted, fixes, how):
    buggy = [case["id"] for case in drafted.held_cases() if case["bugs"]]
    path = drafted.root / f"benchmark/cases/{buggy[0]}.yaml"
    if how == "prompt":
        write(path, path.read_text() + "prompt: Look closely.\n")
    elif how == "commit":
        write(drafted.root / "benchmark/notes.md", f"See {fixes[0]}.\n")
    before = drafted.files()
    result = drafted.run("accept", *(buggy if how == "left as drafts" else ["--all", "--unvouched"]))
    assert ("names the commit" if how == "commit" else "sets the clean held cases apart") in result.err
    assert drafted.files() == before


@pytest.mark.parametrize("by_address", [False, True])
def test_an_open_draft_on_a_later_commit_stops_either_from_being_accepted(drafted, fixes, by_address):
    held = [case["id"] for case in drafted.held_cases()]
    clone = drafted.path.as_uri() if by_address else "../shop"
    case = {"repo": "shop", "language": "python", "draft": True, "clone": clone, "commit": fixes[0]}
    write(drafted.root / "benchmark/cases/later.yaml", case)
    write(drafted.root / "benchmark/truth/later.yaml", {"bugs": []})
    for names in (["later"], held):
        assert "would give a held case away" in drafted.run("accept", *names).err
    shutil.rmtree(drafted.held)
    assert "name it with --held" in drafted.run("accept", "later").err


def test_bugs_that_open_cases_show_fixed_cannot_be_held(history, fixes):
    history.mine("--commit", fixes[-1]).ok()
    before = history.files()
    assert "give away every bug that could be held" in history.mine("--hold").err
    assert history.files() == before


def test_bugs_that_were_fixed_after_every_open_case_can_be_held(history, fixes):
    history.mine("--commit", fixes[0]).ok()
    history.mine("--hold").ok()
    history.run("accept", "--all", "--unvouched").ok()
    buggy = sorted(case["scope"][0] for case in history.held_cases() if case["bugs"])
    assert buggy == sorted(f"shop/{name}.py" for name in NAMES[1:])
    history.run("validate", "--held", history.held).ok()


def test_a_bug_whose_fix_stands_elsewhere_in_the_snapshot_is_left_out_alone(history):
    history.commit("Add a copy", {"old/copy.py": module("alpha", fixed=True)})
    plant(history, NAMES[::-1])
    history.mine("--hold").ok()
    cases = {case["scope"][0]: len(case["bugs"]) for case in history.held_cases()}
    assert "shop/alpha.py" not in cases and sum(cases.values()) == 3


def test_a_fix_of_indentation_alone_is_seen_in_another_snapshot(history):
    loop = "def run(jobs):\n    for job in jobs:\n        job.start()\n{}return jobs\n"
    history.commit("Add jobs", {"shop/jobs.py": loop.format(" " * 8), "shop/beta.py": module("beta")})
    history.commit("Fix an early return", {"shop/jobs.py": loop.format(" " * 4)})
    fix(history, "beta")
    history.mine().ok()
    history.run("accept", "--reject", *(case["id"] for case in history.cases("review"))).ok()
    history.run("accept", "--all", "--unvouched").ok()
    result = history.run("hold", *(case["id"] for case in history.cases("scan")))
    assert "differs on the lines of a bug" in result.err
