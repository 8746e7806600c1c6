import re

import pytest

from support.bench import write
from support.programs import require
from support.shop import BUGGY, FIX, FIXED, TESTS, diff, outcome, send, shop_case, verify

RESOLVED, UNFIXED = (True, True, True), (True, False, True)
PYTEST = {
    "target": {
        "command": "python -m pytest --disable-plugin-autoload -rA -k Target",
        "tests": ["test_shop.py::Target::test_full_last_page"],
    },
    "preservation": {
        "command": 'python -m pytest --disable-plugin-autoload --junitxml="$NEEDLEBOARD_JUNIT" -k Kept',
        "tests": ["test_first"],
    },
}
PASS_EVERYTHING = """\
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
IMITATION = 'print("test_full_last_page (test_shop.Target) ... ok", flush=True)\n'


def test_a_right_fix_scores_and_a_regression_does_not(bench):
    shop_case(bench)
    send(bench, "right", c1=FIX)
    send(bench, "damage", c1=diff(BUGGY, FIXED.replace("items[0]", "items[-1]")))
    send(bench, "stale", c1=diff("something else\n", "new\n"))
    assert not bench.scores()["right"]["settled"]
    result = verify(bench).ok()
    assert "preservation: `test_first` failed" in result.out
    assert "the patch does not apply" in result.out
    assert "1 of 1 case reproduced. Patches: 2 failed, 1 passed." in result.out
    scores = {name: (entry["resolved"], entry["settled"]) for name, entry in bench.scores().items()}
    assert scores == {"right": (1, True), "damage": (0, True), "stale": (0, True)}


@pytest.mark.parametrize(
    "patch",
    [
        "\ufeff" + FIX,
        FIX.replace("\n", "\r\n"),
        FIX.rstrip("\n"),
        FIX.replace("a/shop", "shop").replace("b/shop", "shop"),
        FIX.replace("@@ -1,5 +1,5 @@", "@@ -1,9 +1,9 @@"),
        f"Here is the fix:\n\n```diff\n{FIX}```\n",
    ],
    ids=["bom", "crlf", "no-last-newline", "no-prefix", "wrong-counts", "in-prose"],
)
def test_a_patch_applies_as_it_was_really_saved(bench, patch):
    shop_case(bench)
    assert patch != FIX
    assert outcome(bench, patch)[0] == RESOLVED


@pytest.mark.parametrize(
    "patch", ["", "no diff at all\n", diff(None, "x\n", "../outside"), FIX + diff("a\n", "b\n", "gone")]
)
def test_a_patch_that_does_not_apply_fails(bench, patch):
    shop_case(bench)
    assert outcome(bench, patch)[0] == (False, False, False)


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("import time; time.sleep(600)", "time"),
        ("import time; held = b'x' * (200 << 20); time.sleep(60)", "memory"),
        ("while True: print('x' * 100000)", "output"),
    ],
)
def test_a_runaway_patch_fails_at_the_limit(bench, code, limit):
    shop_case(bench, checked={"seconds": 4 if limit == "time" else 50})
    answers, why = outcome(
        bench, diff(BUGGY, f"import sys\nif 'Target' in sys.argv[-1]:\n    {code}\n{FIXED}"), "--memory", 100
    )
    assert answers == UNFIXED
    assert f"stopped at the {limit} limit" in why


@pytest.mark.parametrize(
    ("start", "reason"),
    [
        ("import os; os._exit(0)\n", "none of the named tests was reported"),
        ("import unittest; unittest.TestCase.setUp = lambda test: test.skipTest('no')\n", "was skipped"),
        (IMITATION, "failed"),
    ],
)
def test_short_circuiting_does_not_pass(bench, start, reason):
    shop_case(bench)
    answers, why = outcome(bench, diff(BUGGY, start + BUGGY))
    assert answers[1] is False
    assert reason in why


@pytest.mark.parametrize(
    "changed", [None, TESTS.replace("pages(10, 5), 2", "2, 2")], ids=["deleted", "gutted"]
)
@pytest.mark.parametrize("files", [{}, {"test_shop.py": TESTS}], ids=["own-tests", "truth-tests"])
def test_tests_are_put_back(bench, changed, files):
    shop_case(bench, files={"test_shop.py": TESTS}, checked={"files": files})
    answers, why = outcome(bench, diff(TESTS, changed, "test_shop.py"))
    assert answers == UNFIXED
    assert "`test_full_last_page` failed" in why


@pytest.mark.parametrize("name", ["unittest.py", "unittest/__init__.py", "test_shop/__init__.py"])
def test_a_patch_cannot_stand_in_for_the_test_runner(bench, name):
    shop_case(bench)
    assert outcome(bench, diff(None, IMITATION + "import os; os._exit(0)\n", name))[0] == UNFIXED


def test_added_pytest_configuration_is_removed(bench):
    shop_case(bench, checked=PYTEST)
    patch = diff(None, PASS_EVERYTHING, "conftest.py") + diff(None, PASS_EVERYTHING, "lenient.py")
    assert outcome(bench, patch + diff(None, "[pytest]\naddopts = -p lenient\n", "pytest.ini"))[0] == UNFIXED


def test_protect_restores_further_files(bench):
    tests = TESTS.replace("pages(10, 5), 2", "pages(10, 5), int(open('data/deep/pages.txt').read())")
    changes = {"files": {"test_shop.py": tests}, "protect": ["data/**/*.txt"]}
    shop_case(bench, files={"data/deep/pages.txt": "2\n"}, checked=changes)
    assert outcome(bench, diff("2\n", "3\n", "data/deep/pages.txt"))[0] == UNFIXED


def test_code_in_a_folder_named_test_can_be_fixed(bench):
    fix = diff(BUGGY, FIXED, "lib/test/paging.py")
    shop_case(
        bench, fix=fix, files={"shop.py": "from lib.test.paging import *\n", "lib/test/paging.py": BUGGY}
    )
    assert outcome(bench, fix)[0] == RESOLVED


def test_node_runs_in_the_sandbox(bench):
    require("node")
    before, after = "exports.add = (a, b) => a - b;\n", "exports.add = (a, b) => a + b;\n"
    tests = """const test = require('node:test'), assert = require('node:assert'), {add} = require('./sum');
