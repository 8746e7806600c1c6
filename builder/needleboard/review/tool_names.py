"""Hide a tool's names in what it wrote, so that a judge cannot tell who sent it."""

import re
from collections.abc import Callable, Iterable

from needleboard.formats.bundle import Bundle

HIDDEN = "[tool]"
_WORD = re.compile(r"[^\W_]+")
# Parts of a name that give nothing away, and that findings need.
_COMMON = re.compile(
    r"agents?|analy[sz]er|analysis|auto|base(line)?|bugs?|check(er)?|code|context|default|diff|files?|find(er)?"
    r"|fix(er)?|full|high|human|labs?|lint(er)?|mode|model|null|only|open|patch|repo|review(er)?|scan(ner)?"
    r"|security|software|source|static|team|tests?|tool|type|with|\d+"
)


def name_hider(senders: Iterable[Bundle], vocabulary: str) -> Callable[[str], str]:
    """Hides the names that all senders of a text share, so that none can blank a word of a rival's finding.

    Apart from the tool's full name, words in `vocabulary`, the case's own text, stay.
    """
    needed = set(_WORD.findall(vocabulary.casefold()))
    spellings = set.intersection(*(_spellings(bundle, needed) for bundle in senders))
    if not spellings:
        return lambda text: text
    names = "|".join(sorted(spellings, key=lambda spelling: (-len(spelling), spelling)))
    pattern = re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:(?:{names})(?:ai|bot)?)(?![a-z])")
    return lambda text: pattern.sub(HIDDEN, text)


def _spellings(bundle: Bundle, needed: set[str]) -> set[str]:
    submission = bundle.submission
    spellings = set()
    for name in (bundle.id, submission.tool, submission.organization, submission.model or ""):
        words = _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        if len("".join(words)) > 1 and (name == submission.tool or not needed.issuperset(words)):
            spellings.add(r"[\W_]{0,2}".join(words))
        spellings |= {word for word in set(words) - needed if len(word) > 3 and not _COMMON.fullmatch(word)}
    return spellings
