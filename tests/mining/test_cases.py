"""What a fix becomes: its lines, its origin, its scope and its tests."""

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from needleboard.mining.scopes import _split
from support.history import CART, FIXED, PAGING, History
from support.programs import require

FILE = "shop/paging.py"
OLD_TEST = "from shop.paging import *\n\n\ndef test_first():\n    assert first([1]) == 1\n"
NEW_TEST = (
    OLD_TEST + "\n\nclass TestPages:\n    def test_partial(self):\n        assert page_count(3, 2) == 2\n"
)


def test_a_fix_gives_a_scan_at_its_parent_and_a_review_of_its_origin(history):
    origin = history.commit("Add paging", {FILE: PAGING, "tests/test_paging.py": OLD_TEST})
    parent = history.commit("Set a default size", {FILE: "SIZE = 10\n\n" + PAGING})
    files = {FILE: "SIZE = 10\n\n" + FIXED, "tests/test_paging.py": NEW_TEST, "README.md": "Fixed\n"}
    message = "Fix the lost last page\n\nDivision rounded down.\n\nSigned-off-by: Ada <ada@example.com>"
    fix = history.commit(message, files | {"uv.lock": "x\n"})

    assert "Wrote 2 drafts (1 on scan, 1 on review) to a new benchmark" in history.mine().ok().out

    [scan], [review] = history.cases("scan"), history.cases("review")
    assert (scan["commit"], scan["clone"], scan["language"]) == (parent, "../shop", "python")
    assert scan["draft"] and scan["scope"] == ["shop/cart.py", FILE]
    bug = history.only_bug("scan")
    assert bug["description"] == "Fix the lost last page. Division rounded down."
    assert bug["locations"] == [{"file": FILE, "line": 7}]
    assert bug["excerpt"]["code"].split("\n")[6] == "    pages = total // size"
    assert bug["fixed_on"] == "2024-01-04"
    assert bug["fix"].count("diff --git") == 1
    assert bug["mined"] | {"fingerprint": ""} == {
        "fix_commit": fix,
        "fingerprint": "",
        "added": 1,
        "removed": 1,
        "introduced_by": origin,
        "confidence": "high",
        "tests": ["tests/test_paging.py"],
        "message": bug["description"],
    }
    assert review["commit"] == origin
    assert review["bugs"][0]["locations"] == [{"file": FILE, "line": 5}]
    public = b"".join(text for name, text in history.files().items() if "/truth/" not in name).decode()
    assert "+    pages = total // size" in public
    assert fix[:7] not in public and "last page" not in public and "-(-total" not in public
    history.run("validate").ok()


@pytest.mark.parametrize(
    ("fixed", "lines"),
    [
        (FIXED.replace('"""Paging."""\n\n', '"""Pages."""\n# Remark\n'), [5]),
        (FIXED.replace('"""\n\n', '"""\nimport math\n\n') + "\n\ndef helper():\n    return 1\n", [5]),
        (FIXED.replace("head = items[0]", "head = items[ 0 ]  # the first"), [5]),
        (PAGING.replace("    return pages", "    pages += total % size > 0\n    return pages"), [5, 6]),
        (PAGING.replace("    return pages\n", "    return pages\n    close()\n"), [6]),
        (PAGING.replace("    head = items[0]", "    if items:\n        head = items[0]"), [10]),
        (PAGING.replace("    return head", "return head"), [11]),
        (PAGING.replace("    head = items[0]\n", ""), [10]),
        (PAGING.replace("return head\n", "return head or None"), [11]),
    ],
)
def test_the_lines_are_the_code_that_was_wrong(history, fixed, lines):
    history.commit("Add paging", {FILE: PAGING})
    history.commit("Fix paging", {FILE: fixed})
    history.mine().ok()
    [at] = history.only_bug("scan")["locations"]
    assert list(range(at["line"], at.get("end_line", at["line"]) + 1)) == lines


def test_blame_follows_renames_and_reformatting(history):
    origin = history.commit("Add paging", {"pages.py": PAGING})
    history.commit("Move it", {"pages.py": None, FILE: PAGING})
    history.commit("Use tabs", {FILE: PAGING.replace("    ", "\t")})
    listed = history.commit(
        "Reword", {FILE: PAGING.replace("    ", "\t").replace("total // size", "(total // size)")}
    )
    history.commit("List it", {".git-blame-ignore-revs": f"# Style\n{listed}\n{'1' * 40}\nnonsense\n"})
    history.commit("Fix paging", {FILE: None, "shop/pager.py": FIXED.replace("    ", "\t")})
    history.mine().ok()
    assert history.only_bug("scan")["locations"] == [{"file": FILE, "line": 5}]
    assert history.only_bug("review")["locations"] == [{"file": "pages.py", "line": 5}]
    assert history.cases("review")[0]["commit"] == origin


