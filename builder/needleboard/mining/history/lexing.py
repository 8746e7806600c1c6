"""The tokens of a file's lines. Only the passages that are asked about are lexed, and each only once."""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, repeat

from .passages import lexer_of, passages

Tokens = tuple[str, ...]

_TOKEN = re.compile(r"\w+|\S")
_OF_STYLE = frozenset("\"'`,;(){}\\")
_STRING = "Token.Literal.String"
_REMARKS = ("Token.Comment", f"{_STRING}.Doc")


@dataclass
class Line:
    """A line's code, without comments and docstrings."""

    tokens: Tokens = ()
    outside_strings: Tokens = ()

    @cached_property
    def words(self) -> Tokens:
        return tuple(word for word in _TOKEN.findall(" ".join(self.tokens)) if word not in _OF_STYLE)


class LexedText:
    """The text ends with a line feed."""

    def __init__(self, language: str, text: str) -> None:
        self._language = language
        self._passages = passages(language, text)
        # Of each line so far: its passage, and its place in that.
        self._places: list[tuple[str, int]] = []

    def line(self, number: int) -> Line:
        while number > len(self._places) and (passage := next(self._passages, None)):
            self._places += zip(repeat(passage), range(passage.count("\n")))
        if not 0 < number <= len(self._places):
            return Line()
        passage, index = self._places[number - 1]
        return _lexed(self._language, passage).line(index)


class _LexedPassage:
    """A passage can be a whole file, so it is lexed only as far as it is read. Threads may share it."""

    def __init__(self, language: str, text: str) -> None:
        self._unread = _lines(language, text)
        self._read: list[Line] = []
        self._turn = threading.Lock()

    def line(self, index: int) -> Line:
        with self._turn:
            self._read += islice(self._unread, max(0, index + 1 - len(self._read)))
        return self._read[index] if index < len(self._read) else Line()


_lexed = lru_cache(maxsize=10_000)(_LexedPassage)


def _lines(language: str, text: str) -> Iterator[Line]:
    tokens: list[str] = []
    outside_strings: list[str] = []
    for _, token_type, piece in lexer_of(language).get_tokens_unprocessed(text):
        kind = str(token_type)
        is_remark = kind.startswith(_REMARKS) and not kind.startswith("Token.Comment.Preproc")
        for index, part in enumerate(piece.split("\n")):
            if index:
                yield Line(tuple(tokens), tuple(outside_strings))
                tokens, outside_strings = [], []
            if part and not is_remark and kind.startswith(_STRING):
                tokens.append(part)
            elif not is_remark:
                found = _TOKEN.findall(part)
                tokens += found
                outside_strings += found
