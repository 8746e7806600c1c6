"""Texts as weighted sets of terms. All the texts of a case are cut at once, in one buffer.

A term is a word's first five letters, a whole identifier such as `pageSize`, or an idea from the lexicon.
Each is a 40-bit number, so no Python object is made for a word. tests/matching/test_terms.py says the same
in twenty lines of plain code, and holds the two to the same results. With plain terms, even cached by word,
a whole build takes up to a fifth longer.
"""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from needleboard.matching.arrays import Flags, Floats, Ints

from .lexicon import IDEAS, STOP_WORDS, TOPICS
from .scripts import narrow

Codes = NDArray[np.uint64]

# Weights are whole numbers, so that their sums are exact in any order.
WORD, IDEA, PART = 4, 3, 2

_STEM_LETTERS = 5
_TEXT_BITS, _WEIGHT_BITS = 21, 3
# The low byte of a stem is a letter or a digit, which leaves these to mark the other terms.
_IDENTIFIER_MARK, _IDEA_MARK, _TOPIC_MARK = 1, 2, 3
_STOP = 4

_LOWERED = bytes(byte if byte > 127 else ord(chr(byte).lower()) * chr(byte).isalnum() for byte in range(256))
_FIRST_BYTES = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_MIX = 0x9E3779B97F4A7C15


class Terms(NamedTuple):
    """One entry for each distinct term of each text, sorted by term."""

    key: Codes
    text: Ints
    weight: Floats
    texts: int

    def between(self, start: int, stop: int) -> "Terms":
        """The terms of the texts numbered `start` up to `stop`, renumbered from 0."""
        kept = ((self.text >= start) & (self.text < stop)).nonzero()[0]
        return Terms(self.key[kept], self.text[kept] - start, self.weight[kept], stop - start)

    def sizes(self) -> Floats:
        """Each text's squared length as a vector, in words."""
        return np.bincount(self.text, self.weight * self.weight, self.texts) / WORD**2

    def topics(self) -> Ints:
        """The lexicon's topics that each text mentions, one bit each."""
        named = ((self.key & 255) == _TOPIC_MARK).nonzero()[0]
        bits = 1 << (self.key[named] >> 8)
        return np.bincount(self.text[named], bits.astype(np.float64), self.texts).astype(np.int64)


def overlap(many: Terms, few: Terms) -> Floats:
    """The dot product, in words, of every text of `many` (rows) with every text of `few`."""
    first = many.key.searchsorted(few.key)
    shared = many.key.searchsorted(few.key, side="right") - first
    right = np.arange(len(shared)).repeat(shared)
    left = np.arange(len(right)) + (first + shared - shared.cumsum())[right]
    cells = many.text[left] * few.texts + few.text[right]
    sums = np.bincount(cells, many.weight[left] * few.weight[right], many.texts * few.texts)
    return sums.reshape(many.texts, few.texts) / WORD**2


def cut(texts: Sequence[str]) -> Terms:
    """The terms of each text."""
    narrowed = [text if text.isascii() else narrow(text) for text in texts]
    buffer = " ".join(["", *narrowed, " " * 8]).encode("latin-1")
    starts, head, stem, glued = _words(buffer)
    text_ends = (np.fromiter(map(len, narrowed), np.int64, len(texts)) + 1).cumsum()
    bounds = starts.searchsorted(np.concatenate(([0], text_ends)))
    # Text and weight ride in the low bits, so that one sort orders and groups everything.
    tag = (np.arange(len(texts), dtype=np.uint64) << _WEIGHT_BITS).repeat(bounds[1:] - bounds[:-1])

    slot = _slots(head, _LEXICON_MIX)
    meaning = _LEXICON_MEANING[slot] * (_LEXICON_WORD[slot] == head)
    kept = (meaning != _STOP).nonzero()[0]
    ideas = (meaning > _STOP).nonzero()[0]
    in_identifier = glued[:-1] | glued[1:]
    opening, identifiers = _identifiers(head, glued)

    key = np.concatenate((stem[kept], meaning[ideas], identifiers))
    weight = np.uint8(WORD) - np.uint8(WORD - PART) * in_identifier[kept]
    tags = np.concatenate((tag[kept] | weight, tag[ideas] | IDEA, tag[opening] | WORD))
    packed = key << (_TEXT_BITS + _WEIGHT_BITS) | tags
    packed.sort()
    heaviest = np.ones(len(packed), bool)
    heaviest[:-1] = (packed[1:] ^ packed[:-1]) >= 1 << _WEIGHT_BITS
    packed = packed[heaviest]
    return Terms(
        key=(packed >> (_TEXT_BITS + _WEIGHT_BITS)).view(np.uint64),
        text=(packed >> _WEIGHT_BITS & (1 << _TEXT_BITS) - 1).view(np.int64),
        weight=(packed & (1 << _WEIGHT_BITS) - 1).view(np.int64).astype(np.float64),
        texts=len(texts),
    )