@pytest.mark.parametrize(
    ("between", "fixed", "confidence", "said"),
    [
        (PAGING, PAGING.replace("    head =", "    assert items\n    head ="), "medium", "only inserts"),
        (
            PAGING.replace("head", "top"),
            PAGING.replace("head", "top").replace("[0]", "[1]"),
            "medium",
            "later commits edited",
        ),
        (PAGING.replace("[0]", "[1]"), PAGING, "high", "puts back"),
        (PAGING.replace("[0]", "[1]"), FIXED, "low", "1 of the 2 lines"),
    ],
)
def test_confidence_decides_on_a_review_case(history, between, fixed, confidence, said):
    history.commit("Add paging", {FILE: PAGING})
    history.commit("Rework", {FILE: between})
    history.commit("Fix it", {FILE: fixed})
    out = history.mine().ok().out
    bug = history.only_bug("scan")
    assert bug["mined"]["confidence"] == confidence and said in bug["origin"]
    assert len(history.cases("review")) == (confidence != "low") == ("no review case" not in out)


def test_blame_follows_moved_code(history):
    written = history.commit("Add paging", {FILE: PAGING + "".join(f"N{n} = {n}\n" for n in range(40))})
    rest = (history.path / FILE).read_text().removeprefix(PAGING) + "LAST = 1\n"
    history.commit("Page the cart", {FILE: rest, "shop/cart.py": CART + PAGING})
    history.commit("Fix paging", {"shop/cart.py": CART + FIXED})
    history.mine().ok()
    bug = history.only_bug("review")
    assert (bug["mined"]["introduced_by"], *bug["locations"][0].values()) == (written, FILE, 5)


CALL = "def pages(total, size):\n    return divide(total, size, 'down', strict=False)\n"
WRAPPED = CALL.replace(
    "(total, size, 'down', strict=False)", '(\n  total,\n  size,\n  "down",\n  strict=False,\n)'
)


@pytest.mark.parametrize(
    ("title", "between", "confidence"),
    [
        ("Wrap lines", WRAPPED, "high"),
        ("Update", CALL.replace("'", '"'), "high"),
        ("Update", CALL.replace("total", "count"), "medium"),
    ],
)
def test_a_commit_that_left_the_fault_as_it_was_is_no_origin(history, title, between, confidence):
    origin = history.commit("Add paging", {FILE: CALL})
    history.commit(title, {FILE: between})
    history.commit("Fix rounding", {FILE: between.replace("down", "up")})
    history.mine().ok()
    bug = history.only_bug("review")
    assert (bug["mined"]["introduced_by"], bug["mined"]["confidence"]) == (origin, confidence)
    assert bug["locations"] == [{"file": FILE, "line": 2}]


@pytest.mark.parametrize(("removed", "confidence"), [(5, "high"), (100, "low")])
def test_an_origin_that_rewrites_much_code_is_doubted(history, removed, confidence):
    history.commit("Add sizes", {"shop/old.py": "size = 1\n" * removed})
    history.commit("Page anew", {FILE: CALL, "shop/old.py": None})
    history.commit("Fix rounding", {FILE: CALL.replace("'down'", "modes.up")})
    history.mine("--limit", 1).ok()
    assert history.only_bug("scan")["mined"]["confidence"] == confidence


@pytest.mark.parametrize(
    ("before", "later", "said"),
    [
        ("def pages(total, size):\n    raise NotImplementedError\n", "", "in place of code"),
        ("", "".join(f"N{number} = {number}\n" for number in range(9)), "most of their file is newer"),
    ],
)
def test_an_origin_is_less_sure_among_older_or_newer_code(history, before, later, said):
    history.commit("Start paging", {FILE: before})
    history.commit("Count pages", {FILE: CALL})
    history.commit("Go on", {FILE: CALL + later})
    history.commit("Fix rounding", {FILE: CALL.replace("down", "up") + later})
    history.mine().ok()
    bug = history.only_bug("review")
    assert bug["mined"]["confidence"] == "medium" and said in bug["origin"]


