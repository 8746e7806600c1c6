"""What a heading, or the sentence before a list, says about the items under it."""

import re
from enum import Enum, auto

from . import mentions


class Role(Enum):
    # It says nothing, like "Review" or a file's name.
    NEUTRAL = auto()
    FINDINGS = auto()
    # It goes over findings again, like "Summary" or "Next steps".
    RECAP = auto()
    # Praise, a description of the change, or what was ruled out.
    ASIDE = auto()
    # It has words of its own: a finding's title, or an unknown topic.
    OTHER = auto()
    # It has words of its own, and sounds like an aside.
    DOUBTFUL = auto()


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_BUGS = _set("bugs issues findings problems defects concerns vulnerabilities regressions errors nits")
_ONE_BUG = _set("bug issue finding problem defect regression")
_KINDS = _set(
    "critical high medium low major minor blocking blockers severity priority must should required requested "
    "error handling "
    "p security correctness performance logic concurrency reliability style warnings more nitpicks"
)
_RECAP = _set("summary recap conclusion verdict recommendations suggestions next fixes action tl assessment")
_APPROVAL = _set("good fine correct ok okay well strengths positive positives praise liked safe solid")
_ACTIVITY = _set(
    "checked verified reviewed examined inspected considered looked tested testing verification ran change "
    "changes changed overview walkthrough does questions assumptions scope context background coverage"
)
_FILLER = _set(
    "a an the this these those that which what s i ve we it is are was were be been have has and or of in to "
    "for at by as with on out up here there following things items areas points parts aspects observations "
    "notes code review pr pull request diff patch files file found looks look seems works done all also "
    "other some key main overall final open made steps recommended suggested dr results comments full "
    "detailed details potential possible additional but not no non one two three fix table test tests"
)
_STOCK = _BUGS | _ONE_BUG | _KINDS | _RECAP | _APPROVAL | _ACTIVITY | _FILLER
_DISMISSED = re.compile(
    r"\b(?:not?|non|t)[ -](?:an? |real |actual(?:ly)? )?(?:bugs?|issues?|problems?)\b"
    r"|\b(?:false (?:positives?|alarms?)|ruled out|dismissed|rejected|not (?:reported|flagged))\b"
    r"|\b(?:bugs|issues|problems) (?:already )?(?:fixed|resolved|addressed)\b"
)
_LONGEST = 300


def role_of(label: str) -> Role:
    """Only a label made wholly of stock words sets its items aside: "Token is never verified" is a title."""
    text = " ".join(
        word for word in mentions.unmarked(label[-_LONGEST:]).split() if not _is_file(word)
    ).lower()
    rest = _DISMISSED.sub(" ", text)
    words = set(re.findall(r"[^\W\d_]+", re.sub(r"\bfor \w+s\b", "", rest)))
    is_stock = words <= _STOCK
    if rest != text or words & _APPROVAL:
        is_aside = is_stock and (rest != text or not words & {"not", *_BUGS, *_ONE_BUG})
        return Role.ASIDE if is_aside else Role.DOUBTFUL
    if words & _BUGS:
        return Role.RECAP if is_stock and words & _RECAP else Role.FINDINGS
    if words & _ACTIVITY:
        if words & {"found", *_ONE_BUG} or (is_stock and words & _KINDS):
            return Role.FINDINGS
        if not is_stock and words & {"not", "never", "t"}:
            return Role.OTHER
        if not is_stock or "not" in words:
            return Role.DOUBTFUL
        return Role.RECAP if words & {"suggested", "recommended"} else Role.ASIDE
    if not is_stock:
        return Role.NEUTRAL if "review" in words else Role.OTHER
    if words & _RECAP:
        return Role.RECAP
    if words & (_KINDS | _ONE_BUG):
        return Role.FINDINGS
    return Role.OTHER if words & {"notes", "observations"} else Role.NEUTRAL


def _is_file(word: str) -> bool:
    return mentions.is_path(word.strip(":,()"))
