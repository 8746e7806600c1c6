"""What `mine --hold` drafts."""

import os
import subprocess
import sys

import pytest

from support.bench import needleboard, write
from support.history import History, fix, module, plant
from support.programs import require

NAMES = ["alpha", "beta", "gamma"]


def bugs_by_file(history):
    return {case["scope"][0]: case["bugs"] for case in history.held_cases() if case["bugs"]}


def test_the_commit_with_the_most_cases_is_chosen_over_one_with_more_bugs(history):
    text = "".join(f"{name}_size = {name}_total // 2\n" for name in ("north", "south", "east", "west"))
    history.commit("Add maps", {"shop/maps.py": text})
    for _ in range(4):
        history.commit("Fix a size", {"shop/maps.py": (text := text.replace("// 2", "/ 2", 1))})
    plant(history, NAMES)
    history.commit("Add a late module", {"shop/late.py": module("late")})
    fix(history, "late")
    history.mine("--hold").ok()
    assert sorted(bugs_by_file(history)) == [f"shop/{name}.py" for name in NAMES]


def test_a_large_file_is_split_and_a_fifth_of_the_cases_are_controls_like_the_rest(history):
    names = [f"part{letter}" for letter in "abcdefghijkl"]

    def core(fixed):
        return "\n\n".join(module(name, fixed=name in fixed) for name in names)

    stubs = {"shop/core.pyi": core(()), "shop/__init__.py": "from .core import *\n"}
    history.commit("Add modules", {"shop/core.py": core(())} | stubs)
    for number in range(8):
        history.commit(f"Fix {names[number]}", {"shop/core.py": core(names[: number + 1])})
    history.mine("--hold").ok()
    cases, lines = history.held_cases(), core(()).split("\n")
    assert sorted(len(case["bugs"]) for case in cases) == [0] * 2 + [1] * 8
    for case in cases:
        [at] = case["lines"]
        assert case["scope"] == [at["file"]] == ["shop/core.py"] and lines[at["line"] - 1].startswith("def ")
        assert all(at["line"] <= bug["locations"][0]["line"] <= at["end_line"] for bug in case["bugs"])
    history.run("accept", "--all", "--unvouched").ok()
    assert "0 warnings" in history.run("validate", "--held", history.held).ok().out
    # A tool that reads the whole file loses nothing by reporting the other stretches' bugs.
    assert {len(case["bugs"]) for case in history.held_cases()} == {8}


def test_a_snapshot_takes_the_last_two_years_unless_told_otherwise(history):
    plant(history, NAMES, ["late"])
    history.days += 740
    fix(history, "late")
    assert (
        "4 drafts" in history.mine("--hold", "--since", "2020-01-01", "--controls", 0, "--dry-run").ok().out
    )
    history.mine("--hold").ok()
    assert list(bugs_by_file(history)) == ["shop/late.py"]


def test_a_bug_is_placed_where_it_stands_in_the_snapshot_and_its_fix_applies_there(history, tmp_path):
    plant(history, ["alpha"], ["beta"])
    above = "import os\n\nLIMIT = os.cpu_count()\n\n\n"
    history.commit("Move beta", {"shop/beta.py": None, "lib/beta.py": module("beta", above=above)})
    history.commit("Fix beta", {"lib/beta.py": module("beta", fixed=True, above=above)})
    history.mine("--hold").ok()
    [bug], [files] = bugs_by_file(history)["shop/beta.py"], history.snapshots()
    assert bug["locations"] == [{"file": "shop/beta.py", "line": 9}]
    assert bug["excerpt"] == {"file": "shop/beta.py", "code": files["shop/beta.py"]}
    path = write(tmp_path / "code/shop/beta.py", files["shop/beta.py"])
    subprocess.run(["git", "apply"], input=bug["fix"].encode(), cwd=tmp_path / "code", check=True)
    assert path.read_text() == module("beta", fixed=True)


