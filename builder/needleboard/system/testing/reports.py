"""Read which tests passed from a test runner's JUnit XML or its ordinary output."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal

from junitparser import JUnitXml, JUnitXmlError, TestCase, TestSuite

from needleboard.formats.text import without_colours

State = Literal["passed", "skipped", "failed"]
Result = tuple[str, State]

_LONGEST_LINE = 1000
_PYTEST_WORD = "(?P<word>PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)"
_PYTEST = [
    re.compile(rf"(?:\[gw\d+\] \[ *\d+%\] )?{_PYTEST_WORD} (?P<name>[^\s\[]+(?:\[.*?\])?)(?: - .*)?"),  # -rA
    re.compile(rf"(?P<name>[^\s:]+::.+?) {_PYTEST_WORD}(?: .*)?"),  # -v
]
_TAP = re.compile(r"(?P<word>not ok|ok) (?! *\t)(?:\d+ )?(?:- )?(?P<name>.+?)(?: # (?P<note>.*))?")
# node --test, Jest, Vitest, Mocha and Playwright
_TICKED = re.compile(
    r"(?P<word>[✔✓√✖✕✘×↓﹣]|○(?: skipped)?) +(?P<name>.+?)(?: \([\d.]+ ?m?s\)| \d+ms)?(?: # (?P<note>.*))?"
)
# Mocha numbers its failures, and marks a skipped test with a dash.
_MOCHA = re.compile(r"(?P<word>\d+\)|-) (?P<name>.+)")
_MOCHA_END = re.compile(r"  \d+ passing \(.*")
_HEADING = re.compile(r"(?:▶|# Subtest:|(?:PASS|FAIL)(?= \S+\.\w)) (?P<name>.+?)(?: \([\d.]+ ?m?s\))?")
_STACK_FRAME = re.compile(r"at .*(?::\d+:\d+\)?|\((?:<anonymous>|native|index \d+)\))(?: \{)?")
_GO_TEST = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_GO_PACKAGE = re.compile(r"(?:ok|FAIL) *\t(\S+)")
_CARGO_PROGRAM = re.compile(r"Running .*deps[/\\](\w+)-[0-9a-f]{16}|Doc-tests (\S+)$")
_CARGO_TEST = re.compile(r"test (.+?)(?: - should panic)? \.\.\.(?: |$)")
_CARGO_END = re.compile(r"(?:ok|FAILED)$|(?:^|(?<=\.\.\. ))(?:ok|FAILED|ignored)\b")
_PASSED = {"PASSED", "PASS", "pass", "ok", "✔", "✓", "√"}
_SKIPPED = {"SKIPPED", "SKIP", "skip", "XFAIL", "ignored", "skipped", "expected failure"}
_SKIPPED |= {"-", "↓", "﹣", "○", "○ skipped"}
_UNITTEST_NAME = re.compile(r"(\w+) \((\w+\.[\w.]+)\)")
_UNITTEST_END = re.compile(r"(?:ok|FAIL|ERROR|expected failure|unexpected success)$|skipped(?= ['\"])")
_UNITTEST_SUMMARY = ("=" * 70, "-" * 70)
_SEPARATOR = re.compile(r"\.py::|::| [>\u203a] |[./]")
_DOC_TEST_LINE = re.compile(r" \(line \d+\)")
# Runners copy a failure's control characters into their reports, where XML forbids them.
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0*1?[0-9a-f]|0*[12]?\d|3[01]);", re.IGNORECASE)


def results_in_output(output: str) -> Iterator[Result]:
    indented = [line[:_LONGEST_LINE].rstrip() for line in without_colours(output).splitlines()]
    lines = [line.strip() for line in indented]
    for reader in (_pytest_results, _unittest_results, _go_results, _go_json_results, _cargo_results):
        yield from reader(lines)
    yield from _nested_results(indented)


def _pytest_results(lines: list[str]) -> Iterator[Result]:
    for line in lines:
        if found := _PYTEST[0].fullmatch(line) or _PYTEST[1].fullmatch(line):
            yield found["name"], _state(found["word"])


def _nested_results(lines: list[str]) -> Iterator[Result]:
    """These runners indent a test under its suites, without which many tests have the same name."""
    suites: list[tuple[int, str]] = []
    # After its count, Mocha numbers the failures again, by their outermost suites.
    mocha_ends = max((number for number, line in enumerate(lines) if _MOCHA_END.match(line)), default=0)
    for number, line in enumerate(lines):
        text = line.lstrip()
        indent = len(line) - len(text)
        found = _TAP.fullmatch(text) or _TICKED.fullmatch(text)
        found = found or (_MOCHA.fullmatch(text) if indent and number < mocha_ends else None)
        heading = _HEADING.fullmatch(text)
        # Other indented lines that the code prints look like suites, which `named_as` makes up for.
        if not (found or heading or (indent and not _STACK_FRAME.fullmatch(text))):
            continue
        while suites and suites[-1][0] >= indent:
            suites.pop()
        if found:
            excused = (found.groupdict().get("note") or "").upper().startswith(("SKIP", "TODO"))
            name = " > ".join([*(suite for _, suite in suites[-10:]), found["name"]])
            yield name.replace("\\#", "#"), "skipped" if excused else _state(found["word"])
        else:
            suites.append((indent, heading["name"] if heading else text))


def _go_results(lines: list[str]) -> Iterator[Result]:
    """Go names a package after its tests."""
    results: list[Result] = []
    for line in lines:
        if found := _GO_TEST.search(line):
            results.append((found[2], _state(found[1])))
        elif package := _GO_PACKAGE.match(line):
            yield from ((f"{package[1]}::{name}", state) for name, state in results)
            results = []
    yield from results


def _go_json_results(lines: list[str]) -> Iterator[Result]:
    for line in lines:
        if line.startswith(('{"Time":', '{"Action":')):
            with suppress(ValueError, KeyError, RecursionError):
                event = json.loads(line)
                if event["Action"] in ("pass", "fail", "skip"):
                    yield f"{event['Package']}::{event['Test']}", _state(event["Action"])


def _cargo_results(lines: list[str]) -> Iterator[Result]:
    """What a test's own programs print comes between its name and its result, and may end like one."""
    program, running = "", None
    for line in lines:
        if found := _CARGO_PROGRAM.match(line):
            program, running = f"{found[1] or found[2]}::", None
        elif found := _CARGO_TEST.match(line):
            running = found[1]
        elif line.startswith(("failures:", "successes:", "test result:")):
            running = None
        if running and (end := _CARGO_END.search(line)):
            yield program + running, _state(end[0])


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
    # No report needs entities, and some parsers would read files for them.
    report = report.replace(b"<!ENTITY", b"<!")
    try:
        suites = JUnitXml.fromstring(_NOT_XML.sub(b" ", report))
    except (SyntaxError, JUnitXmlError, ValueError, LookupError):
        return
    # Node puts tests outside any suite too, and tells namesakes apart only by the suites around them.
    waiting: list[tuple[Any, list[str]]] = [(suites, [])]
    for suite, outer in waiting:
        waiting += [(inner, [*outer[-10:], inner.name or ""]) for inner in suite.iterchildren(TestSuite)]
        for test in suite.iterchildren(TestCase):
            owners = outer if test.classname in (None, "", "test") else []
            yield "::".join(filter(None, (*owners, test.classname, test.name))), _junit_state(test)


