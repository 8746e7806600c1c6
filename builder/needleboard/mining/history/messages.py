"""What commit messages declare, and the reasons why a commit gives no case.

Only conventions are read here. Whether a commit fixed a bug is for its tests, a model or a person to say.
"""

import re
from collections.abc import Mapping
from enum import StrEnum

from .repository import Commit


class Reason(StrEnum):
    NOT_A_FIX = "it changes no test or changelog, and does not say that it is a fix"
    NO_BUG = "a model found no bug"
    REVERT = "a revert"
    REVERTED = "the fix was reverted later"
    MERGE = "a merge that is not one fix"
    PART = "part of a change that was merged as one"
    BACKPORT = "a backport or repeat of another fix"
    SPRAWLING = "a sprawling change"
    NO_SOURCE = "no source code changes"
    NO_LINES = "no existing line of code is corrected"
    UNNAMEABLE = "a file name has control characters or is not UTF-8"
    FIRST = "it has no parent in this clone"
    REJECTED = "its draft was rejected"
    TAKEN = "another case already has its code"
    TELLING = "its cases would give a held case away"
    PUBLIC = "an open case or a public file gives its bug away"
    NOT_ALIVE = "its bug is not in the chosen commit as the fix found it"
    OUT_OF_SCOPE = "its bug is in no source file"


class SetAside(Exception):  # noqa: N818 (it is an outcome, not an error)
    """Raised by any step that finds a commit unfit to be a case."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(f"{reason} ({detail})" if detail else str(reason))
        self.reason = reason
        self.detail = detail


_LONGEST_TITLE, _LONGEST_BODY, _LONGEST_DESCRIPTION = 500, 10_000, 1000
_FIX_WORD = re.compile(r"(?i)(?<![a-z])((bug|hot)?fix(es|ed|ing)?|bug)(?![a-z])")
# GitHub's closing keyword, and Linux's trailer.
_FIXES_LINE = re.compile(r"(?i)\bfix(es|ed)?:? +(\S*#\d|https?://|[0-9a-f]{7,}\b|[A-Z]+-\d)")
_FIXES_COMMIT = re.compile(r"(?im)^fixes:\s+(?:commit\s+)?(?!\d{1,9}\b)([0-9a-f]{7,64})\b")
# Git and the forges write these.
_PICKED = re.compile(r"cherry picked from commit ([0-9a-f]{40,64})")
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,64})")
_MERGE = re.compile(r"Merged? (?:pull request #\d+ from [^/\s]+/|(?:remote-tracking )?branch '|in )([^'\s]+)")
_TRAILER = re.compile(
    r"(?im)^([\w-]+-(by|to|on|id)|cc|fixes|closes|refs?|link):.*$|^\(cherry picked .*$|^See merge request .*$"
)


class Messages:
    """The messages of one history. `match` is the project's own mark of a fix, in place of the usual ones."""

    def __init__(self, commits: Mapping[str, Commit], match: str | None) -> None:
        self._commits = commits
        self._match = match
        self._reverted: dict[str, str] = {}
        for commit in commits.values():
            if commit.sha not in self._reverted:
                self._reverted |= dict.fromkeys(_REVERTS.findall(commit.body), commit.sha)

    def says_fix(self, commit: Commit) -> bool:
        if self._match:
            return bool(re.search(self._match, f"{commit.subject}\n\n{commit.body}", re.I | re.M))
        title, body = title_and_body(commit)
        return bool(_FIX_WORD.search(title) or _FIXES_LINE.search(body))

    def require_possible_fix(self, commit: Commit) -> None:
        """Set aside a commit whose message declares that it is not the one lasting fix of a bug."""
        if _REVERTS.search(commit.body) or commit.subject.startswith('Revert "'):
            raise SetAside(Reason.REVERT)
        if revert := self._reverted.get(commit.sha):
            raise SetAside(Reason.REVERTED, f"by {revert[:10]}")
        for original in _PICKED.findall(commit.body):
            if original in self._commits:
                raise SetAside(Reason.BACKPORT, f"of {original[:10]}")


def description(commit: Commit) -> str:
    """A first description of the bug: the fix's title and first paragraph."""
    title, _, body = whole_message(commit).partition("\n\n")
    paragraph = body.partition("\n\n")[0]
    text = f"{title.rstrip('.')}. {paragraph}" if title and paragraph else title or paragraph
    return " ".join(text.split())[:_LONGEST_DESCRIPTION]


def whole_message(commit: Commit) -> str:
    """The title and the body, without the trailers, which hold people's names and addresses."""
    title, body = title_and_body(commit)
    return f"{title}\n\n{_TRAILER.sub('', body).strip()}"


def named_origins(commit: Commit) -> list[str]:
    """The commits that a `Fixes: <hash>` line blames."""
    return [sha.lower() for sha in _FIXES_COMMIT.findall(commit.body)]


def title_and_body(commit: Commit) -> tuple[str, str]:
    """For a merge, the title is that of its pull request, or else the merged branch's name."""
    subject, body = commit.subject[:_LONGEST_TITLE], commit.body[:_LONGEST_BODY]
    if len(commit.parents) < 2 or not subject.startswith("Merge"):
        return subject, body
    if not (merged := _MERGE.match(subject)):
        return "", ""
    title, _, rest = body.strip().partition("\n")
    if title and not title.startswith(("#", "*", "Conflicts:")):
        return title[:_LONGEST_TITLE], rest
    return re.sub(r"[-_/]+", " ", merged[1]), ""
