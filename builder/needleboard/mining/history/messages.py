"""Which commits are fixes, by their messages, and the reasons why a commit gives no case."""

import re
from collections.abc import Mapping
from enum import StrEnum

from .repository import Commit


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
    SAME_BEHAVIOUR = "the code would run as it did before"
    NO_SIGN = "it brings no test, and its message tells of nothing that went wrong"
    BINARY = "only binary files change"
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


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_TYPE = words(r"(\w+)(?:\(([^)]*)\))?!?:")
_TYPES = {
    **dict.fromkeys(("feat", "feature", "enh"), Reason.FEATURE),
    **dict.fromkeys(("doc", "docs", "readme"), Reason.DOCS),
    **dict.fromkeys(("deps", "deps-dev"), Reason.DEPENDENCY),
    **dict.fromkeys(("chore", "style", "refactor", "perf", "test", "tests", "ci", "build"), Reason.UPKEEP),
}
_FIX_TYPES = ("fix", "bug", "bugfix", "hotfix")
# An area or a ticket before the first word: `parser: `, `[core] `, `SHOP-12 `.
_PREFIX = re.compile(r"^(?:\[[^\]]*\]\s*|[\w./()-]+:\s+|[A-Z]+-\d+\s+|[^\w\[]+)+")
_BUMP = words(r"^bump|^(up(date|grade)|pin)\b.*(\bdep(s|endenc\w+)\b|\b(to|from) v?\d+\.\d)|^release v?\d")
_UPKEEP = words(
    r"^(fixup|squash|amend)!|\b(typos?|spelling|grammar|lint(s|er|ing)?|clippy|flake8|pylint|mypy|eslint"
    r"|gofmt|rustfmt|code style|docstrings?|flaky|merge conflicts?)\b"
    r"|\b(address|fix)\w* (\w+ )?review (comments|feedback)"
    r"|\bfix\w* (up )?(the |some |a )?(failing |broken |unit |compiler? )?(tests?|ci|build|docs?|comments?"
    r"|style|formatting|whitespace|indentation|warnings?|type (hints?|annotations?))\b(?! *[a-z])"
)
_FEATURE = words(r"(add|implement|introduce|support)(s|ed|ing)?\b(?!.*\b(missing|check|guard)\b)")
_SAYS_FIX = words(
    r"(?<![a-z-])((?<!\bits )(?<!\bthe )(bug|hot)?fix(es|ed|ing)?(?![- ](width|size|point|length))"
    r"|^bugs?|bugs?(?= (in|with|where|when|that|#?\d))|regression|crash\w*"
    r"|segfault|panics?|deadlock|race condition|data race|leak(s|ed|ing)?|(over|under)flow|off[- ]by[- ]one"
    r"|use[- ]after[- ]free|incorrect(ly)?|wrong(ly)?|broken|infinite loop|CVE-\d+)(?![a-z])"
    r"|^(correct|repair|prevent|avoid|guard|handle|don['’]t|do not|stop)(s|ed)?\b"
    r"|\bmissing\b.*\b(check|guard)"
)
_FIXES_LINE = words(r"(?m)^\W*fix(es|ed)?:? +(\S*#\d|https?://|[0-9a-f]{7,}\b|[A-Z]+-\d)")
_BLAMES = words(
    r"(?m)(?:^fixes:|\b(?:introduced|caused|broken|regress(?:ion|ed))\s+(?:in|by|from|since|with))\s+"
    r"(?:commit\s+)?(?!\d{1,9}\b)([0-9a-f]{7,64})\b"
)
_REARRANGES = words(
    r"\b(refactor\w*|re-?(format|organi[sz]|structur|arrang|word|nam|writ|work|order)\w*|mov(e[sd]?|ing)"
    r"|clean(s|ed|ing)?[- ]?ups?|tidy|simplif\w+|split|extract\w*|inline[sd]?|consolidat\w+|moderni[sz]\w+"
    r"|migrat\w+|port(ed)?|code style|\w*lint\w*|\w*fmt|black|prettier|pyupgrade|typing|f-strings?|revert)\b"
    r"|^(chore|perf|style)\b"
)
_BACKPORT = words(r"^\W*(back-?port|cherry[- ]pick)|[\[(]back-?port")
_PICKED = re.compile(r"cherry picked from commit ([0-9a-f]{40,64})")
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,64})")
_MERGE = re.compile(r"Merged? (?:pull request #\d+ from [^/\s]+/|(?:remote-tracking )?branch '|in )([^'\s]+)")
_TRAILER = words(
    r"(?m)^([\w-]+-(by|to|on|id)|cc|fixes|closes|refs?|link):.*$|^\(cherry picked .*$|^See merge request .*$"
)