def _junit_state(test: TestCase) -> State:
    if test.is_failure or test.is_error:
        return "failed"
    # GoogleTest marks a disabled test only by an attribute.
    return "skipped" if test.is_skipped or test._elem.get("status") == "notrun" else "passed"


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


def named_as(results: Sequence[Result], other: Sequence[Result]) -> list[Result]:
    """Take the suites' names from another run of the same tests, since printed lines can pass for suites.

    Tests with one title are paired in order, if both runs report as many of them.
    """
    known = {name for name, _ in other}
    counts = Counter(_title(name) for name, _ in results)
    by_title = defaultdict(list)
    for name, _ in other:
        by_title[_title(name)].append(name)
    twins = {title: iter(names) for title, names in by_title.items() if len(names) == counts[title]}
    renamed = []
    for name, state in results:
        twin = next(twins[title]) if (title := _title(name)) in twins else name
        renamed.append((name if name in known else twin, state))
    return renamed


def count_passed(tests: Iterable[str], results: Iterable[Result]) -> int:
    """How many of the named tests and their namesakes passed."""
    wanted = {tuple(_parts(test)) for test in tests}
    passed = (tuple(_parts(name)) for name, state in results if state == "passed")
    return sum(any(parts[start:] in wanted for start in range(len(parts))) for parts in passed)


def _title(name: str) -> str:
    return name.rpartition(" > ")[2]


def _state(word: str) -> State:
    return "passed" if word in _PASSED else "skipped" if word in _SKIPPED else "failed"


def _parts(name: str) -> list[str]:
    """A test's path, the same however a runner spells it."""
    if named := _UNITTEST_NAME.fullmatch(name):
        name = f"{named[2].removesuffix('.' + named[1])}.{named[1]}"
    return _SEPARATOR.split(_DOC_TEST_LINE.sub("", name).strip())
