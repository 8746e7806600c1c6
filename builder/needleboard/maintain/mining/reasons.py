"""Why a commit gives no case."""

from enum import StrEnum


class Reason(StrEnum):
    NOT_A_FIX = "its message does not say that it is a fix"
    FEATURE = "a feature"
    DEPENDENCY = "a dependency or version bump"
    DOCS = "only documentation changes"
    UPKEEP = "upkeep: typos, style, tests, builds or refactoring"
    REVERT = "a revert"
    REVERTED = "the fix was reverted later"
    MERGE = "a merge that is not itself a fix"
    PART = "part of a fix that was merged as one"
    BACKPORT = "a backport or repeat of another fix"
    SPRAWLING = "a sprawling change"
    TESTS = "only tests change"
    NO_SOURCE = "no source code changes"
    NO_LINES = "no existing line of code is corrected"
    BINARY = "only binary files change"
    UNNAMEABLE = "a file name has control characters or is not UTF-8"
    FIRST = "it has no parent in this clone"
    REJECTED = "its draft was rejected"
    TAKEN = "another case already has its code"


class SetAside(Exception):  # noqa: N818 (it is an outcome, not an error)
    """Raised by any step that finds a commit unfit to be a case."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(f"{reason} ({detail})" if detail else str(reason))
        self.reason = reason
        self.detail = detail