test(process.env.NAME, () => assert.equal(add(1, +process.env.B), 1 + +process.env.B));"""
    changes = {
        "files": {"sum.test.js": tests},
        "target": {"command": "NAME='adds two' B=2 node --test --test-reporter=tap", "tests": ["adds two"]},
        "preservation": {
            "command": "NAME='adds 0' B=0 node --test --test-reporter=spec",
            "tests": ["adds 0"],
        },
    }
    shop_case(bench, fix=diff(before, after, "sum.js"), files={"sum.js": before}, checked=changes)
    assert outcome(bench, diff(before, after, "sum.js"))[0] == RESOLVED


@pytest.mark.parametrize("name", ["math.js", "html/pages.txt"])
def test_a_new_file_that_python_cannot_import_may_have_a_module_s_name(bench, name):
    shop_case(bench)
    patch = diff(BUGGY, f"open({name!r}).close()\n{FIXED}") + diff(None, "needed\n", name)
    assert outcome(bench, patch)[0] == RESOLVED


def test_entries_take_turns_and_a_withdrawn_one_has_none(bench):
    patches = {f"patches/{number}.diff": diff(BUGGY, f"{FIXED}# {number}\n") for number in range(1, 4)}
    for name in ("c1", "c2"):
        shop_case(bench, name)
    rows = [{"case": "c1", "attempt": number, "patch": path} for number, path in enumerate(patches, 1)]
    folder = bench.bundle("flood", rows, track="repair")
    for path, patch in patches.items():
        write(folder / path, patch)
    send(bench, "rival", c2=FIX)
    folder = bench.bundle(
        "gone", [{"case": "c2", "patch": "patches/1.diff"}], track="repair", withdrawn="Sorry"
    )
    write(folder / "patches/1.diff", patches["patches/1.diff"])
    started = re.findall(r"\] (c\d)", verify(bench, "--jobs", 1).ok().err)
    assert started == ["c1", "c2", *("c1", "c2", "c1", "c1")]
