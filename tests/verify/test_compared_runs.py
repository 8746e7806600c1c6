"""A run is read beside that of the case's own code."""

import pytest

from needleboard.formats.truth import Truth
from needleboard.system.testing.reports import named_as, results_in_output
from needleboard.verify.checking import CaseVerifier, Checked, CheckResult
from support.bench import BUG, write
from support.shop import FIX, checks, diff, outcome, stored

WRONG, RIGHT = "pages() { n=$(($1 / 5)); }\n", "pages() { n=$((($1 + 4) / 5)); }\n"
# As with tape, whose assertions share their default names.
TAP = """. ./shop.sh
echo "ok 1 - loads"
expect() { pages $1; if [ $n = $2 ]; then echo "ok 2 - equal"; else echo "not ok 2 - equal"; code=1; fi; }
expect 10 2; expect 11 3
"""
MOCHA = """. ./shop.sh
expect() { pages $1; if [ $n = $2 ]; then echo "    ✔ counts"; else echo "    1) counts"; code=1; fi; }
echo "  full"; expect 10 2; echo "  part"; expect 11 3; echo "  2 passing (1ms)"
"""


def shell_case(bench, tests, target, kept, fixed=RIGHT):
    bench.settings(environments={"local": {"test_command": "sh t.sh"}})
    write(bench.root / "benchmark/sources/c1/shop.sh", WRONG)
    named = {"target": {"tests": [target]}, "preservation": {"tests": [kept]}}
    truth = {"checks": named | {"files": {"t.sh": tests + "exit ${code:-0}\n"}}}
    bench.case("c1", [BUG | {"fix": patch(fixed)}], truth, source="sources/c1", environment="local")


def patch(code):
    return diff(WRONG, code, "shop.sh")


@pytest.mark.parametrize(
    "other", ["", "echo 'not ok 9 - never'; code=1\n"], ids=["alone", "beside a failure"]
)
def test_a_namesake_does_not_stand_in_for_a_test_that_crashed(bench, other):
    shell_case(bench, other + TAP, "equal", "loads")
    answers, why = outcome(bench, patch("pages() { [ $1 = 10 ] || exit 1; n=2; }\n"))
    assert (answers, "crash" in why) == ((True, False, True), True)
    assert outcome(bench, patch(RIGHT))[0] == (True, True, True)


def test_a_patch_that_exits_cleanly_before_a_namesake_is_not_resolved(bench):
    shell_case(bench, TAP, "equal", "loads")
    for resumed in ("", "# after the case itself was tested\n"):
        answers, why = outcome(bench, patch(f"pages() {{ [ $1 = 10 ] || exit 0; n=2; }}\n{resumed}"))
        assert (answers, "ended early" in why) == ((True, False, True), True)


def test_a_patch_need_not_bring_the_namesakes_that_the_human_fix_brings(bench):
    shell_case(
        bench, f"{TAP}pages 12; echo 'ok 3 - loads'\n", "equal", "loads", f"{RIGHT}echo 'ok 4 - loads'\n"
    )
    assert outcome(bench, patch(RIGHT))[0] == (True, True, True)
    assert outcome(bench, patch(RIGHT.replace("{", "{ [ $1 = 12 ] && exit 0;")))[0] == (True, True, False)


def test_a_crash_after_the_tests_fails_a_patch_unless_the_human_fix_has_it_too(bench):
    shell_case(bench, TAP, "equal", "loads")
    assert outcome(bench, patch(f"{RIGHT}code=1\n"))[0] == (True, False, True)
    shell_case(bench, f"{TAP}code=1\n", "equal", "loads")
    assert outcome(bench, patch(f"{RIGHT}code=1\n"))[0] == (True, True, True)


def test_what_a_patch_logs_does_not_rename_tests(bench):
    shell_case(bench, MOCHA, "part > counts", "full > counts")
    logs = "{ echo '  total: 1';"
    assert outcome(bench, patch(RIGHT.replace("{", logs)))[0] == (True, True, True)
    assert outcome(bench, patch(WRONG.replace("{", logs)))[0] == (True, False, True)
    assert [one["target"] for one in stored(bench, "reproduction")] == [False, True]


def test_a_stack_frame_is_no_suite():
    output = "  shop\n    paging\nbad input:\n    at parse (/code/a.js:7:36)\n      ✔ parses"
    assert list(results_in_output(output)) == [("shop > paging > parses", "passed")]


def test_tests_are_not_paired_when_one_is_missing():
    results = [("logged > counts", "passed")]
    assert named_as(results, [("full > counts", "passed"), ("part > counts", "passed")]) == results


@pytest.mark.parametrize(("proven", "answer"), [(True, None), (False, False)])
def test_a_flaky_repeat_leaves_a_proven_case_pending(proven, answer):
    good, bad = CheckResult(True, "passed", ran=True), CheckResult(False, "`a` failed", ran=True)
    runs = iter(Checked(True, *pair) for pair in [(bad, good), (good, bad), (bad, good), (good, good)])
    truth = Truth.model_validate({"bugs": [BUG | {"fix": FIX}], "checks": checks()})
    _, fixed = CaseVerifier(truth, "v1:" + "0" * 24, lambda _: next(runs), proven=proven).reproduce(1)
    assert (fixed.preservation, "flaky" in fixed.reason) == (answer, proven)
