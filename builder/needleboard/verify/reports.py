"""Read which tests passed from a test runner's JUnit XML or its ordinary output."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal
from xml.etree import ElementTree

State = Literal["passed", "skipped", "failed"]
Result = tuple[str, State]

_LONGEST_LINE = 1000
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_PYTEST_WORD = "(?P<word>PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)"
_LINES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:\[gw\d+\] \[ *\d+%\] )?{_PYTEST_WORD} (?P<name>[^\s\[]+(?:\[.*?\])?)(?: - .*)?",  # pytest -rA
        rf"(?P<name>[^\s:]+::.+?) {_PYTEST_WORD}(?: .*)?",  # pytest -v
        r"--- (?P<word>PASS|FAIL|SKIP): (?P<name>\S+) \(.*",  # go test -v
        r"test (?P<name>.+?)(?: - should panic)? \.\.\. (?P<word>ok|FAILED|ignored).*",  # cargo test
        r"(?P<word>not ok|ok) (?! *\t)(?:\d+ )?(?:- )?(?P<name>.+?)(?: # (?P<note>.*))?",  # TAP
        # node --test, Jest, Vitest, Mocha and Playwright
        r"(?P<word>[✔✓✖✕✘×]) +(?P<name>.+?)(?: \([\d.]+ ?m?s\)| \d+ms)?(?: # (?P<note>.*))?",
    )
]
_PASSED = {"PASSED", "PASS", "ok", "✔", "✓"}
_SKIPPED = {"SKIPPED", "SKIP", "XFAIL", "ignored", "skipped", "expected failure"}
_UNITTEST_NAME = re.compile(r"(\w+) \((\w+\.[\w.]+)\)")
_UNITTEST_END = re.compile(r"(?:ok|FAIL|ERROR|expected failure|unexpected success)$|skipped(?= ['\"])")
_UNITTEST_SUMMARY = ("=" * 70, "-" * 70)
_SEPARATOR = re.compile(r"\.py::|::| [>\u203a] |[./]")


def results_in_output(output: str) -> Iterator[Result]:
    lines = [line[:_LONGEST_LINE].strip() for line in _COLOUR.sub("", output).splitlines()]
    yield from _unittest_results(lines)
    for line in lines:
        if found := next(filter(None, (pattern.fullmatch(line) for pattern in _LINES)), None):
            excused = (found.groupdict().get("note") or "").upper().startswith(("SKIP", "TODO"))
            yield found["name"].replace("\\#", "#"), "skipped" if excused else _state(found["word"])


def _unittest_results(lines: list[str]) -> Iterator[Result]:
    """unittest names a test, lets it print, and then gives the result, so the last word decides."""
    running = word = None
    for line in (*lines, _UNITTEST_SUMMARY[0]):
        named = _UNITTEST_NAME.match(line)
        if named or line in _UNITTEST_SUMMARY:
            if running and word:
                yield running, _state(word)
            running, word = named[0] if named else None, None
        if running and (end := _UNITTEST_END.search(line)):
            word = end[0]


def results_in_junit(report: bytes) -> Iterator[Result]:
    try:
        root = ElementTree.fromstring(report)
    except (ElementTree.ParseError, ValueError, LookupError):
        return
    for test in root.iter("testcase"):
        name = "::".join(filter(None, (test.get("classname"), test.get("name"))))
        marks = {child.tag for child in test}
        if marks & {"failure", "error"}:
            yield name, "failed"
        else:
            yield name, "skipped" if "skipped" in marks or test.get("status") == "notrun" else "passed"


def states_of(tests: Iterable[str], results: Iterable[Result]) -> dict[str, State | None]:
    """The worst state reported for each named test. A name may leave out the start of the reported one."""
    by_last_part = defaultdict(list)
    for name, state in results:
        parts = _parts(name)
        by_last_part[parts[-1]].append((parts, state))
    worst_first: tuple[State, ...] = ("failed", "skipped", "passed")
    states = {}
    for test in tests:
        wanted = _parts(test)
        seen = {state for parts, state in by_last_part[wanted[-1]] if parts[-len(wanted) :] == wanted}
        states[test] = next((state for state in worst_first if state in seen), None)
    return states


def _state(word: str) -> State:
    return "passed" if word in _PASSED else "skipped" if word in _SKIPPED else "failed"


def _parts(name: str) -> list[str]:
    """A test's path, the same however a runner spells it."""
    if named := _UNITTEST_NAME.fullmatch(name):
        name = f"{named[2].removesuffix('.' + named[1])}.{named[1]}"
    return _SEPARATOR.split(name.strip())
