"""Run a case's two checks on its code and on patches, telling bad code from a broken machine."""

import shutil
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from needleboard.formats.problems import quoted
from needleboard.formats.truth import Check, Truth
from needleboard.formats.verdict import Judge, Outcome, OutcomeCheck, Reproduction, now
from needleboard.store.checkouts import Checkouts, scratch_folder
from needleboard.system.containers import BrokenEnvironmentError
from needleboard.system.patches import apply_patch
from needleboard.system.process import Finished, as_text
from needleboard.system.sandbox import JUNIT_VARIABLE, Sandbox

from .reports import results_in_junit, results_in_output, states_of
from .restoring import PathTooLongError, restore_tests

_WORDS = {"failed": "failed", "skipped": "was skipped", None: "was not reported"}


@dataclass(frozen=True, slots=True)
class CheckResult:
    """One check's result. The reason is made of the truth's words and ours, never the output's."""

    passed: bool | None
    reason: str
    # Whether the named tests really ran: they all passed, or one failed.
    ran: bool = False
    output: str = field(default="", repr=False)


@dataclass(frozen=True, slots=True)
class Checked:
    """What became of one version of the code."""

    applies: bool | None
    target: CheckResult
    preservation: CheckResult

    @classmethod
    def not_run(cls, applies: bool | None, reason: str) -> "Checked":
        return cls(applies, CheckResult(applies, reason), CheckResult(applies, reason))

    @property
    def answers(self) -> dict[str, CheckResult]:
        return {"target": self.target, "preservation": self.preservation}


def human_fixes(truth: Truth) -> list[str]:
    """The bugs' fixes, once each, since one commit may fix several."""
    return list(dict.fromkeys(bug.fix for bug in truth.counting_bugs if bug.fix))


def check_version(sandbox: Sandbox, checkouts: Checkouts, case: str, patches: Sequence[bytes]) -> Checked:
    """Apply the patches to a fresh copy, restore the tests and run each check on its own copy of that."""
    truth = checkouts.project.truth[case]
    assert truth.checks
    with scratch_folder(checkouts.scratch) as scratch:
        original, code = scratch / "original", scratch / "code"
        checkouts.export(case, original)
        shutil.copytree(original, code, symlinks=True)
        try:
            if not all(_applies(sandbox, patch, code, scratch / "patch") for patch in patches):
                return Checked.not_run(False, "the patch does not apply")
            restore_tests(original, code, truth.checks, human_fixes(truth))
            target, preservation = (
                _answer(check, sandbox.check(check.command, code, truth.checks.seconds))
                for check in (truth.checks.target, truth.checks.preservation)
            )
        except PathTooLongError:
            return Checked.not_run(False, "the patch makes a path that is too long")
        except BrokenEnvironmentError as error:
            return Checked.not_run(None, str(error))
    return Checked(True, target, preservation)


def _applies(sandbox: Sandbox, patch: bytes, code: Path, file: Path) -> bool:
    return apply_patch(patch, file, lambda arguments: sandbox.edit(arguments, code, file))


def _answer(check: Check, done: Finished) -> CheckResult:
    output = as_text(done.out)
    tail = "\n".join(output[-4000:].splitlines()[-15:])
    if done.exceeded:
        return CheckResult(False, f"stopped at the {done.exceeded} limit", output=tail)
    # Where there should be a report, printed lines count for nothing: they are easier to imitate.
    by_report = done.err or JUNIT_VARIABLE in check.command
    states = states_of(check.tests, results_in_junit(done.err) if by_report else results_in_output(output))
    if not any(states.values()):
        return CheckResult(False, "none of the named tests was reported", output=tail)
    if wrong := sorted((test, _WORDS[state]) for test, state in states.items() if state != "passed"):
        more = f", and {len(wrong) - 1} more did not pass" if len(wrong) > 1 else ""
        reason = f"{quoted(wrong[0][0].rpartition('::')[2])} {wrong[0][1]}{more}"
        return CheckResult(False, reason, "failed" in states.values(), tail)
    if done.code:
        return CheckResult(False, "the named tests passed, but the command failed", True, tail)
    return CheckResult(True, f"{len(states)} of {len(states)} named tests passed", True, tail)


JUDGE = Judge("verify", "test")
Version = Literal["buggy", "fixed"]


class CaseVerifier:
    """A failure counts only where the same machine can run the checks on the case's own code."""

    def __init__(self, truth: Truth, basis: str, check: Callable[[Sequence[bytes]], Checked]) -> None:
        self.basis = basis
        self.fixes = [fix.encode() for fix in human_fixes(truth)]
        # The end of the output of a check that misbehaved on the case's own code.
        self.evidence = ""
        self._check = check
        self._control: Checked | None = None
        self._lock = threading.Lock()

    @property
    def versions(self) -> tuple[Version, ...]:
        return ("buggy", "fixed") if self.fixes else ("buggy",)

    def reproduce(self, repeat: int) -> list[Reproduction]:
        """Run the checks once on each version of the case's own code."""
        results = {
            version: self._check(self.fixes if version == "fixed" else []) for version in self.versions
        }
        self._control = control = results[self.versions[-1]]
        for version, result in results.items():
            for name, answer in result.answers.items():
                if answer.passed is not ((version, name) != ("buggy", "target")):
                    self.evidence = answer.output or self.evidence
        if control.applies is False:
            results = {"buggy": results["buggy"], "fixed": Checked.not_run(False, "the fix does not apply")}
        elif broken := self._broken(control):
            results = dict.fromkeys(results, Checked.not_run(None, broken))
        return [
            Reproduction(
                target=result.target.passed,
                preservation=result.preservation.passed,
                **self._fields("reproduction", version=version, repeat=repeat, reason=_reasons(result)),
            )
            for version, result in results.items()
        ]

    def verify(self, work: str, patch: bytes) -> list[Outcome]:
        result = self._check([patch])
        applied = CheckResult(result.applies, "the patch applies" if result.applies else result.target.reason)
        answers: dict[OutcomeCheck, CheckResult] = {
            "applies": applied,
            "target": result.target,
            "preservation": result.preservation,
        }
        if not (result.target.passed and result.preservation.passed) and not self._machine_is_sound():
            doubt = "the case's own code does not pass its checks on this machine"
            answers = {
                name: answer if answer.passed else replace(answer, passed=None, reason=doubt)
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

    def _broken(self, control: Checked) -> str | None:
        """Why the checks could not be run at all. With no fix, the bug itself may stop the target's tests."""
        needed = control.answers.values() if self.fixes else [control.preservation]
        return next((f"the checks cannot run: {answer.reason}" for answer in needed if not answer.ran), None)

    def _machine_is_sound(self) -> bool:
        with self._lock:
            control = self._control = self._control or self._check(self.fixes)
        return bool(control.preservation.passed and (control.target.passed or not self.fixes))


def _reasons(result: Checked) -> str:
    if result.target.reason == result.preservation.reason:
        return result.target.reason
    return "; ".join(f"{name}: {answer.reason}" for name, answer in result.answers.items())