@pytest.mark.usefixtures("at_a_terminal")
@pytest.mark.parametrize("later", ["line", "neighbour", "name", "named origin"])
def test_a_bug_that_came_after_the_snapshot_is_not_in_it(history, later):
    plant(history, NAMES, ["late"])
    path, original = "shop/late.py", module("late")
    fixed, message = module("late", fixed=True), "Fix late"
    if later == "line":
        history.commit("Rework", {path: original.replace("// size", "% size")})
    elif later == "neighbour":
        history.commit("Rework", {path: original.replace("int(total)", "total - 1")})
        fixed = fixed.replace("int(total)", "total - 1")
    elif later == "name":
        history.commit("Rework", {path: f"SPARE = 1\n{original}"})
        fixed = "SPARE = 1\n" + original.replace("// size", "// size + SPARE")
    else:
        message += f"\n\nFixes: {history.commit('Rework', {'shop/cart.py': 'SIZE = 0'})}"
    history.commit(message, {path: fixed})
    assert "1  its bug is not in the chosen commit" in history.mine("--hold").ok().out
    assert sorted(bugs_by_file(history)) == [f"shop/{name}.py" for name in NAMES]


def test_a_bug_in_two_subsystems_counts_once_and_neither_is_called_clean(history):
    history.commit("Add modules", {f"shop/{name}.py": module(name) for name in NAMES})
    fix(history, "alpha", {"shop/beta.py": module("beta", fixed=True)})
    history.mine("--hold", "--controls", 3).ok()
    cases = {case["scope"][0]: len(case["bugs"]) for case in history.held_cases()}
    assert cases == {"shop/alpha.py": 1, "shop/gamma.py": 0}


def test_scopes_do_not_depend_on_where_the_bugs_are(tmp_path):
    names, scopes = [f"part{letter}" for letter in "abcdefg"], []
    for buggy in (names[:2], names[4:]):
        history = History(tmp_path / buggy[0])
        plant(history, buggy, set(names) - set(buggy))
        history.mine("--hold", "--scope-files", 2, "--controls", 9).ok()
        scopes.append(sorted(case["scope"] for case in history.held_cases()))
    assert scopes[0] == scopes[1] and len(scopes[0]) == 4


@pytest.mark.usefixtures("at_a_terminal")
def test_controls_are_limited_on_request_and_left_out_where_they_would_stand_out(history):
    plant(history, ["delta"], ["alpha", "beta", "gamma"])
    assert "2 drafts (2 on scan; 1 clean)" in history.mine("--hold", "--controls", 1, "--dry-run").ok().out
    assert (
        "their scope would set them apart"
        in history.mine("--hold", "--scope-files", 2, "--controls", 1).ok().out
    )
    assert [len(case["bugs"]) for case in history.held_cases()] == [1]


def with_tests(history):
    """Alpha and beta are fixed with a test each, in one file. Gamma and delta are fixed without."""
    tests = "import shop.alpha, shop.beta\n\n\ndef test_first():\n    assert shop.alpha.alpha_first([1])\n"
    names = [*NAMES, "delta", "quiet", "still", "calm", "mild"]
    history.commit("Add modules", {f"shop/{name}.py": module(name) for name in names})
    history.commit("Add tests", {"tests/test_shop.py": tests})
    for name in ("alpha", "beta"):
        tests += f"\n\ndef test_{name}():\n    assert shop.{name}.{name}_pages(3, 2) == 2\n"
        fix(history, name, {"tests/test_shop.py": tests})
    for name in ("gamma", "delta"):
        fix(history, name)
    require("bwrap")
    history.mine(
        "--hold",
        "--controls",
        4,
        "--test-command",
        f"{sys.executable} -m pytest --disable-plugin-autoload -rA {{files}}",
    ).ok()


def test_the_fix_track_has_as_many_of_the_clean_cases_as_of_the_others(history):
    with_tests(history)
    kinds = [(bool(case["bugs"]), "repair" in case["tracks"]) for case in history.held_cases()]
    assert sorted(kinds) == [(buggy, fixing) for buggy in (0, 1) for fixing in (0, 1) for _ in range(2)]
    assert len({case["environment"] for case in history.held_cases()}) == 1
    history.run("accept", "--all", "--unvouched").ok()
    history.run("validate", "--held", history.held).ok()


