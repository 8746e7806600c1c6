"""`cut` works on packed numbers for speed. This says the same with words, and the two must agree."""

import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from needleboard.matching.auto.lexicon import IDEAS, STOP_WORDS, TOPICS
from needleboard.matching.auto.scripts import narrow
from needleboard.matching.auto.terms import IDEA, PART, WORD, cut, overlap

STOP = {word[:8] for word in STOP_WORDS.split()}
MEANING = {word[:8]: name for name, words in (IDEAS | TOPICS).items() for word in words.split()}
LETTER = "[A-Za-z0-9\x80-\xff]"


def plain_terms(text):
    """Each term's weight."""
    terms = []
    for name in re.findall(f"{LETTER}+(?:_{LETTER}+)*", narrow(text)):
        words = [
            word.encode("latin-1").lower().decode("latin-1")
            for word in re.split("_|(?<=[a-z])(?=[A-Z])", name)
        ]
        if len(words) > 1:
            terms.append((("identifier", *sorted(word[:8] for word in words)), WORD))
        for word in words:
            if word[:8] in MEANING:
                terms.append((("idea", MEANING[word[:8]]), IDEA))
            if word[:8] in MEANING or word[:8] not in STOP:
                singular = word.removesuffix("s") if len(word) > 3 else word
                terms.append((("stem", singular[:5]), PART if len(words) > 1 else WORD))
    return dict(sorted(terms, key=lambda term: term[1]))


def product(ours, theirs):
    return sum(weight * theirs.get(term, 0) for term, weight in ours.items()) / WORD**2


known = st.sampled_from(sorted({*STOP_WORDS.split(), *" ".join((IDEAS | TOPICS).values()).split()}))
words = known | known.map(str.title) | st.text("abcsS1", max_size=10) | st.text("éßЖж数据é", max_size=4)
joiners = st.sampled_from([" ", " ", "", "_", "__", ".", "-", "\n", "`", "\0"])
texts = st.lists(st.tuples(words, joiners).map("".join), max_size=12).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(texts, min_size=1, max_size=5))
def test_packed_terms_agree_with_plain_ones(some):
    packed, plain = cut(some), list(map(plain_terms, some))
    assert packed.sizes().tolist() == [product(terms, terms) for terms in plain]
    assert overlap(packed, packed).tolist() == [[product(ours, theirs) for theirs in plain] for ours in plain]
    topics = [
        sum(2 << number for number, topic in enumerate(TOPICS) if ("idea", topic) in terms) for terms in plain
    ]
    assert np.array_equal(packed.topics(), topics)


def test_what_the_terms_are():
    assert plain_terms("The pageSize is nil") == {
        ("identifier", "page", "size"): WORD,
        ("stem", "page"): PART,
        ("stem", "size"): PART,
        ("stem", "nil"): WORD,
        ("idea", "null"): IDEA,
    }
