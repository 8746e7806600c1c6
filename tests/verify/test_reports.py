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


# As the runners print them, for one small suite.
SUITES = {
    "mocha": """
  cart
    .total()
      ✔ adds (64ms)
      - rounds
      when empty
printed by a test
        ✓ is 0
    .count()
      when empty
        1) is 0

  2 passing (81ms)
  1 failing

  1) cart
       .count()
""",
    "jest": """FAIL ./cart.test.js (5.2 s)
  cart
    .total()
      ✓ adds (61 ms)
      ○ skipped rounds
      when empty
        ✓ is 0 (17 ms)
    .count()
      when empty
        ✕ is 0 (7 ms)

  ● cart \u203a .count() \u203a when empty \u203a is 0
""",
    "vitest": """ ✓ a.test.js > cart > .total() > adds 0ms
 ↓ a.test.js > cart > .total() > rounds
 ✓ a.test.js > cart > .total() > when empty > is 0 1ms
 × a.test.js > cart > .count() > when empty > is 0 5ms
   → 1 == 2
""",
    "node": """▶ cart
  ▶ .total()
    ✔ adds (0.639242ms)
    ﹣ rounds (0.083685ms) # SKIP
    ▶ when empty
      ✔ is 0 (2.607277ms)
    ✔ when empty (2.718162ms)
  ✔ .total() (5.026774ms)
  ▶ .count()
    ▶ when empty
      ✖ is 0 (4.928848ms)
""",
}


@pytest.mark.parametrize("runner", SUITES)
def test_namesakes_are_told_apart_by_their_suites(runner):
    expected = {
        "adds": "passed",
        "rounds": "skipped",
        "cart > .total() > when empty > is 0": "passed",
        "cart > .count() > when empty > is 0": "failed",
        "is 0": "failed",
    }
    assert states_of(expected, results_in_output(SUITES[runner])) == expected


@pytest.mark.parametrize(
    "output",
    [
        "=== RUN   adds\nno newline--- PASS: adds (0.00s)\nPASS\nok  \tshop/cart\t0.1s\n"
        "--- FAIL: adds (0.00s)\nFAIL\nFAIL\tshop/till\t0.1s\nFAIL",
        '{"Time":"2027","Action":"pass","Package":"shop/cart","Test":"adds"}\n'
        '{"Time":"2027","Action":"fail","Package":"shop/till","Test":"adds"}\n'
        '{"Time":"2027","Action":"fail","Package":"shop/till"}',
        "     Running unittests src/lib.rs (target/debug/deps/cart-0123456789abcdef)\n"
        "test adds ... printed by a child\nok\n\ntest result: ok. 1 passed\n"
        "     Running tests/till.rs (target/debug/deps/till-0123456789abcdef)\n"
        "test adds - should panic ... FAILED",
    ],
    ids=["go", "go -json", "cargo"],
)
def test_namesakes_are_told_apart_by_their_packages(output):
    expected = {"cart::adds": "passed", "till::adds": "failed"}
    assert states_of(expected, results_in_output(output)) == expected


def test_what_a_cargo_test_prints_does_not_pass_it():
    assert states_of(["a"], results_in_output("test a ... take a look\nFAILED")) == {"a": "failed"}


def test_a_doc_test_may_move():
    output = "   Doc-tests cart\ntest src/lib.rs - total (line 14) ... ok"
    name = "src/lib.rs - total (line 12)"
    assert states_of([name], results_in_output(output)) == {name: "passed"}


@pytest.mark.parametrize(
    ("report", "results"),
    [
        (
            b'<testsuite name="Mocha Tests"><testcase classname="cart" name="adds">'
            b"<failure>&#x1B;[31m\x00</failure></testcase></testsuite>",
            [("cart::adds", "failed")],
        ),
        (
            b'<testsuites><testcase name="top" classname="test"/><testsuite name="cart">'
            b'<testsuite name="empty"><testcase name="adds" classname="test"/>'
            b"</testsuite></testsuite></testsuites>",
            [("test::top", "passed"), ("cart::empty::test::adds", "passed")],
        ),
        (b'<testsuite><testcase name="off" status="notrun"/></testsuite>', [("off", "skipped")]),
    ],
    ids=["mocha", "node", "googletest"],
)
def test_each_runner_s_junit_is_read(report, results):
    assert list(results_in_junit(report)) == results