def _words(buffer: bytes) -> tuple[Ints, Codes, Codes, Flags]:
    """Each word's offset, first eight letters and stem, and whether an identifier joins it to the last."""
    lowered = buffer.translate(_LOWERED)
    raw, lower = np.frombuffer(buffer, np.uint8), np.frombuffer(lowered, np.uint8)
    letter = lower != 0
    hump = (raw[:-1] - np.uint8(ord("a")) < 26) & (raw[1:] - np.uint8(ord("A")) < 26)
    starts = ((letter[1:] > letter[:-1]) | hump).nonzero()[0] + 1
    lasts = ((letter[1:] < letter[:-1]) | hump).nonzero()[0]

    length = lasts - starts + 1
    eight_at = np.ndarray(len(buffer) - 7, "<u8", lowered, strides=(1,))
    head = eight_at[starts] & _FIRST_BYTES.take(length, mode="clip")
    plural = (lower[lasts] == ord("s")) & (length > 3)
    stem = head & _FIRST_BYTES[np.minimum(length - plural, _STEM_LETTERS)]

    gap = starts[1:] - lasts[:-1]
    glued = np.zeros(len(starts) + 1, bool)
    glued[1:-1] = (gap == 1) | ((gap == 2) & (raw[starts[1:] - 1] == ord("_")))
    return starts, head, stem, glued


def _identifiers(head: Codes, glued: Flags) -> tuple[Ints, Codes]:
    """The first word and the key of each identifier. `page_size` and `PageSize` get the same key."""
    edges = (glued[1:] != glued[:-1]).nonzero()[0]
    opening, closing = edges[::2], edges[1::2]
    mixed = head * _MIX
    mixed ^= mixed >> 29
    running = mixed.cumsum()
    total = running[closing] - running[opening] + mixed[opening]
    return opening, (total * _MIX) >> 32 << 8 | _IDENTIFIER_MARK


def _slots(head: Codes, mix: int) -> Ints:
    return (head * mix >> 50).view(np.int64)


def _lexicon() -> tuple[int, Codes, NDArray[np.uint16]]:
    """A table in which each word of the lexicon has a slot of its own, and the multiplier that finds it."""
    groups = [(STOP_WORDS, _STOP)]
    for ideas, mark in ((IDEAS, _IDEA_MARK), (TOPICS, _TOPIC_MARK)):
        groups += [(words, number << 8 | mark) for number, words in enumerate(ideas.values(), 1)]
    meanings = {
        int.from_bytes(word.encode()[:8], "little"): meaning
        for words, meaning in groups
        for word in words.split()
    }
    heads = np.array(list(meanings), np.uint64)
    mixes = (pow(_MIX, power, 1 << 64) for power in count(1))
    mix = next(mix for mix in mixes if len(set(_slots(heads, mix).tolist())) == len(heads))
    word_at, meaning_at = np.zeros(1 << 14, np.uint64), np.zeros(1 << 14, np.uint16)
    word_at[_slots(heads, mix)] = heads
    meaning_at[_slots(heads, mix)] = list(meanings.values())
    return mix, word_at, meaning_at


_LEXICON_MIX, _LEXICON_WORD, _LEXICON_MEANING = _lexicon()