def test_tests_within_a_rust_file_are_not_buggy_lines(history):
    code = "fn pages() -> u8 {\n    1\n}\n\n#[cfg(test)]\nmod tests {\n    fn a() { check(1); }\n}\n"
    history.commit("Add paging", {"src/pages.rs": code})
    history.commit("Don't lose a page", {"src/pages.rs": code.replace("1", "2")})
    history.mine().ok()
    assert history.only_bug("scan")["locations"] == [{"file": "src/pages.rs", "line": 2}]


def test_a_fixes_line_outranks_the_count_of_lines(history):
    history.commit("Add paging", {FILE: PAGING})
    named = history.commit("Rework", {FILE: PAGING.replace("[0]", "[1]")})
    history.commit(f"Take the first\n\nFixes: {named[:12]} (Rework)", {FILE: FIXED})
    history.mine().ok()
    bug = history.only_bug("review")
    assert (bug["mined"]["introduced_by"], bug["mined"]["confidence"]) == (named, "high")
    assert bug["locations"] == [{"file": FILE, "line": 10}]


def test_the_first_commit_is_no_change_to_review(history):
    history.commit("Fix totals", {"shop/cart.py": CART.replace("sum(prices)", "round(sum(prices), 2)")})
    assert "it is the first commit in this clone" in history.mine().ok().out
    assert history.cases("review") == []


def test_two_bugs_of_one_commit_share_a_review_case(history):
    history.bug()
    history.commit("Fix a crash on no items", {FILE: FIXED.replace("items[0]", "items and items[0]")})
    history.mine().ok()
    [review] = history.cases("review")
    assert [(bug["id"], bug["locations"][0]["line"]) for bug in review["bugs"]] == [("b1", 10), ("b2", 5)]
    history.run("validate").ok()


@pytest.mark.parametrize(
    "name", ["a b/c d.py", 'say "hi".py', "größe/页.py", "-rf.py", "[x]*.py", ":(top)x.py", "a b/x b/y.py"]
)
def test_odd_file_names(history, name):
    history.commit("Add paging", {name: PAGING, "logo.png": b"\0\1"})
    history.commit("Fix paging", {name: FIXED, "logo.png": b"\0\2", "x.py": "pass\n"})
    history.mine().ok()
    for track in ("scan", "review"):
        assert history.only_bug(track)["locations"] == [{"file": name, "line": 5}]
    assert name in history.cases("scan")[0]["scope"]
    history.run("validate").ok()


@pytest.mark.parametrize("name", ["line\nbreak.py", os.fsdecode(b"caf\xe9.py")])
def test_a_name_that_no_case_can_hold_is_set_aside_and_left_out_of_scopes(history, name):
    history.commit("Add paging", {name: PAGING})
    history.commit("Fix paging", {name: FIXED})
    history.bug()
    assert "1  a file name has control characters or is not UTF-8" in history.mine().ok().out
    assert history.cases("scan")[0]["scope"] == ["shop/cart.py", FILE]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("Paging", "Pagé\x0c\r\x85\x1b").encode("latin-1"),
        lambda text: text.replace("Paging", "\u2028").rstrip().encode(),
    ],
)
def test_encodings_and_line_ends_keep_their_line_numbers(history, saved):
    history.commit("Add paging", {FILE: saved(PAGING)})
    history.commit("Fix paging", {FILE: saved(FIXED)})
    history.mine().ok()
    for track in ("scan", "review"):
        bug = history.only_bug(track)
        assert bug["locations"] == [{"file": FILE, "line": 5}]
        assert bug["excerpt"]["code"].split("\n")[4] == "    pages = total // size"
    history.run("validate").ok()


def test_the_human_fix_applies_to_the_case(history):
    history.commit("Add paging", {FILE: PAGING.replace("\n", "\r\n")})
    fix = history.commit(
        "Fix paging", {FILE: None, "shop/p.py": FIXED.replace("\n", "\r\n"), "shop/new.py": "x = 1"}
    )
    history.mine().ok()
    history.git("switch", "--quiet", "--detach", history.cases("scan")[0]["commit"])
    patch = history.only_bug("scan")["fix"].encode()
    subprocess.run(
        ["git", "apply", "--index", "--whitespace=nowarn"], input=patch, cwd=history.path, check=True
    )
    assert history.git("diff", "--cached", fix) == ""


