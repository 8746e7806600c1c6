"""Which commits become cases, which are set aside, and what a second run adds."""

import pytest
import yaml

from support.bench import needleboard, write
from support.history import CART, FIXED, PAGING

FILE = "shop/paging.py"


def reason_for(history, sha, *arguments):
    """The heading under which `--explain` lists a commit, with the commit's own line."""
    heading = None
    for line in history.mine("--explain", "--dry-run", *arguments).out.splitlines():
        if line.startswith(f"         {sha[:10]}"):
            return f"{heading} {line}"
        heading = line if line[:7].strip().isdigit() else heading
    return "drafted"


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("fix(paging): round up", "drafted"),
        ("fix: crash in the grammar parser", "drafted"),
        ("Round up\n\nFixes #12", "drafted"),
        ("Bug 1234 - round up", "drafted"),
        ("feat: add pages, and fix the last one", "drafted"),
        ("Round up", "does not say"),
        ("Add a prefix and a fixture for debugging", "does not say"),
        ("fixup! Add paging", "does not say"),
        ("refactor(paging)!: round up", "does not say"),
        ('Revert "Fix paging"', "a revert"),
    ],
)
def test_messages(history, message, reason):
    assert reason in reason_for(history, history.bug(message=message)[1])


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"README.md": "New\n", "docs/conf.py": "x = 1\n"}, "no source code"),
        ({"package-lock.json": "{}\n", "requirements.txt": "yaml\n"}, "no source code"),
        ({"tests/test_a.py": "x = 1\n", "core/benches/a.py": "x = 1\n"}, "no source code"),
        ({"logo.png": b"\0\1"}, "no source code"),
        ({"shop/cart.py": CART.encode("utf-16")}, "no source code"),
        ({".github/ci.yml": "on: push\n", "vendor/a.py": "x = 1\n"}, "no source code"),
        ({}, "no source code"),
        ({"shop/cart.pyi": "x: int\n", "cart.d.ts": "size(): number;\n"}, "no source code"),
        (
            {"shop/cart.py": "# Sums.\n" + CART.replace("(prices)\n", "(\n        prices\n    )\n")},
            "no existing line",
        ),
        ({"shop/cart.py": None, "shop/basket.py": CART}, "no existing line"),
        ({f"shop/m{n}.py": "x = 1\n" for n in range(6)}, "(6 files, over the limit of 5)"),
        ({"shop/cart.py": CART + "x = 1\n" * 101}, "(101 lines, over the limit of 100)"),
    ],
)
def test_changes(history, files, reason):
    assert reason in reason_for(history, history.commit("Fix the shop", files))
    assert not history.root.exists()


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"tests/test_a.py": "x = 1\n"}, "drafted"),
        ({"CHANGES.rst": "- Round up.\n"}, "drafted"),
        ({"README.md": "It rounds up.\n"}, "does not say"),
        (
            {"tests/test_a.py": "x = 1\n", FILE: PAGING + "\n\ndef last():\n    pass\n"},
            "only adds definitions",
        ),
    ],
)
def test_a_test_or_a_changelog_makes_a_candidate_whatever_the_message(history, files, reason):
    history.commit("Add paging", {FILE: PAGING})
    commit = history.commit("Issue 12: f should give nothing for empty input", {FILE: FIXED} | files)
    assert reason in reason_for(history, commit)


def test_tests_within_a_rust_file_do_not_make_a_fix_sprawl(history):
    code = "fn pages() -> u8 {{\n    {}\n}}\n\n#[cfg(test)]\nmod tests {{\n{}}}\n"
    history.commit("Add paging", {"src/pages.rs": code.format(1, "")})
    fix = history.commit("Round up", {"src/pages.rs": code.format(2, "    check();\n" * 120)})
    assert reason_for(history, fix) == "drafted"


def test_match_replaces_the_usual_words(history):
    _, usual = history.bug()
    _, own = history.bug("seiten", "Fehler behoben")
    assert reason_for(history, own, "--match", "^fehler") == "drafted"
    assert "does not say" in reason_for(history, usual, "--match", "^fehler")


@pytest.mark.parametrize("marked", [True, False])
def test_a_backport_is_one_case(history, marked):
    history.commit("Add paging", {FILE: PAGING})
    history.git("branch", "stable")
    fix = history.commit("Fix paging", {FILE: FIXED})
    history.git("switch", "--quiet", "stable")
    history.commit("Prepare a release", {FILE: "VERSION = 1\n" + PAGING})
    history.git("cherry-pick", *["-x"] * marked, fix)
    history.merge("stable", "Merge branch 'stable'")
    assert "1  a backport or repeat of another fix" in history.mine().ok().out
    assert (history.only_bug("scan")["mined"]["fix_commit"] == fix) == marked


