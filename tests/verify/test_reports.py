import pytest
from hypothesis import given
from hypothesis import strategies as st

from needleboard.system.testing.reports import results_in_junit, results_in_output, states_of

OUTPUTS = {
    "pytest -rA": "PASSED t/a.py::C::good\nFAILED t/a.py::bad - assert 1 == 2\nXFAIL t/a.py::idle - later",
    "pytest -v": "a.py::good \x1b[32mPASSED\x1b[0m [ 33%]\n"
    "a.py::bad FAILED [ 66%]\na.py::idle SKIPPED (no) [100%]",
    "teardown error": "PASSED a.py::good\nPASSED a.py::bad\nERROR a.py::bad - boom\nXFAIL a.py::idle",
    "unittest": "good (a.C.good)\nIts docstring. ... logged an ERROR\nok\n"
    "bad (a.C) ... FAIL\nidle (a.C.idle) ... skipped 'x'",
    "subtests": "bad (a.C.bad) ... \n  bad (a.C.bad) (n=1) ... FAIL\ngood (a.C.good) ... ok\n"
    "idle (a.C.idle) ... expected failure",
    "unittest, no newline": "good (a.C.good) ... noiseok\n"
    "bad (a.C.bad) ... noiseFAIL\nidle (a.C) ... skipped 'x'",
    "tap": "TAP version 13\n    ok 1 - good\nnot ok 2 - bad\nok 3 - idle # SKIP\n1..3",
    "go": "--- PASS: good (0.00s)\n    --- FAIL: TestAll/bad (0.00s)\n--- SKIP: idle (0.00s)\nok  \tabsent",
    "cargo": "test a::good ... ok\ntest a::bad ... FAILED\ntest a::idle ... ignored, slow",
    "node": "✔ good (0.8ms)\r\n✖ bad (1.2ms)\r\n✔ idle (0.1ms) # TODO",
}
EXPECTED = {"good": "passed", "bad": "failed", "idle": "skipped", "absent": None, "ood": None}


@pytest.mark.parametrize("runner", OUTPUTS)
def test_each_runner_s_output_is_read(runner):
    assert states_of(EXPECTED, results_in_output(OUTPUTS[runner])) == EXPECTED


def test_junit_is_read():
    report = b"""<testsuites><testsuite><testcase classname="t.a" name="good"/>
    <testcase name="bad"><error/></testcase>
    <testcase name="idle"><skipped/></testcase></testsuite></testsuites>"""
    assert states_of(EXPECTED, results_in_junit(report)) == EXPECTED
    assert states_of(["t/a.py::good"], results_in_junit(report)) == {"t/a.py::good": "passed"}
    assert not list(results_in_junit(report[:-5]))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("t/a.py::test_x[1.5 - a/b]", "PASSED t/a.py::test_x[1.5 - a/b]"),
        ("a.C.test_x", "test_x (a.C) ... ok"),
        ("test_x (a.C)", "test_x (a.C.test_x) ... ok"),
        ("closes issue #4", "ok 1 - closes issue \\#4"),
        ("404 is not retried", "ok 1 - 404 is not retried"),
    ],
)
def test_names_may_be_written_as_the_runner_prints_them(name, line):
    assert states_of([name], results_in_output(line)) == {name: "passed"}


@given(st.binary(), st.text(" \n.:()[]-#okPASED✔x"))
def test_any_output_is_safe_to_read(report, output):
    results = [*results_in_junit(report), *results_in_output(output)]
    assert states_of(["never printed"], results) == {"never printed": None}
