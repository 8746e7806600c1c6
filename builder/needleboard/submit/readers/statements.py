"""What a text says about the review itself: that nothing was found, or that the tool could not work."""

import re
from functools import partial

from . import mentions

_words = partial(re.compile, flags=re.IGNORECASE)
_LONGEST = 600
# The words before the point of a notice.
_LONGEST_LEAD = 7
# "No major issues" leaves room for minor ones.
_SOME = r"significant|serious|major|critical|blocking|security|logic"
_KIND = (
    r"(?:(?:obvious|real|actual|actionable|new|clear|definite|functional|correctness|introduced|genuine"
    rf"|concrete|discrete|{_SOME}),? ){{0,3}}"
)
_BUG = rf"{_KIND}(?:bugs?|issues?|problems?|findings?|defects?|errors|regressions?|concerns|vulnerabilities)"
_BUGS = rf"{_BUG}(?:(?:,| or|, or) {_BUG}){{0,3}}"
# A whole clause, since "no error is raised" and "there is no error handling" report bugs.
_NOTHING = _words(
    r"(?:(?:I|we|(?:the|my) (?:review|scan|analysis))(?: have|['’]ve)? )?"
    rf"(?:(?:(?:found|see|saw|identified|detected|spotted|there (?:are|were|is)) )?(?:no|zero|0) {_BUGS}"
    rf"|(?:did|do|could|ca) ?n?n[o'’]t (?:find|see|identify|spot) (?:any|an?) {_BUGS})"
    r"(?: (?:were|was|have been))?(?: (?:found|identified|detected|introduced|to report|here))?"
    r"(?: (?:in|with|by) (?P<scope>[\w./`'-]+(?: [\w./`'-]+){0,4}))?"
    r"|nothing (?:found|to report|to flag)|lgtm|none(?: found)?"
    r"|(?:(?:it|this|all|everything) )?looks good(?: to me)?"
)
_WHOLE = _words(
    r"(?:th(?:e|is|ese) )?(?:\w+ )?(?:changes?|diff|patch|code\w*|PR|pull request|commit|repo\w*)"
)
_ACTIVITY = _words(
    r"(?:code )?(?:review|summary|result|findings|verdict|conclusion|overall)s?(?: complete)?"
    r"|(?:(?:I(?: have|['’]ve)? )?(?:reviewed|read|checked|examined|looked (?:at|through)|went through)"
    r"|after (?:\w+ )?(?:review|read|check)\w*)(?: \S+){0,8}"
    r"|(?:the|its|their) \S+|`[^`]+`|(?:the|this) "
    r"(?:change|patch|diff|PR) (?:adds|renames|moves)(?: \S+){1,12}"
)
_SOUGHT = _words(r"(?:I )?(?:checked|looked) for (?!.*\b(?:found|but|saw|is|are)\b)[\w., -]{1,80}")
_PRAISE = _words(
    r"\b(?:correctly|properly|as (?:expected|intended|documented))\b"
    r"|\b(?:is|are|looks?|seems?|appears?) (?:all )?(?:correct|fine|good|sound|ok|safe)(?: to me)?$"
)
_RESERVATION = _words(
    r"\b(?:but|however|except|though|although|apart|aside|besides|other|otherwise|only|unless|because|since"
    r"|should|must|needs?|assumes?|without|missing|no|not|never|unable|cannot|fails?|failed|wrong|bugs?"
    r"|yet|so|when|if)\b|n['’]t\b"
)
_SOME_BUGS = _words(
    rf"(?<!n't )(?<!not )\b(?:found|identified|spotted|there (?:is|are)) "
    rf"(?:an?|one|two|three|four|five|several|[1-9]\d*) {_BUG}\b"
    r"(?! (?!in|at|with|that|which|where|when|here|worth|and)\w)"
)
_NOTICE = _words(
    r"(?:rate|usage|session|spending|token)[ -]limit(?:ed\b| (?:was |has been )?(?:exceeded|reached|hit))"
    r"|(?:hit|reached|exceeded) (?:your|the) [\w -]{0,30}(?:limit|quota)|quota exceeded|too many requests"
    r"|credit balance is too low|(?:invalid|missing|incorrect) api[ _]key|not logged in|please run /login"
    r"|^\W*(?:api error|execution error|internal server error|service unavailable|overloaded|unauthorized)\b"
    r"|^\W*(?:request|review(?:er)?|analysis|scan) (?:timed out|failed)"
)
_ABOUT_CODE = _words(r"\b(?:reviewed|checked|returns?|handles?|adds?|raises?|when|that|which)\b")
_CODE = (
    r"(?:repo\w*|code\w*|files|diff|changes?|patch|sources?"
    r"|workspace|checkout|anything|review|analysis|scan)\b"
)
_COULD_NOT = _words(
    r"(?:^|\b(?:I|we)(?:['’]m| am| was| were)? ?)"
    r"(?:could ?n[o'’]t|can ?n?[o'’]t|unable to|(?:not|n['’]t) able to|failed to|do ?n[o'’]t have) "
    r"(?:\w+ly )?"
    r"(?:inspect|read|access|review|open|see|view|examine|analy[sz]e|complete|perform|load)"
    r"(?: or \w+)?(?: to)?"
    rf"(?: (?:the|this|your|any|of|a|requested|source|changed)){{0,4}} {_CODE}"
    rf"|^(?:the )?{_CODE} (?:could not be|(?:was|were|is) not) "
    r"(?:read|accessed|accessible|performed|completed|run)$"
    r"|\bno (?:review|analysis) (?:was|could be) (?:performed|done|run)|^review(?:er)? failed\b"
    r"|^(?:I (?:was |am )?)?(?:unable to|could ?n[o'’]t|can ?n?[o'’]t) (?:review|analy[sz]e|scan)$"
    r"|\b(?:nothing|no files?|no code) (?:was|were|could be) (?:reviewed|read|inspected|analy[sz]ed|scanned)$"
)


