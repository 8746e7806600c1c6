"""Cut a file at the blank lines where its lexer can start afresh, so that a passage is lexed alone."""

import re
from collections.abc import Iterator
from functools import cache

from pygments.lexers import get_lexer_by_name

# For these that is any blank line between tokens. The lexers of PHP or CSS, say, would be lost there.
_RESTARTABLE = ("c", "c#", "c++", "go", "java", "javascript", "python", "ruby", "rust", "typescript")
# A comment, a long or a short string, or else blank lines.
_PYTHON = re.compile(r"""#.*|('{3}|"{3})(?s:\\.|[^\\])*?\1|(['"])(?:\\[\s\S]|[^\\\n])*?\2|(?P<blank>\n\n+)""")
# Those met so far, by language and first paragraph. Versions of a file share most of theirs.
_known: dict[tuple[str, str], str] = {}

lexer_of = cache(get_lexer_by_name)


def passages(language: str, text: str) -> Iterator[str]:
    start = 0
    while language in _RESTARTABLE and (end := text.find("\n\n", start)) >= 0:
        opening = language, text[start:end]
        passage = _known.get(opening)
        if not (passage and text.startswith(passage, start)):
            if not (passage := _first_passage(language, text[start:])):
                break
            _known[opening] = passage
        yield passage
        start += len(passage)
    yield text[start:]


def _first_passage(language: str, text: str) -> str | None:
    """None if it lasts to the end of the text."""
    # Python's lexer is the slowest, and its strings are simple enough to step over without it.
    if language == "python":
        return next((text[: found.end()] for found in _PYTHON.finditer(text) if found["blank"]), None)
    line_start, open_interpolations, between_tokens = 0, 0, False
    for _, kind, piece in lexer_of(language).get_tokens_unprocessed(text):
        if piece.isspace() and kind[:1] == ("Text",):
            between_tokens = between_tokens or "\n" in piece
        elif piece:
            if between_tokens and not open_interpolations and text.endswith("\n\n", 0, line_start):
                return text[:line_start]
            between_tokens = False
            if kind[-1:] == ("Interpol",):
                open_interpolations += piece.count("{") - piece.count("}")
        for _ in range(piece.count("\n")):
            line_start = text.find("\n", line_start) + 1
    return None
