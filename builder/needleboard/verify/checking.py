"""Run a case's two checks on its code, with or without patches."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from needleboard.formats.problems import quoted
from needleboard.formats.truth import Check, Truth
from needleboard.store.checkouts import Checkouts, scratch_folder
from needleboard.system.patches import apply_patch
from needleboard.system.process import Finished, as_text
from needleboard.system.sandbox import JUNIT_VARIABLE, BrokenEnvironmentError, Sandbox
from needleboard.verify.reports import results_in_junit, results_in_output, states_of
from needleboard.verify.restoring import PathTooLongError, restore_tests

_WORDS = {"failed": "failed", "skipped": "was skipped", None: "was not reported"}


@dataclass(frozen=True, slots=True)
class Answer:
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
    target: Answer
    preservation: Answer

    @classmethod
    def not_run(cls, applies: bool | None, reason: str) -> "Checked":
        return cls(applies, Answer(applies, reason), Answer(applies, reason))

    @property
    def answers(self) -> dict[str, Answer]:
        return {"target": self.target, "preservation": self.preservation}


def human_fixes(truth: Truth) -> list[str]:
    """The bugs' fixes, once each, since one commit may fix several."""
    return list(dict.fromkeys(bug.fix for bug in truth.bugs if bug.fix))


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


def _answer(check: Check, done: Finished) -> Answer:
    output = as_text(done.out)
    tail = "\n".join(output[-4000:].splitlines()[-15:])
    if done.exceeded:
        return Answer(False, f"stopped at the {done.exceeded} limit", output=tail)
    # Where there should be a report, printed lines count for nothing: they are easier to imitate.
    by_report = done.err or JUNIT_VARIABLE in check.command
    states = states_of(check.tests, results_in_junit(done.err) if by_report else results_in_output(output))
    if not any(states.values()):
        return Answer(False, "none of the named tests was reported", output=tail)
    if wrong := sorted((test, _WORDS[state]) for test, state in states.items() if state != "passed"):
        more = f", and {len(wrong) - 1} more did not pass" if len(wrong) > 1 else ""
        reason = f"{quoted(wrong[0][0].rpartition('::')[2])} {wrong[0][1]}{more}"
        return Answer(False, reason, "failed" in states.values(), tail)
    if done.code:
        return Answer(False, "the named tests passed, but the command failed", True, tail)
    return Answer(True, f"{len(states)} of {len(states)} named tests passed", True, tail)