def test_git_settings_change_nothing(history, tmp_path, monkeypatch):
    origin, _ = history.bug("größe", "Fix größe")
    history.mine("--controls", 1).ok()
    plain = history.files()
    # With the same held folder, the key is the same too.
    shutil.rmtree(history.root)
    (tmp_path / "ignored").write_text(origin)
    settings = (
        "[diff]\nnoprefix=true\nexternal=false\nsuppressBlankEmpty=true\ncontext=0\nrenames=false\n"
        "[core]\nquotePath=false\nabbrev=20\n[color]\nui=always\n[i18n]\nlogOutputEncoding=latin-1\n"
        f"[log]\nshowSignature=true\n[blame]\nignoreRevsFile={tmp_path}/ignored\n"
    )
    history.git("replace", "--graft", "HEAD")
    (tmp_path / ".gitconfig").write_text(settings)
    (history.path / ".git/config").write_text((history.path / ".git/config").read_text() + settings)
    (history.path / ".gitattributes").write_text("* -diff\n")
    for name, value in {
        "HOME": tmp_path,
        "GIT_DIFF_OPTS": "-u0",
        "GIT_DIR": tmp_path,
        "TZ": "Asia/Tokyo",
    }.items():
        monkeypatch.setenv(name, str(value))
    history.mine("--controls", 1).ok()
    assert history.files() == plain


@pytest.mark.parametrize("form", ["bare", "shallow", "worktree", "subfolder", "sha256"])
def test_kinds_of_clone(tmp_path, form):
    history = History(tmp_path, *["--object-format=sha256"] * (form == "sha256"))
    origin, _ = history.bug()
    copy = tmp_path / "copy"
    making = {
        "bare": ("clone", "--bare", "."),
        "shallow": ("clone", "--depth=2", history.path.as_uri()),
        "worktree": ("worktree", "add"),
    }
    if form in making:
        history.git(*making[form], copy)
    history.path = {"subfolder": history.path / "shop", "sha256": history.path}.get(form, copy)
    out = history.mine().ok().out
    [scan] = history.cases("scan")
    assert (scan["commit"], scan["clone"]) == (origin, "../copy" if form in making else "../shop")
    assert ("The clone is shallow" in out) == (form == "shallow") == (not history.cases("review"))


def test_the_scope_is_the_same_wherever_in_it_the_bug_is(history):
    names = [f"{folder}/m{number}.py" for folder in ("api", "core") for number in range(5)] + ["lone/x.py"]
    history.commit("Add modules", dict.fromkeys(names, PAGING))
    for name in ("core/m0.py", "core/m4.py", "lone/x.py"):
        history.commit("Fix paging", {name: FIXED})
    history.mine("--scope-files", 4).ok()
    scopes = {case["bugs"][0]["locations"][0]["file"]: case["scope"] for case in history.cases("scan")}
    assert scopes["core/m0.py"] == scopes["core/m4.py"] == names[5:10]
    assert scopes["lone/x.py"] == [*names[:5], "lone/x.py", "shop/cart.py"]


@given(st.sets(st.from_regex(r"([abc]/){0,3}[a-z]\.py", fullmatch=True), min_size=8), st.integers(2, 8))
def test_neighbourhoods_cover_every_file_once_and_are_never_narrow(paths, size):
    groups = _split(sorted(paths), size, 0)
    assert sorted(path for group in groups for path in group) == sorted(paths)
    assert min(map(len, groups)) >= size


def test_running_tests_puts_fixes_with_tests_on_a_fix_track(history):
    require("bwrap")
    history.commit("Add paging", {FILE: PAGING, "tests/test_paging.py": OLD_TEST})
    history.commit("Fix paging", {FILE: FIXED, "tests/test_paging.py": NEW_TEST})
    history.bug("untested")
    history.mine().ok()
    [path] = (
        path for path in history.root.glob("benchmark/truth/*scan*") if "test_paging" in path.read_text()
    )
    path.write_text(f"# Read by Ada.\n{path.read_text()}")

    broken = history.mine("--test-command", "no-such-program {files}").ok().out
    assert "not on the fix track: the fix came with no test" in broken and not history.cases("repair")
    out = (
        history.mine("--test-command", f"{sys.executable} -m pytest --disable-plugin-autoload -rA {{files}}")
        .ok()
        .out
    )

    assert "Put 1 earlier draft on the fix track." in out and path.read_text().startswith("# Read by Ada.")
    [case] = history.cases("repair")
    assert case["tracks"] == ["scan", "repair"] and case["environment"]
    assert case["checks"]["target"]["tests"] == ["tests/test_paging.py::TestPages::test_partial"]
    assert case["checks"]["files"] == {"tests/test_paging.py": NEW_TEST}
    history.run("validate").ok()