def sentences(text: str) -> list[str]:
    parts = (part.strip("#*_.!:;✅ ") for part in re.split(r"(?<=[.!?;:])\**\s+|\n| [—–] ", text))
    return [part for part in parts if part]


def _clauses(sentence: str) -> list[str]:
    return [sentence] if _NOTHING.fullmatch(sentence) else re.split(r",? and |, ", sentence)


def has_reservation(text: str) -> bool:
    return bool(_RESERVATION.search(text))


def is_praise(text: str) -> bool:
    parts = sentences(text)
    return bool(parts) and all(map(_PRAISE.search, parts)) and not has_reservation(text)


def is_clean(text: str) -> bool:
    """Whether a text says that there are no bugs, and nothing that could be one."""
    if len(text) > _LONGEST or mentions.place_in(text).line:
        return False
    said = (one for one in sentences(text) if not (is_praise(one) or _SOUGHT.fullmatch(one)))
    clauses = [part for sentence in said for part in _clauses(sentence)]
    claims = [found for part in clauses if (found := _NOTHING.fullmatch(part))]
    others = [part for part in clauses if not _NOTHING.fullmatch(part)]
    return (
        bool(claims)
        and all(_ACTIVITY.fullmatch(part) or is_praise(part) for part in others)
        and not any(map(has_reservation, [*others, *(claim["scope"] or "" for claim in claims)]))
    )


def denies_bugs(text: str) -> bool:
    """Whether any part of a text says that the code as a whole has no bugs."""
    claims = (_NOTHING.fullmatch(part) for sentence in sentences(text) for part in _clauses(sentence))
    whole = (claim for claim in claims if claim and _WHOLE.fullmatch(claim["scope"] or "code"))
    return any(not re.search(_SOME, claim[0], re.IGNORECASE) for claim in whole)


def claims_bugs(text: str) -> bool:
    return bool(_SOME_BUGS.search(text))


def could_not_review(text: str) -> bool:
    return any(map(_COULD_NOT.search, sentences(text)))


def is_failure(text: str) -> bool:
    """Whether a text is a notice that the tool did not work, and not about the code."""
    named = mentions.place_in(text)
    if named.line or len(text) > _LONGEST or claims_bugs(text):
        return False
    if could_not_review(text):
        return True
    notices = (found for part in sentences(text) if (found := _NOTICE.search(part)))
    leads = (found.string[: found.start()] for found in notices if not _NOTHING.fullmatch(found.string))
    is_notice = any(len(lead.split()) <= _LONGEST_LEAD and not _ABOUT_CODE.search(lead) for lead in leads)
    return is_notice and len(text) <= _LONGEST // 2 and not (named.file or denies_bugs(text))
