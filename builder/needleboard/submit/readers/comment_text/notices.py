"""What bots say about the review itself: that it failed, is under way, or is over."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

# `summary`: the bot has only described the change. `unclear`: it said something that shows no review.
State = Literal["silent", "summary", "unclear", "waiting", "failed", "done"]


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
    r"\b(?:reached|exceeded|hit|used up) [\w -]{0,40}(?:review limit|limit of [\w ]{1,20} reviews)\b",
    r"^skipping \w+:|^failed to generate [\w ]{0,20}(?:suggestions|review)|\breviews are paused for\b",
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
    r"(?:\b(?:found|generated|(?:i|we) (?:have|see)|(?:complete|finish|pass|review)e?d? with)"
    rf"|(?:^|[.:!] )there are) no {_DEGREE}{_KINDS}\b",
    rf"(?:^|[.:!,–—-]\W{{0,4}} )no {_DEGREE}{_KINDS}"
    r"(?: (?:were |was )?(?:found|detected|identified|generated)\b"
    r"| to report|\W*$|\.)",
    rf"\b(?:didn't|did not) (?:find|see|identify) any {_DEGREE}{_KINDS}\b",
    r"^(?:lgtm|looks good(?: to me)?|nothing (?:to report|blocking))\b",
)
# "No issues found in the tests" leaves the rest open.
_CLEAN_IN_PART = _any_of(
    rf"\bno {_DEGREE}{_KINDS}(?: were| was)?(?: found| detected| identified)? (?:in|with) "
    r"(?!(?:\w+ ){0,3}(?:pr|pull|changes?|changed|diff|code|review|files?|commits?|patch)\b)"
)
_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNT = _any_of(
    rf"\b(?:generated|found) (\d{{1,4}}|(?a:{'|'.join(_NUMBERS)})) {_DEGREE}{_KINDS}\b",
    r"^actionable comments posted: (\d{1,4})",
    rf"\b(\d{{1,4}}) (?:files? reviewed, (\d{{1,4}}) comments?|{_KINDS} (?:posted|found))",
)
_COUNT_BADGE = re.compile(r"Bugs \((\d{1,4})\)</code>")
_FINISHED = _any_of(
    r"\bconfidence score: \d|^\w+ finished (?:@\S+|the) task|^code review by \w+",
    r"^reviewed commit\b|\breviewed [1-9]\d* out of \d",
)
_ASIDE = _any_of(
    r"^(?:here are some|reviewed commit|some comments are outside|review had issues posting)",
    r"^no [\w ]{1,30}(?:identified|detected|found|special attention)\W*$|^thanks? (?:you )?for\b",
)
_BUT = re.compile(r"\b(?:but|however|except|although|though|other than|apart from|aside from|nit)\b", re.I)
# Words that are quoted or supposed are about the code's behaviour.
_NOT_ASSERTED = re.compile(
    r'`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|\b(?:when(?:ever)?|if|unless|where|whether)\b[^,.:;\n]*', re.IGNORECASE
)
_ENTRY = re.compile(r"^ *(?:[-*+•] |\d{1,3}[.)] |\|).*", re.MULTILINE)
_SUMMARY_SECTION = re.compile(r"^#+ .{0,40}\b(?:summary|overview|changes)\b.*(?:\n(?!#).*)*", re.I | re.M)
_SERVICE = re.compile(
    r"\b(?:review(?:s|ed|er|ing)?|trial|subscription|billing|dashboard|credits|upgrade|installed|seat|beta"
    r"|(?:your|this) (?:plan|account|organi[sz]ation|team|repository|settings)|pr author|try again|sorry"
    r"|learn more|(?:i|we)(?: was| were| am)? (?:unable|could not|couldn't|cannot))\b"
    r"|^\W*(?:\w+ )?error:|^\W*(?:could not|unable to|failed to) |(?<![\w`])@\w|`[@/][\w-]+ \w+`",
    re.IGNORECASE,
)
_APPROVAL = re.compile(
    r"\bno (?:\w+ ){0,3}(?:concerns?|issues?|problems?|risks?|impact|implications|regressions?)\b|^\W*none\b"
    r"|\b(?:negligible|minimal|thorough|adequate|sufficient|comprehensive|good|fine|solid|clean|clear|correct"
    r"|sound|safe|well|n/a|not applicable)\b",
    re.IGNORECASE,
)
_COMPLAINT = re.compile(
    r"\b(?:not|never|no|only|should|must|needs?|consider|missing|lacks?|fails?|would|could)\b|n['’]t\b", re.I
)
_ASKS_TO_WAIT = re.compile(r"\b(?:wait|(?:again|available|resets?|retry) in)\b.{0,60}", re.IGNORECASE)
_DELAY = re.compile(r"(\d{1,4}) ?((?a:hour|minute|second))s?\b", re.IGNORECASE)
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True, slots=True)
class Notice:
    state: State
    # The line that tells of a failure or a wait, or that is unclear.
    words: str = ""
    # How many findings it says there are.
    announced: int = 0
    # How many seconds it asks to be left alone.
    delay: int = 0
    # Whether it says how many findings there are, which may be none.
    is_verdict: bool = False
    # Unclear text that may be about the code.
    prose: str = ""


def read_notice(text: str, raw: str, own_failures: Iterable[str] = ()) -> Notice:
    """`text` is the comment without its boilerplate, and `raw` all of it."""
    asserted = _NOT_ASSERTED.sub(" ", text)
    counted = _COUNT.search(asserted)
    number = [group for group in counted.groups() if group][-1].casefold() if counted else "0"
    announced = _NUMBERS.index(number) if number in _NUMBERS else int(number)
    if badge := _COUNT_BADGE.search(raw):
        announced = int(badge[1])
    is_verdict = bool(counted or badge or _CLEAN.search(asserted))
    failed = None if announced else _failure(text, own_failures, is_verdict)
    waiting = _WAITING.search(text)
    # A bot that reviews only when called says "skipped" of every new pull request.
    if failed and not (waiting and "disabled" in waiting[0]):
        # Not the time after which it failed.
        said = asked[0] if (asked := _ASKS_TO_WAIT.search(failed.string, failed.start())) else ""
        delay = sum(int(number) * _SECONDS[unit.lower()] for number, unit in _DELAY.findall(said)[:2])
        return Notice("failed", _line_of(failed), delay=delay)
    if is_verdict:
        return Notice("done", announced=announced, is_verdict=True)
    if waiting := waiting or _WAITING_MARKUP.search(raw):
        return Notice("waiting", _line_of(waiting))
    return Notice("done" if _FINISHED.search(text) or _FINISHED.match(raw) else "summary")


def _failure(text: str, own_failures: Iterable[str], is_verdict: bool) -> re.Match[str] | None:
    """In a review, what lists and summaries say of limits and errors is about the code."""
    patterns = [_FAILED, *(re.compile(re.escape(words), re.IGNORECASE) for words in own_failures)]
    found = [match for pattern in patterns for match in pattern.finditer(text)]
    if not (found and (is_verdict or _SUMMARY_SECTION.search(text))):
        return next(iter(found), None)
    own_words = _NOT_ASSERTED.sub(_blank, _ENTRY.sub(_blank, text))
    outside = _SUMMARY_SECTION.sub(_blank, own_words) if is_verdict else own_words
    for match in found:
        if (own_words if "review" in match[0].casefold() else outside)[match.end() - 1] != "\0":
            return match
    return None


def _blank(found: re.Match[str]) -> str:
    return re.sub(".", "\0", found[0])


def says_all_clean(text: str) -> bool:
    return _CLEAN.search(_CLEAN_IN_PART.sub("", _NOT_ASSERTED.sub(" ", text))) is not None


def is_remark(paragraph: str) -> bool:
    """Whether a paragraph is only about the review."""
    asserted = _NOT_ASSERTED.sub(" ", paragraph)
    rest = _CLEAN_IN_PART.sub("", asserted)
    if may_find_fault(paragraph):
        return False
    if rest != asserted and (len(re.findall(r"\w[.!](?:\s|$)", asserted)) <= 1 or is_approval(rest)):
        return True
    return any(pattern.search(rest) for pattern in (_CLEAN, _COUNT, _ASIDE, _WAITING))


def may_find_fault(text: str) -> bool:
    """Whether a text may hold a finding, although it stands beside a clean verdict."""
    return bool(_BUT.search(text)) or (names_function(text) and not is_approval(_CLEAN.sub("", text)))


def names_function(text: str) -> bool:
    return re.search(r"\w\(\)", text) is not None


def is_approval(text: str) -> bool:
    """Whether a text approves of something, and finds no fault."""
    rest = _APPROVAL.sub("", text)
    return rest != text and not (_BUT.search(rest) or _COMPLAINT.search(rest))


def is_about_service(text: str) -> bool:
    """Whether a text has the words of accounts, settings and calling a bot."""
    return _SERVICE.search(text) is not None


def _line_of(found: re.Match[str]) -> str:
    start = found.string.rfind("\n", 0, found.start()) + 1
    return found.string[start:].partition("\n")[0].strip("#*_ ")
