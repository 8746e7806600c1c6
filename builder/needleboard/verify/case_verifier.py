"""Turn check results on one case into verdicts, telling bad code from a broken machine."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from needleboard.formats.truth import Truth
from needleboard.formats.verdict import Outcome, OutcomeCheck, Reproduction, now
from needleboard.verify.checking import Answer, Checked, human_fixes

JUDGE = "verify"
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
                question="reproduction",
                judge=JUDGE,
                kind="test",
                at=now(),
                version=version,
                repeat=repeat,
                basis=self.basis,
                target=result.target.passed,
                preservation=result.preservation.passed,
                reason=_reasons(result),
            )
            for version, result in results.items()
        ]

    def verify(self, work: str, patch: bytes) -> list[Outcome]:
        result = self._check([patch])
        applied = Answer(result.applies, "the patch applies" if result.applies else result.target.reason)
        answers: dict[OutcomeCheck, Answer] = {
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
                question="outcome",
                judge=JUDGE,
                kind="test",
                at=now(),
                work=work,
                basis=self.basis,
                check=name,
                answer=answer.passed,
                reason=answer.reason,
            )
            for name, answer in answers.items()
        ]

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
