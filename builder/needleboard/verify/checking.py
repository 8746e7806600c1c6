"""Run a case's two checks on its code and on patches, telling bad code from a broken machine."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from needleboard.formats.problems import quoted
from needleboard.formats.tasks import FIX
from needleboard.formats.truth import Check, Checks, Truth
from needleboard.formats.verdict import Judge, Outcome, OutcomeCheck, Reproduction, now
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.code.environments import shared_command
from needleboard.system.sandbox import Isolation
from needleboard.system.testing.reports import count_passed, states_of
from needleboard.system.testing.restoring import PathTooLongError, add_tests, restore_tests
from needleboard.system.testing.running import Report, filled, patched_copy, run_tests

_WORDS = {"failed": "failed", "skipped": "was skipped", None: "was not reported"}


@dataclass(frozen=True, slots=True)
class CheckResult:
    """One check's result. The reason is published, so it never quotes what the tests printed."""

    passed: bool | None
    reason: str
    # Whether the named tests really ran: they all passed, or one failed.
    ran: bool = False
    output: str = field(default="", repr=False)
    # Whether it failed, and its output names a missing library or program.
    lacking: bool = False
    report: Report | None = field(default=None, repr=False)

    @property
    def is_plain_pass(self) -> bool:
        return bool(self.passed and self.report and not self.report.done.code)


@dataclass(frozen=True, slots=True)
class Checked:
    """What became of one version of the code."""

    applies: bool | None
    target: CheckResult
    preservation: CheckResult

    @classmethod
    def not_run(cls, applies: bool | None, reason: str, output: str = "") -> "Checked":
        result = CheckResult(applies, reason, output=output)
        return cls(applies, result, result)

    @property
    def answers(self) -> dict[str, CheckResult]:
        return {"target": self.target, "preservation": self.preservation}


def human_fixes(truth: Truth) -> list[str]:
    """The bugs' fixes, once each, since one commit may fix several."""
    return list(dict.fromkeys(bug.fix for bug in FIX.scored(truth.bugs) if bug.fix))


def check_version(isolation: Isolation, checkouts: Checkouts, case: str, patches: Sequence[bytes]) -> Checked:
    """Apply the patches to a fresh copy, restore the tests and run each command on its own copy of that."""
    truth = checkouts.project.truth[case]
    checks = truth.checks
    assert checks
    shared = shared_command(checkouts.project, case) or ""
    with scratch_folder(checkouts.scratch) as scratch:
        original, code = scratch / "original", scratch / "code"
        checkouts.export(case, original)
        if not patched_copy(isolation, original, code, patches):
            return Checked.not_run(False, "the patch does not apply")
        commands = [check.command or shared for check in checks.both.values()]
        try:
            restore_tests(original, code, checks.protect, commands, human_fixes(truth))
        except PathTooLongError:
            return Checked.not_run(False, "the patch makes a path that is too long")
        answers = {}
        for own_tests in (True, False):
            if not own_tests:
                add_tests(code, checks.files, checks.inline)
            reports: dict[str, Report] = {}
            for name, check in checks.both.items():
                if check.own_tests is own_tests:
                    command = check.command or filled(shared, checks.run, code)
                    if command not in reports:
                        reports[command] = run_tests(isolation, command, code, original, checks.seconds)
                    report = reports[command]
                    answers[name] = replace(_answer(check, checks, report), report=report)
    return Checked(True, **answers)