def test_checks_fail_on_the_snapshot_and_pass_with_that_case_s_fix_alone(history, tmp_path):
    with_tests(history)
    [case] = [case for case in history.held_cases() if case["scope"] == ["shop/beta.py"]]
    for path, text in (history.snapshots()[0] | case["checks"]["files"]).items():
        write(tmp_path / "code" / path, text)

    def passes(check):
        command = [sys.executable, "-B", "-m", "pytest", *case["checks"][check]["tests"]]
        return not subprocess.run(command, cwd=tmp_path / "code", capture_output=True, check=False).returncode

    assert "test_alpha" not in case["checks"]["files"]["tests/test_shop.py"]
    assert (passes("target"), passes("preservation")) == (False, True)
    subprocess.run(["git", "apply"], input=case["bugs"][0]["fix"].encode(), cwd=tmp_path / "code", check=True)
    assert (passes("target"), passes("preservation")) == (True, True)


@pytest.mark.usefixtures("at_a_terminal")
def test_it_counts_the_cases_that_a_ranking_lacks_over_all_repositories(history, tmp_path):
    plant(history, NAMES)
    out = history.mine("--hold").ok().out
    assert "scan has 3 held cases with bugs, drafts included. A ranking needs 7 more" in out
    assert "no totals of fewer than 5" in out
    other = History(tmp_path / "other")
    other.root = history.root
    plant(other, [f"part{letter}" for letter in "abcdefg"])
    out = other.mine("--hold", "--name", "other").ok().out
    assert "10 held cases with bugs, drafts included. They can detect a gap of about 65 points" in out
    assert "a gap of 10 points needs about 258 more" in out


@pytest.mark.parametrize("options", [(), ("--hold",)])
@pytest.mark.parametrize("after_init", [False, True])
def test_mining_makes_the_held_folder_and_one_key(history, options, after_init):
    plant(history, NAMES)
    history.mine(*options, "--dry-run").ok()
    assert not history.root.exists() and not history.held.exists()
    if after_init:
        needleboard("init", history.root).ok()
    for _ in range(2):
        history.mine(*options).ok()
    assert (history.held / "key.txt").read_text().count("AGE-SECRET-KEY") == 1
    assert (history.root / "benchmark/benchmark.yaml").read_text().count("age1") == 1
    history.run("accept", "--all", "--unvouched").ok()
    history.run("validate", "--held", history.held).ok()
    history.run("build").ok()


def test_a_lost_held_folder_stops_only_held_drafts(history, tmp_path):
    plant(history, NAMES)
    history.mine("--limit", 1).ok()
    history.held.rename(tmp_path / "elsewhere")
    assert "2 new fixes" in history.mine().ok().out
    assert "is not there" in history.mine("--hold").err
    assert not history.held.exists()


def test_no_held_folder_is_made_inside_a_git_repository(history):
    plant(history, NAMES)
    history.root = history.path / "bench"
    assert "would lie in the git repository" in history.mine("--hold").err
    assert "No held folder was made" in history.mine().ok().out
    assert not (history.path / "bench-held").exists()


def test_options_that_do_not_fit(history):
    plant(history, NAMES)
    assert history.mine("--hold", "--clone", "https://example.com/shop").code == 2
    assert history.mine("--scope-files", 1).code == 2
    settings = {"format": 1, "name": "Old", "tracks": {"review": {"task": "find"}}}
    write(history.root / "benchmark/benchmark.yaml", settings)
    assert "add `scan: {task: find}`" in history.mine("--hold").err


def test_a_fix_may_also_edit_a_file_whose_name_is_not_utf_8(history):
    settings = os.fsdecode(b"caf\xe9.ini")
    history.commit("Add alpha", {"shop/alpha.py": module("alpha"), settings: "size=1\n"})
    fix(history, "alpha", {settings: "size=2\n"})
    history.mine("--snapshot", "--controls", 0).ok()
    assert history.only_bug("scan")["locations"] == [{"file": "shop/alpha.py", "line": 9}]
