"""Short texts that say that nothing was found, or that the tool could not work."""

import re
from typing import Any

from . import mentions

_LONGEST = 600
_BUGS = (
    r"(?:(?:obvious|real|actual|actionable|new|clear|definite|functional|correctness|introduced),? ){0,3}"
    r"(?:bugs?|issues?|problems?|findings?|defects?|errors?)"
)
_NOTHING = re.compile(
    rf"\bno {_BUGS}\b|\b(?:did|do|could|can) ?n[o'’]t (?:find|see|identify|spot) (?:any|an?) {_BUGS}\b"
    r"|\bnothing to report\b|^(?:lgtm|none|looks good(?: to me)?)$",
    re.IGNORECASE,
)
_HARMLESS = re.compile(
    r"^(?:code )?(?:review|summary|result|findings)s?$|^I(?: have|'ve)? (?:reviewed|read|checked|examined)\b"
    r"|\b(?:correct(?:ly)?|fine|good|sound|properly|as (?:expected|intended|documented))\b",
    re.IGNORECASE,
)
_RESERVATION = re.compile(
    r"\b(?:but|however|except|though|although|apart|aside|besides|other|otherwise|only|unless|because|since|yet"
    r"|should|not|never|unable|cannot|fails?|failed|wrong)\b|n['’]t\b|\n\s*(?:[-*]|\d+\.) ",
    re.IGNORECASE,
)
_FAILURE = re.compile(
    r"(?:rate|usage|session|spending|token)[ -]limit(?:ed\b| (?:was |has been )?(?:exceeded|reached|hit))"
    r"|(?:hit|reached|exceeded) (?:your|the) [\w -]{0,30}(?:limit|quota)|quota exceeded|too many requests"
    r"|credit balance is too low|(?:invalid|missing|incorrect) api[ _]key|not logged in|please run /login"
    r"|^\W*(?:api error|execution error|internal server error|service unavailable|overloaded|unauthorized)\b"
    r"|^\W*(?:request|review|analysis|scan) (?:timed out|failed)",
    re.IGNORECASE,
)


def is_clean(text: str) -> bool:
    """Whether a text says that there are no bugs, and nothing that could be one."""
    if len(text) > _LONGEST or mentions.place_in(text).line or _RESERVATION.search(_NOTHING.sub("", text)):
        return False
    sentences = [part.strip("#*_.!:✅ ") for part in re.split(r"(?<=[.!?;])\s+|\n", text)]
    claims = [bool(_NOTHING.search(part)) for part in sentences if part and not _is_filler(part)]
    return bool(claims) and all(claims)


def _is_filler(sentence: str) -> bool:
    return bool(_HARMLESS.search(sentence)) and not _NOTHING.search(sentence)


def is_failure(text: str) -> bool:
    """Whether a text is a notice from the tool's service, and not about the code."""
    about_code = mentions.place_in(text) != (None, None, None) or _NOTHING.search(text)
    return len(text) <= _LONGEST // 2 and not about_code and bool(_FAILURE.search(text))


def http_error(record: dict[str, Any]) -> str | None:
    """The status of a web service's error, where a record is one."""
    for name in ("code", "status", "status_code", "statusCode"):
        if re.fullmatch(r"[45]\d\d", str(record.get(name))):
            return f"status {record[name]}"
    return None