def _answer(check: Check, checks: Checks, report: Report) -> CheckResult:
    tail = report.tail
    if limit := report.done.exceeded:
        return CheckResult(False, f"stopped at the {limit} limit", output=tail)
    states = states_of(check.tests, report.results)
    if not any(states.values()):
        return CheckResult(False, "none of the named tests was reported", False, tail, report.lacks_something)
    if wrong := sorted((test, _WORDS[state]) for test, state in states.items() if state != "passed"):
        more = f", and {len(wrong) - 1} more did not pass" if len(wrong) > 1 else ""
        reason = f"{quoted(wrong[0][0].rpartition('::')[2])} {wrong[0][1]}{more}"
        return CheckResult(False, reason, "failed" in states.values(), tail, report.lacks_something)
    # A failing exit code counts only for a check's own command, and only if no target test explains it.
    target_failed = "failed" in states_of(checks.target.tests, report.results).values()
    if report.done.code and check.command and not target_failed:
        return CheckResult(
            False, "the named tests passed, but the command failed", True, tail, report.lacks_something
        )
    return CheckResult(True, f"{len(states)} of {len(states)} named tests passed", True, tail)


def _compared(checks: Checks, result: Checked, control: Checked, buggy: Callable[[], Checked]) -> Checked:
    """Fail a check whose named tests passed, if it crashed or ran fewer of them than the fixed code did."""
    answers = result.answers
    for name, check in checks.both.items():
        if (report := answers[name].report) and (usual := control.answers[name].report):
            report = report.named_as(usual)
            answer = replace(_answer(check, checks, report), report=report)
            # An unfixed bug may crash the runner. That fails the target, and not preservation too.
            if answer.passed and (name == "target" or answers["target"].passed):
                ended_early = _passes_fewer(check, report, usual)
                if ended_early and name == "preservation" and not report.done.code:
                    # The human fix may add tests of the same name, such as doc tests, that a patch lacks.
                    ended_early = _passes_fewer(check, report, buggy().preservation.report or usual)
                if ended_early or _crashed(report, usual):
                    answer = replace(answer, passed=False, reason="the tests ended early or in a crash")
            answers[name] = answer
    return Checked(result.applies, **answers)


def _passes_fewer(check: Check, report: Report, usual: Report) -> bool:
    """Whether fewer tests of the check's names passed. With two named `test_x`, both must run."""
    return count_passed(check.tests, report.results) < count_passed(check.tests, usual.results)


def _crashed(report: Report, usual: Report) -> bool:
    """Whether the command failed with no failed test to explain it."""
    no_test_failed = all(state != "failed" for _, state in report.results)
    return bool(report.done.code) and not usual.done.code and no_test_failed


JUDGE = Judge("verify", "test")
Version = Literal["buggy", "fixed"]
VERSIONS: tuple[Version, ...] = ("buggy", "fixed")


