"""Take a tool's name out of what it wrote."""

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


def name_hider(bundles: Iterable[Bundle], vocabulary: str) -> Callable[[str], str]:
    """Hides the given entries' names only, since otherwise a vendor could blank a word of a rival's finding.

    A single word of a longer name stays if it is in `vocabulary`, the case's own text.
    """
    needed = set(_WORD.findall(vocabulary.casefold()))
    spellings = set()
    for bundle in bundles:
        about = bundle.submission
        for name in (bundle.id, about.tool, about.organization, about.model or ""):
            words = _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
            if len("".join(words)) > 1 and not (name != about.tool and needed.issuperset(words)):
                spellings.add(r"[\W_]{0,2}".join(words))
            spellings |= {w for w in words if len(w) > 3 and w not in needed and not _COMMON.fullmatch(w)}
    if not spellings:
        return lambda text: text
    names = "|".join(sorted(spellings, key=lambda spelling: (-len(spelling), spelling)))
    pattern = re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:(?:{names})(?:ai|bot)?)(?![a-z])")
    return lambda text: pattern.sub(HIDDEN, text)
