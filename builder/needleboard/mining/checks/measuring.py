"""Find a case's checks by running its tests before and after the fix."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from needleboard.formats.text import printable
from needleboard.formats.truth import Check, Checks
from needleboard.store.code.checkouts import scratch_folder
from needleboard.store.code.demands import find_demands
from needleboard.system.containers import BrokenEnvironmentError
from needleboard.system.sandbox import Isolation
from needleboard.system.testing.reports import states_of
from needleboard.system.testing.restoring import add_tests, restore_tests
from needleboard.system.testing.running import Report, filled, patched_copy, run_tests

from .fix_tests import NewTests, NoChecks

# A case's time limit is a multiple of what its fixed code took, since a bug may be an endless loop.
_FIRST_SECONDS, _FEWEST_SECONDS, _SLACK = 1200, 120, 10


@dataclass(frozen=True, slots=True)
class Experiment:
    """A case's code in `original`, with the tests to run on it. `fixes` has one for each bug."""

    original: Path
    fixes: Sequence[str]
    tests: NewTests
    run: list[str]
    # In an environment that was made for another commit, a test that fails with the fix shows a misfit.
    must_all_pass: bool = False

    def checks(self, isolation: Isolation, command: str) -> Checks:
        """Tests that pass only with the fix are the target, and those that pass without it too are kept."""
        report = partial(self._report, isolation, command)
        first = report(self.fixes, _FIRST_SECONDS)
        if self.must_all_pass and (first.done.code or any(state == "failed" for _, state in first.results)):
            raise BrokenEnvironmentError("a test fails with the fix", first.tail)
        if not (fixed := _passed(first)):
            limit = f" (stopped at the {first.done.exceeded} limit)" if first.done.exceeded else ""
            raise BrokenEnvironmentError(f"no test passes with the fix{limit}", first.tail)
        seconds = max(_FEWEST_SECONDS, 60 * math.ceil(first.done.seconds * _SLACK / 60))
        buggy = report([], seconds).named_as(first)
        unreported = {name for name, state in states_of(fixed, buggy.results).items() if state is None}
        if unreported:
            # Another run drops those of them that have a time or a port in their names.
            fixed &= _passed(report(self.fixes, seconds).named_as(first))
        target, kept = fixed - _passed(buggy), fixed & _passed(buggy)
        if not target:
            if first.lacks_something:
                raise BrokenEnvironmentError("its tests lack a library or a program", first.tail)
            raise NoChecks("no test fails before the fix and passes after it")
        # A new test may keep others from running, as when it kills the runner or does not compile.
        # The older tests, run without it, then show which of them the bug leaves alone.
        own_tests = False
        if not kept or target & unreported:
            before, after = (report(fixes, seconds, own_tests=True) for fixes in ([], self.fixes))
            older = _passed(before.named_as(after)) & _passed(after)
            if not kept or older & unreported:
                # If no target would be left, the fix has added its assertions to an older test.
                target, kept, own_tests = target - (older & unreported) or target, older, True
            if not kept:
                raise NoChecks("there is no older test to show that a patch breaks nothing")
        for index in range(len(self.fixes)) if len(self.fixes) > 1 else ():
            others = [*self.fixes[:index], *self.fixes[index + 1 :]]
            if target <= _passed(report(others, seconds).named_as(first)):
                raise NoChecks("one of its bugs has no test that fails without its fix")
        checks = Checks(
            run=self.run,
            target=Check(tests=sorted(target)),
            preservation=Check(tests=sorted(kept), own_tests=own_tests),
            files=self.tests.files,
            inline=self.tests.inline,
            seconds=seconds,
        )
        checks.demands = find_demands(self.original, self.fixes, checks)
        return checks

    def _report(
        self,
        isolation: Isolation,
        command: str,
        fixes: Sequence[str],
        seconds: float,
        *,
        own_tests: bool = False,
    ) -> Report:
        with scratch_folder(self.original.parent) as scratch:
            code = scratch / "code"
            if not patched_copy(isolation, self.original, code, [fix.encode() for fix in fixes]):
                raise NoChecks("the fix does not apply by itself")
            restore_tests(self.original, code, [], [command], self.fixes)
            if not own_tests:
                add_tests(code, self.tests.files, self.tests.inline)
            return run_tests(isolation, filled(command, self.run, code), code, self.original, seconds)


def _passed(report: Report) -> set[str]:
    """As in `verify`, a name has passed only if all tests of that name have."""
    names = {name for name, _ in report.results if name.strip() and name == printable(name)}
    return {name for name, state in states_of(names, report.results).items() if state == "passed"}