class Messages:
    """The messages of one history. `match` replaces the usual signs of a fix."""

    def __init__(self, commits: Mapping[str, Commit], match: re.Pattern[str] | None) -> None:
        self._commits = commits
        self._match = match
        self._reverted: dict[str, str] = {}
        for commit in commits.values():
            if commit.sha not in self._reverted:
                self._reverted |= dict.fromkeys(_REVERTS.findall(commit.body), commit.sha)

    def says_fix(self, commit: Commit) -> bool:
        return self._kind(commit) is None

    def require_fix(self, commit: Commit) -> None:
        """Set aside a commit that, by its message, is not the one lasting fix of a bug."""
        if reason := self._kind(commit):
            raise SetAside(reason)
        if revert := self._reverted.get(commit.sha):
            raise SetAside(Reason.REVERTED, f"by {revert[:10]}")
        for original in _PICKED.findall(commit.body):
            if original in self._commits:
                raise SetAside(Reason.BACKPORT, f"of {original[:10]}")
        if _BACKPORT.search(commit.subject):
            raise SetAside(Reason.BACKPORT)

    def _kind(self, commit: Commit) -> Reason | None:
        if commit.subject.lower().startswith(("revert ", "revert:")):
            return Reason.REVERT
        if self._match:
            reason = None if self._match.search(f"{commit.subject}\n\n{commit.body}") else Reason.NOT_A_FIX
        else:
            reason = _kind_of(*title_and_body(commit))
        return Reason.MERGE if reason and len(commit.parents) > 1 else reason


def description(commit: Commit) -> str:
    """A first description of the bug: the fix's title and first paragraph, without names and addresses."""
    title, body = title_and_body(commit)
    paragraph = _TRAILER.sub("", body).strip().partition("\n\n")[0]
    text = f"{title.rstrip('.')}. {paragraph}" if title and paragraph else title or paragraph
    return " ".join(text.split())[:1000]


def named_origins(commit: Commit) -> list[str]:
    """The commits that a `Fixes: <hash>` line blames, or words such as "introduced in <hash>"."""
    return [sha.lower() for sha in _BLAMES.findall(f"{commit.subject}\n{commit.body}")]


def mentions_fix(commit: Commit) -> bool:
    return bool(_SAYS_FIX.search(title_and_body(commit)[0]))


def keeps_behaviour(commit: Commit) -> bool:
    """Whether the title says that the commit rearranges code, and so that any fault in it may be older."""
    return bool(_REARRANGES.search(commit.subject[:500]))


def title_and_body(commit: Commit) -> tuple[str, str]:
    """A merge speaks through its pull request's title, or else through the merged branch's name."""
    subject, body = commit.subject[:500], commit.body[:10_000]
    if len(commit.parents) < 2 or not subject.startswith("Merge"):
        return subject, body
    if not (merged := _MERGE.match(subject)):
        return "", ""
    title, _, rest = body.strip().partition("\n")
    if title and not title.startswith(("#", "*", "Conflicts:")):
        return title[:500], rest
    return re.sub(r"[-_/]+", " ", merged[1]), ""


def _kind_of(title: str, body: str) -> Reason | None:
    typed = _TYPE.match(title)
    kind, area = (typed[1].lower(), (typed[2] or "").lower()) if typed else ("", "")
    action = _PREFIX.sub("", title)
    if _BUMP.search(action) or area.startswith("deps"):
        return Reason.DEPENDENCY
    if kind in _TYPES:
        return _TYPES[kind]
    if _UPKEEP.search(title):
        return Reason.UPKEEP
    if kind in _FIX_TYPES:
        return None
    if action.lower().startswith("document "):
        return Reason.DOCS
    if _FEATURE.match(action):
        return Reason.FEATURE
    fixes = _SAYS_FIX.search(title) or _SAYS_FIX.search(action) or _FIXES_LINE.search(body)
    return None if fixes else Reason.NOT_A_FIX
