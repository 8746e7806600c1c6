"""What bots say about the review itself: that it failed, is under way, or is over."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

# `summary`: the bot spoke, and did not say whether it has reviewed.
State = Literal["silent", "summary", "waiting", "failed", "done"]


def _any_of(*patterns: str) -> re.Pattern[str]:
    start = r"^[^\w\n]{0,20}"
    return re.compile("|".join(patterns).replace("^", start).replace("'", "['’]"), re.I | re.MULTILINE)


# Each has a subject or starts a line, since a finding may well be about a rate limit or an error.
_FAILED = _any_of(
    r"^(?:\w+ )?(?:rate|review|usage)[ -]limit(?:ed\W*$| (?:exceeded|reached|hit)\b)",
    r"\byou(?:'re| are| have|'ve)(?: currently)?(?: been)? rate[ -]limited",
    r"\b(?:you have|you've|has) (?:reached|exceeded|hit|used up) (?:your|their|the (?:free|limit for))"
    r"[\w -]{0,60}\b(?:limits?|quota|allowance|credits|commits)\b",
    r"^(?:code )?review (?:has |was )?(?:failed|skipped|timed out|encountered an error)\b",
    r"\b(?:unable to|(?:wasn't|was not) able to|could not|couldn't|failed to)"
    r" (?:review (?:this|any|your|the (?:pull|pr|change))"
    r"|(?:run|start|complete|finish|generate) (?:\w+ ){0,2}review)",
    r"^(?:bugbot|claude|codex|copilot|greptile|qodo|we|i)"
    r" (?:encountered an error|couldn't run|could not run)",
    r"\bthis (?:change|pr|pull request) (?:was|has) not (?:been )?reviewed",
    r"\byour (?:free )?(?:trial|subscription|plan) has (?:ended|expired)",
    r"^(?:sorry, )?something went wrong\b|^too many files\b|^to use \w+ here,",
)
_WAITING = _any_of(
    r"\bauto(?:matic)? reviews are disabled|^reviews paused|^currently processing new changes",
    r"^review (?:is )?(?:in progress|triggered|started|queued)|^preparing (?:review|suggestions)",
    r"^\w+(?: code)? (?:is )?(?:working|reviewing)(?:…|\.\.\.| (?:on )?(?:this|your))",
    r"^looking for bugs\?|\bdoes not re-review\b|^review finished\W*$",
)
# Only CodeRabbit's markup shows these, since its boilerplate is all that such a comment has.
_WAITING_MARKUP = re.compile(r"Review triggered\.|For a comprehensive line-by-line review, please upgrade")
_KINDS = r"(?:issues?|bugs?|problems?|comments?|findings?|concerns?|suggestions?)"
_DEGREE = r"(?:(?:new|major|actionable|significant|blocking|obvious|critical|potential|open) )*"
_CLEAN = _any_of(
    rf"\b(?:found|generated|have|see|with|are) no {_DEGREE}{_KINDS}\b",
    rf"(?:^|[.:!,–—-]\W{{0,4}} )no {_DEGREE}{_KINDS}"
    r"(?: (?:were |was )?(?:found|detected|identified|generated)\b"
    r"| to report|\W*$|\.)",
    rf"\b(?:didn't|did not) (?:find|see|identify) any {_DEGREE}{_KINDS}\b",
    r"^(?:lgtm|looks good(?: to me)?|nothing to report)\b",
)
_COUNT = _any_of(
    rf"\b(?:generated|found) (\d{{1,4}}) {_DEGREE}{_KINDS}\b",
    r"^actionable comments posted: (\d{1,4})",
    rf"\b(\d{{1,4}}) (?:files? reviewed, (\d{{1,4}}) comments?|{_KINDS} (?:posted|found))",
)
_FINISHED = _any_of(r"\bconfidence score: \d|^\w+ finished (?:@\S+|the) task|^code review by \w+")
_ASIDE = _any_of(
    r"^(?:here are some|reviewed commit|some comments are outside|review had issues posting)",
    r"^no [\w ]{1,30}(?:identified|detected|found|special attention)\W*$|^thanks? (?:you )?for\b",
)
_BUT = re.compile(r"\b(?:but|however|except|although|though|other than|apart from|aside from)\b", re.I)
_ASKS_TO_WAIT = re.compile(r"\b(?:wait|(?:again|available|resets?|retry) in)\b.{0,60}", re.IGNORECASE)
_DELAY = re.compile(r"(\d{1,4}) ?(hour|minute|second)s?\b", re.IGNORECASE)
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True, slots=True)
class Notice:
    state: State
    # The line that tells of a failure or a wait.
    words: str = ""
    # How many findings it says there are.
    announced: int = 0
    # How many seconds it asks to be left alone.
    delay: int = 0


def read_notice(text: str, raw: str, own_failures: Iterable[str] = ()) -> Notice:
    """`text` is the comment without its boilerplate, and `raw` all of it."""
    own = (re.search(re.escape(words), text, re.IGNORECASE) for words in own_failures)
    failed, waiting = _FAILED.search(text) or next(filter(None, own), None), _WAITING.search(text)
    # A bot that reviews only when called says "skipped" of every new pull request.
    if failed and not (waiting and "disabled" in waiting[0]):
        # Not the time after which it failed.
        said = asked[0] if (asked := _ASKS_TO_WAIT.search(text, failed.start())) else ""
        delay = sum(int(number) * _SECONDS[unit.lower()] for number, unit in _DELAY.findall(said)[:2])
        return Notice("failed", _line_of(failed), delay=delay)
    if counted := _COUNT.search(text):
        return Notice("done", announced=int([number for number in counted.groups() if number][-1]))
    if says_clean(text) or "Bugs (0)" in raw:
        return Notice("done")
    if waiting := waiting or _WAITING_MARKUP.search(raw):
        return Notice("waiting", _line_of(waiting))
    return Notice("done" if _FINISHED.search(text) or _FINISHED.match(raw) else "summary")


def says_clean(text: str) -> bool:
    return _CLEAN.search(text) is not None


def is_remark(paragraph: str) -> bool:
    """Whether a paragraph is only about the review."""
    patterns = (_CLEAN, _COUNT, _ASIDE, _WAITING)
    return any(pattern.search(paragraph) for pattern in patterns) and not _BUT.search(paragraph)


def _line_of(found: re.Match[str]) -> str:
    start = found.string.rfind("\n", 0, found.start()) + 1
    return found.string[start:].partition("\n")[0].strip("#*_ ")