def test_a_reverted_fix_is_no_case(history):
    _, fix = history.bug()
    history.git("revert", "--no-edit", fix)
    assert "the fix was reverted later" in reason_for(history, fix)


@pytest.mark.parametrize(
    ("message", "whole"),
    [
        ("Merge pull request #7 from ada/pages\n\nFix the lost last page", True),
        ("Merge branch 'bugfix/last-page'", True),
        ("Merge pull request #7 from ada/pages\n\nRework pages", True),
        ("Merge pull request #7 from fix/pages\n\nchore: rework pages", True),
        ("Merge branch 'pages' into fix-all", False),
    ],
)
def test_a_merge_is_one_candidate_unless_it_only_joins_branches(history, message, whole):
    history.commit("Add paging", {FILE: PAGING})
    history.git("switch", "--quiet", "--create", "pages")
    inner = history.commit("Fix rounding", {FILE: FIXED})
    history.commit("More", {"tests/test_a.py": "def test_a():\n    pass\n"})
    history.git("switch", "--quiet", "main")
    history.commit("Set a size", {FILE: "SIZE = 1\n" + PAGING})
    merge = history.merge("pages", message)
    for _ in range(2):
        assert ("2  part of a change that was merged as one" in history.mine().ok().out) == whole
    bug = history.only_bug("scan")
    assert (bug["mined"]["fix_commit"], bug["locations"][0]["line"]) == ((merge, 6) if whole else (inner, 5))


def test_commit_takes_one_fix_on_the_maintainers_word(history):
    history.bug()
    history.commit("Add limits", {"limits.yaml": "size: 0\n"})
    fix = history.commit("wip", {"limits.yaml": "size: 10\n"})
    history.mine("--commit", fix[:8]).ok()
    assert history.only_bug("scan")["locations"] == [{"file": "limits.yaml", "line": 1}]
    assert "scope" not in history.cases("scan")[0]
    result = history.mine("--commit", history.commit("Fix words", {"README.md": "Words\n"}))
    assert result.code == 1 and "gives no new case: no source code changes" in result.err


def test_a_second_run_adds_only_what_is_new(history):
    fixes = [history.bug(name)[1] for name in "abc"]
    history.mine("--limit", 1).ok()
    assert history.only_bug("scan")["mined"]["fix_commit"] == fixes[2]
    for path in history.root.glob("benchmark/**/*.yaml"):
        path.write_text(f"# Checked.\n{path.read_text()}")
    before = history.files()
    assert "Nothing new to draft" in history.mine("--limit", 1).ok().out
    assert history.files() == before
    assert "1 new fix, 1 mined before" in history.mine("--since", "2024-01-05").ok().out
    assert history.files().items() > before.items() and len(history.cases("scan")) == 2


def test_a_new_bug_in_an_existing_review_case_is_left_to_the_maintainer(history):
    history.bug()
    history.mine().ok()
    history.commit("Fix a crash", {FILE: FIXED.replace("items[0]", "items and items[0]")})
    [review] = history.cases("review")
    assert f"add this bug to the truth of {review['id']} yourself" in history.mine().ok().out
    assert history.cases("review") == [review] and len(history.cases("scan")) == 2


def test_held_cases_are_never_drafted_again_in_the_open(history, tmp_path):
    history.commit("Add tax", {"shop/tax.py": "RATE = 2\n"})
    history.bug()
    history.mine("--controls", 1).ok()
    # With a smaller scope than the other case, the control could not be held.
    scope = max((case["scope"] for case in history.cases("scan")), key=len)
    for case in history.cases("scan"):
        path = history.root / f"benchmark/cases/{case['id']}.yaml"
        write(path, yaml.safe_load(path.read_bytes()) | {"scope": scope})
    history.run("accept", "--all", "--unvouched").ok()
    held = history.held.rename(tmp_path / "held")
    ids = [case["id"] for track in ("scan", "review") for case in history.cases(track)]
    assert len(ids) == 4
    history.run("hold", "--held", held, *ids).ok()
    result = history.mine()
    assert result.code == 1 and "would be drafted again in the open" in result.err
    assert "Nothing new to draft" in history.mine("--held", held, "--controls", 2).ok().out


def hold_one_fix(history):
    """Mine a fix and hold its cases. Returns the fix, and the options that name the held folder."""
    _, fix = history.bug()
    history.mine().ok()
    history.run("accept", "--all", "--unvouched").ok()
    held = history.held
    history.run("hold", "--held", held, *(history.cases(track)[0]["id"] for track in ("scan", "review"))).ok()
    return fix, ("--held", held)


