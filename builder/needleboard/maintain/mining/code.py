"""One version of a file, with its code told apart from comments and layout."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from pygments.lexers import get_lexer_by_name

from needleboard.formats.truth import Excerpt

from .kinds import language_of

Tokens = tuple[str, ...]

_TOKEN = re.compile(r"\w+|\S")
_STRING = "Token.Literal.String"
_REMARKS = ("Token.Comment", f"{_STRING}.Doc")
_IMPORT = re.compile(r"\s*(import\b|from \S+ import\b|#\s*include\b|use \S+::|using [\w.]+;|require\b)")
_INDENTED = ("python", "cython", "haskell", "nim", "text")
# Past these a file is generated or data, and lexing it could take minutes.
_LEXED_BYTES, _LEXED_WIDTH = 1_000_000, 5_000
_EXCERPT_MARGIN, _EXCERPT_LINES, _EXCERPT_WIDTH = 8, 60, 300


class Code:
    """Lines count from 1 and end at line feeds, as they do for git."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.content = content
        self.language = language_of(path, content)
        text = content.decode("utf-8-sig", "surrogateescape")
        self.lines = [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]
        self._tokens: list[list[str]] = [[]]

    def tokens(self, number: int) -> Tokens:
        """A line's code. Empty for a blank line, a comment or a docstring."""
        # A file is lexed only as far as it is asked about.
        while len(self._tokens) <= number and (piece := next(self._pieces, None)):
            kind, text = piece
            remark = kind.startswith(_REMARKS) and not kind.startswith("Token.Comment.Preproc")
            for index, part in enumerate(text.split("\n")):
                if index:
                    self._tokens.append([])
                if part and not remark:
                    self._tokens[-1] += [part] if kind.startswith(_STRING) else _TOKEN.findall(part)
        return tuple(self._tokens[number - 1]) if 0 < number <= len(self._tokens) else ()

    def with_code(self, numbers: Iterable[int]) -> list[int]:
        return [number for number in numbers if self.tokens(number)]

    def indent(self, number: int) -> int:
        line = self.lines[number - 1].expandtabs()
        return len(line) - len(line.lstrip())

    def meaning(self, numbers: list[int]) -> list[str | int]:
        """Equal for two runs of lines that differ only in layout, quotation marks and comments."""
        words: list[str | int] = []
        depth = 0
        for number in numbers:
            if self.language in _INDENTED and depth <= 0:
                words.append(self.indent(number))
            tokens = self.tokens(number)
            depth += sum((token in ("(", "[", "{")) - (token in (")", "]", "}")) for token in tokens)
            words += ['"' if token == "'" else token for token in tokens]
        return words

    def is_import(self, number: int) -> bool:
        return bool(_IMPORT.match(self.lines[number - 1]))

    def excerpt(self, first: int, last: int) -> Excerpt:
        start = max(1, first - _EXCERPT_MARGIN)
        shown = self.lines[start - 1 : last + _EXCERPT_MARGIN][:_EXCERPT_LINES]
        text = "".join(f"{line[:_EXCERPT_WIDTH]}\n" for line in shown)
        return Excerpt(file=self.path, line=start, code=re.sub("[\ud800-\udfff]", "\ufffd", text))

    @cached_property
    def _pieces(self) -> Iterator[tuple[str, str]]:
        plain = len(self.content) > _LEXED_BYTES or max(map(len, self.lines)) > _LEXED_WIDTH
        lexer = get_lexer_by_name("text" if plain else self.language)
        return (
            (str(kind), text) for _, kind, text in lexer.get_tokens_unprocessed("\n".join(self.lines) + "\n")
        )