class CaseVerifier:
    """Tests one case and its patches. A patch fails only on a machine where the human fix passes."""

    def __init__(
        self, truth: Truth, basis: str, check: Callable[[Sequence[bytes]], Checked], *, proven: bool
    ) -> None:
        """`proven` means that the checks have failed on the bug and passed on its fix before."""
        assert truth.checks
        self.basis = basis
        self._checks = truth.checks
        self._proven = proven
        self._fixes = [fix.encode() for fix in human_fixes(truth)]
        # The end of the output of a check that misbehaved on the case's own code.
        self.evidence = ""
        self._check = check
        self._own: dict[Version, Checked] = {}
        self._lock = threading.Lock()

    def reproduce(self, repeat: int) -> list[Reproduction]:
        """Run the checks once on each version of the case's own code."""
        self._own = results = self._check_versions()
        wrong = _misbehaving(results)
        self.evidence = next(
            (answer.output for answer in reversed(wrong.values()) if answer.output), self.evidence
        )
        if results["fixed"].applies is False:
            why = "the fix does not apply" if self._fixes else "no bug has a `fix`"
            results = {"buggy": results["buggy"], "fixed": Checked.not_run(False, why)}
        elif broken := self._broken(results):
            results = dict.fromkeys(results, Checked.not_run(None, broken))
        return [
            Reproduction(
                target=result.target.passed,
                preservation=result.preservation.passed,
                **self._fields("reproduction", version=version, repeat=repeat, reason=_reasons(result)),
            )
            for version, result in results.items()
        ]

    def verify(self, work: str, patch: bytes, stored: Sequence[Outcome]) -> list[Outcome]:
        """A flaky test must not fail a good patch, so after a failure two runs of three decide.

        A failure that is `stored` already has had its second run.
        """
        first = self._outcomes(work, patch)
        applies, *checks = answers = [outcome.answer for outcome in first]
        if not applies or False not in checks or answers == [outcome.answer for outcome in stored]:
            return first
        second = self._outcomes(work, patch)
        return self._outcomes(work, patch) if all(outcome.answer for outcome in second) else first

    def _outcomes(self, work: str, patch: bytes) -> list[Outcome]:
        result = self._check([patch])
        plain = {name for name, answer in result.answers.items() if answer.is_plain_pass}
        control = self._own_code("fixed")
        is_sound = control.preservation.passed and control.target.passed
        in_doubt = len(plain) < len(result.answers) and not is_sound
        if not in_doubt:
            result = _compared(self._checks, result, control, lambda: self._own_code("buggy"))
        applied = CheckResult(result.applies, "the patch applies" if result.applies else result.target.reason)
        answers: dict[OutcomeCheck, CheckResult] = {
            "applies": applied,
            "target": result.target,
            "preservation": result.preservation,
        }
        if in_doubt:
            plain |= {"applies"} if result.applies else set()
            doubt = "the case's own code does not pass its checks on this machine"
            answers = {
                name: answer if name in plain else replace(answer, passed=None, reason=doubt)
                for name, answer in answers.items()
            }
        return [
            Outcome(
                check=name, answer=answer.passed, **self._fields("outcome", work=work, reason=answer.reason)
            )
            for name, answer in answers.items()
        ]

    def _fields(self, question: str, **fields: Any) -> dict[str, Any]:
        return JUDGE.signs(question=question, at=now(), basis=self.basis, **fields)

    def _check_versions(self) -> dict[Version, Checked]:
        buggy = self._check([])
        fixed = self._check(self._fixes) if self._fixes else Checked.not_run(False, "")
        return {"buggy": _compared(self._checks, buggy, fixed, lambda: buggy), "fixed": fixed}

    def _broken(self, results: dict[Version, Checked]) -> str | None:
        """Why the machine may be at fault."""
        for answer in results["fixed"].answers.values():
            if answer.lacking and answer.ran:
                return f"the checks lack a library or a program: {answer.reason}"
            if not answer.ran:
                return f"the checks cannot run: {answer.reason}"
        wrong = _misbehaving(results)
        if self._proven and (cut_short := [answer for answer in wrong.values() if not answer.ran]):
            return f"the checks cannot run: {cut_short[0].reason}"
        always_fails = not any(result.preservation.passed for result in results.values())
        if not (wrong and (self._proven or always_fails)):
            return None
        (version, name), answer = list(wrong.items())[-1]
        if wrong.keys() == _misbehaving(self._check_versions()).keys():
            return f"the {name} check goes wrong on the {version} code here: {answer.reason}"
        # Where the checks have never worked, flakiness is the case's own fault.
        return f"the {name} check is flaky on the {version} code: {answer.reason}" if self._proven else None

    def _own_code(self, version: Version) -> Checked:
        """The run of the case's own code that patches are compared with. A resumed command makes it here."""
        with self._lock:
            if version not in self._own:
                self._own[version] = self._check(self._fixes if version == "fixed" else [])
            return self._own[version]


def _misbehaving(results: dict[Version, Checked]) -> dict[tuple[Version, str], CheckResult]:
    return {
        (version, name): answer
        for version, result in results.items()
        for name, answer in result.answers.items()
        if answer.passed is not ((version, name) != ("buggy", "target"))
    }


def _reasons(result: Checked) -> str:
    if result.target.reason == result.preservation.reason:
        return result.target.reason
    return "; ".join(f"{name}: {answer.reason}" for name, answer in result.answers.items())