def test_a_held_fix_is_known_under_another_name_of_the_repository(history):
    _, held = hold_one_fix(history)
    assert "0 new fixes, 1 mined before" in history.mine(*held, "--name", "clone").ok().out
    assert not history.cases("scan")


def test_another_bug_of_a_held_change_is_neither_drafted_nor_logged(history, monkeypatch):
    fix, held = hold_one_fix(history)
    second = history.commit("Fix a crash", {FILE: FIXED.replace("items[0]", "items and items[0]")})
    history.commit("Add a copy", {"old/paging.py": PAGING})
    repeat = history.commit("Fix the copy", {"old/paging.py": FIXED})
    log = history.mine(*held, "--explain").ok().text + history.mine(*held, "--commit", repeat).text
    assert not history.cases("scan")
    assert not any(secret in log for secret in (fix[:10], second[:10], "Fix a crash", "Fix the copy"))
    monkeypatch.setenv("NEEDLEBOARD_SHOW_HELD", "1")
    assert "Fix a crash (a held case reviews the same change" in history.mine(*held).ok().out


def test_controls_are_code_that_no_later_fix_touched(history):
    clean = history.commit("Add tax", {"shop/tax.py": "RATE = 2\n"})
    history.commit("Add stock", {"shop/stock.py": "LEFT = 1\n"})
    history.commit("Add paging", {FILE: PAGING})
    history.commit("Drop stock", {"shop/stock.py": None})
    history.commit("Add names", {"shop/names.py": "NAME = 1\n"})
    history.commit("Fix paging", {FILE: PAGING.replace("    head =", "    assert items\n    head =")})
    history.commit("Rework names", {"shop/names.py": "TITLE = 2\n"})
    out = history.mine("--controls", 3).ok().out
    assert "Only 1 of the 3 controls wanted for review" in out
    [scan], [review] = ([c for c in history.cases(track) if not c["bugs"]] for track in ("scan", "review"))
    assert (review["commit"], scan["scope"]) == (clean, ["shop/cart.py", "shop/tax.py"])
    for track in ("scan", "review"):
        assert len({(len(case["id"]), *case) for case in history.cases(track)}) == 1
    assert "Nothing new" in history.mine("--controls", 3).ok().out


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (("--commit", "nonesuch"), 1, "`nonesuch` is not a commit"),
        (("--rev=--all",), 1, "`--all` is not a commit"),
        (("--since", "2030-01-01"), 1, "no commit gives a case"),
        (("--match", "("), 2, "not a regular expression"),
        (("--clone", "https://ada:secret@example.com/shop"), 2, "cases are public"),
        (("--name", " "), 2, "one line of text"),
    ],
)
def test_bad_options_write_nothing(history, arguments, code, said):
    history.bug()
    result = history.mine(*arguments)
    assert result.code == code and said in result.err
    assert not history.root.exists()


def test_bad_places(history, tmp_path):
    history.bug()
    assert "no such folder" in needleboard("mine", tmp_path / "x", "--into", history.root).err
    assert "not a git repository" in needleboard("mine", tmp_path, "--into", history.root).err
    assert "a folder of its own" in needleboard("mine", history.path, "--root", history.path).err
    settings = history.root / "benchmark/benchmark.yaml"
    write(settings, {"format": 1, "name": "Old", "tracks": {"hunt": {"task": "find"}}})
    assert "add `scan: {task: find}`" in history.mine().err
    write(settings, {"format": 1, "name": "Old", "tracks": {"scan": {"task": "find"}}})
    assert "has no environment `none`" in history.mine("--environment", "none").err
    assert "Wrote 1 draft (1 on scan)" in history.mine().ok().out
    # A case that names no tracks would join a new one.
    write(history.root / "benchmark/cases/old.yaml", {"repo": "old", "language": "c", "draft": True})
    assert "`repair: {task: fix}`" in history.mine("--test-command", "pytest").err


def test_a_pattern_that_python_cannot_count_is_misuse(history):
    assert history.mine("--match", "a{99999999999999999999}").code == 2


def test_a_fix_too_large_to_store_is_set_aside(history):
    history.commit("Add paging", {"shop/paging.py": PAGING, "data.json": "1" * 9_000_000})
    history.commit("Fix the lost last page", {"shop/paging.py": FIXED, "data.json": "2" * 9_000_000})
    result = history.mine("--explain")
    assert result.code == 1 and "its diff is larger than 5 MiB" in result.out
