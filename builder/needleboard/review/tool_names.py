"""Hide a tool's names in what it wrote, so that a judge cannot tell who sent it."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from needleboard.formats.bundle import Bundle
from needleboard.matching.model import JudgedCase, Run

HIDDEN = "[tool]"
_WORD = re.compile(r"[^\W_]+")
# Parts of a name that give nothing away, and that findings need.
_COMMON = re.compile(
    r"agents?|analy[sz]er|analysis|auto|base(line)?|bugs?|check(er)?|code|context|default|diff|files?|find(er)?"
    r"|fix(er)?|full|high|human|labs?|lint(er)?|mode|model|null|only|open|patch|repo|review(er)?|scan(ner)?"
    r"|security|software|source|static|team|tests?|tool|type|with|\d+"
)


def name_hider(runs: Iterable[Run], case: JudgedCase) -> Callable[[str], str]:
    """A function that hides the names that all senders of a text share.

    Apart from the tool's full name, the words of the case's own bugs stay.
    """
    bugs = case.bugs.values()
    own_text = [*(bug.description or "" for bug in bugs), *(at.file for bug in bugs for at in bug.locations)]
    return _hider(frozenset(_names(run.bundle) for run in runs), " ".join(own_text))


def _names(bundle: Bundle) -> tuple[str, ...]:
    """The names that could give an entry away. The tool's name comes first."""
    submission = bundle.submission
    return submission.tool, bundle.id, submission.organization, submission.model or ""


@lru_cache(maxsize=1024)
def _hider(senders: frozenset[tuple[str, ...]], vocabulary: str) -> Callable[[str], str]:
    needed = set(_WORD.findall(vocabulary.casefold()))
    spellings = set.intersection(*(_spellings(names, needed) for names in senders))
    if not spellings:
        return lambda text: text
    names = "|".join(sorted(spellings, key=lambda spelling: (-len(spelling), spelling)))
    pattern = re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:(?:{names})(?:ai|bot)?)(?![a-z])")
    return lambda text: pattern.sub(HIDDEN, text)


def _spellings(names: tuple[str, ...], needed: set[str]) -> set[str]:
    spellings = set()
    for name in names:
        words = _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        if len("".join(words)) > 1 and (name == names[0] or not needed.issuperset(words)):
            spellings.add(r"[\W_]{0,2}".join(words))
        spellings |= {word for word in set(words) - needed if len(word) > 3 and not _COMMON.fullmatch(word)}
    return spellings
