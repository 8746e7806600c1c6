"""The tokens of a file's lines. Versions of a file share most of their passages, and each is lexed once."""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple

from pygments.lexers import get_lexer_by_name

Tokens = tuple[str, ...]

_TOKEN = re.compile(r"\w+|\S")
_OF_STYLE = frozenset("\"'`,;(){}\\")
# Their lexers can start afresh at any blank line between tokens. Those of PHP or CSS, say, would be lost.
_RESTARTABLE = ("c", "c#", "c++", "go", "java", "javascript", "python", "ruby", "rust", "typescript")


@dataclass
class Line:
    """A line's code, without comments and docstrings."""

    tokens: Tokens = ()
    outside_strings: Tokens = ()

    @cached_property
    def words(self) -> Tokens:
        return tuple(word for word in _TOKEN.findall(" ".join(self.tokens)) if word not in _OF_STYLE)


class _Passage(NamedTuple):
    """Text up to a blank line after which the lexer can start afresh."""

    text: str
    lines: list[Line]


# By language and first paragraph.
_passages: dict[tuple[str, str], _Passage] = {}
_lexer = cache(get_lexer_by_name)


def lexed_lines(language: str, text: str) -> Iterator[Line]:
    """The text ends with a line feed. It is lexed only as far as it is read."""
    start = 0
    while start < len(text):
        opening = language, text[start : text.find("\n\n", start)]
        if (passage := _passages.get(opening)) and text.startswith(passage.text, start):
            yield from passage.lines
        elif passage := (yield from _lex_passage(language, text[start:])):
            _passages[opening] = passage
        else:
            return
        start += len(passage.text)


def _lex_passage(language: str, text: str) -> Generator[Line, None, _Passage | None]:
    """Yield the lines of the text's first passage, and return it unless it lasts to the end."""
    lines: list[Line] = []
    tokens: list[str] = []
    outside_strings: list[str] = []
    line_start, open_interpolations, between_tokens = 0, 0, False
    for _, kind, piece in _lexer(language).get_tokens_unprocessed(text):
        role = _role(kind)
        if role == "text" and piece.isspace():
            between_tokens = between_tokens or "\n" in piece
        elif piece:
            opens_paragraph = between_tokens and text.endswith("\n\n", 0, line_start)
            if opens_paragraph and not open_interpolations and language in _RESTARTABLE:
                return _Passage(text[:line_start], lines)
            between_tokens = False
        if role == "interpolation":
            open_interpolations += piece.count("{") - piece.count("}")
        for index, part in enumerate(piece.split("\n")):
            if index:
                lines.append(Line(tuple(tokens), tuple(outside_strings)))
                yield lines[-1]
                line_start, tokens, outside_strings = text.find("\n", line_start) + 1, [], []
            if part and role in ("string", "interpolation"):
                tokens.append(part)
            elif part and role != "remark":
                found = _TOKEN.findall(part)
                tokens += found
                outside_strings += found
    return None


@cache
def _role(kind: object) -> Literal["code", "text", "remark", "string", "interpolation"]:
    match str(kind).split(".")[1:]:
        case ["Text", *_]:
            return "text"
        case ["Comment", "Preproc" | "PreprocFile", *_]:
            return "code"
        case ["Comment", *_] | ["Literal", "String", "Doc", *_]:
            return "remark"
        case ["Literal", "String", *rest]:
            return "interpolation" if rest == ["Interpol"] else "string"
    return "code"
