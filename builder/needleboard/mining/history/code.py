"""One version of a file, with its code told apart from comments and layout."""

import re
import sys
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache

from pygments.lexers import get_lexer_by_name

from needleboard.formats.truth import Excerpt

from .kinds import language_of

Tokens = tuple[str, ...]

_TOKEN = re.compile(r"\w+|\S")
# Formatters add and remove these.
_OF_STYLE = frozenset("\"'`,;(){}\\")
_REMARKS = ("Token.Comment", "Token.Literal.String.Doc")
# Lexing a whole file is slow, so a lexer starts afresh where one of these follows a blank line.
_DEFINITION = re.compile(
    r"( {0,4}|\t)((async|def|class|func|fn|pub|impl|function|export|public|static) |/\*\*|//|#\[|@)"
)
# Or after a line that only closes a block.
_CLOSING = re.compile(r"\s*\}[)\];,]*")
# Their lexers would be lost without the top of the file.
_LEXED_WHOLE = ("php", "html", "vue")
_IMPORT = re.compile(
    r"\s*(import\b|from \S+ import\b|#\s*include\b|use \S+(::|;)|using [\w.]+;|require\b|#!\["
    r"|(var|let|const|,) [\w{}, ]+= *require\([^)]*\)[.\w]*[;,]?$)"
)
_NAMES_ONLY = re.compile(r"[ \t][\w:, \t{}]*(,|\w\)|\w\};)|\)|\};")
_GO_IMPORT = re.compile(r'\t([\w.]+ )?"[\w./-]+"$')
_RUST_TESTS = re.compile(
    r"(?ms)^#\[cfg\((all\()?test\b[^\n]*\n(pub )?mod \w+ \{$.*?(^\}\s*\Z|^\}$(?=\n\n\S))"
)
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
        self._tokens: dict[int, Tokens] = {}

    @cached_property
    def lines(self) -> list[str]:
        text = self.content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
        # Hundreds of a large file's versions may be in memory, and this lets them share their lines.
        return list(map(sys.intern, text.removesuffix("\n").split("\n")))

    def tokens(self, number: int) -> Tokens:
        """A line's code. Empty for a blank line, a comment or a docstring."""
        if not 0 < number <= len(self.lines):
            return ()
        if number not in self._tokens:
            first = next((at for at in range(number - 1, 0, -1) if self._starts_afresh(at)), 0)
            end = next(
                (at for at in range(number, len(self.lines)) if self._starts_afresh(at)), len(self.lines)
            )
            passage = "\n".join(self.lines[first:end]) + "\n"
            self._tokens.update(
                zip(range(first + 1, end + 1), _tokens_by_line(self._lexer, passage), strict=False)
            )
        return self._tokens[number]

    def words(self, number: int) -> Tokens:
        """A line's tokens, without those that formatters add or change, and with strings cut up too."""
        return tuple(word for word in _TOKEN.findall(" ".join(self.tokens(number))) if word not in _OF_STYLE)

    @cached_property
    def names(self) -> frozenset[bytes]:
        return frozenset(re.findall(rb"[A-Za-z_]\w+", self.content))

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
            if self._has_optional_end(number):
                words.pop()
        return words

    def _has_optional_end(self, number: int) -> bool:
        """A semicolon in JavaScript, or the comma after a last item that has a line of its own."""
        end = self.tokens(number)[-1:]
        if end == (",",):
            return self.tokens(number + 1)[:1] in ((")",), ("]",), ("}",))
        return end == (";",) and self.language in ("javascript", "typescript")

    @cached_property
    def test_lines(self) -> frozenset[int]:
        """The lines of the test modules that Rust keeps beside the code."""
        text = "\n".join(self.lines) if self.language == "rust" else ""
        spans = ([text.count("\n", 0, at) for at in found.span()] for found in _RUST_TESTS.finditer(text))
        return frozenset(number + 1 for first, last in spans for number in range(first, last + 1))

    def is_import(self, number: int) -> bool:
        """Whether the line is an import, or continues a list of imported names."""
        while number > 1 and _NAMES_ONLY.fullmatch(self.lines[number - 1]):
            number -= 1
        line = self.lines[number - 1]
        return bool(_IMPORT.match(line) or (self.language == "go" and _GO_IMPORT.match(line)))

    def excerpt(self, first: int, last: int) -> Excerpt:
        start = max(1, first - _EXCERPT_MARGIN)
        shown = self.lines[start - 1 : last + _EXCERPT_MARGIN][:_EXCERPT_LINES]
        text = "".join(f"{line[:_EXCERPT_WIDTH]}\n" for line in shown)
        return Excerpt(file=self.path, line=start, code=re.sub("[\ud800-\udfff]", "\ufffd", text))

    @cached_property
    def _lexer(self) -> str:
        plain = len(self.content) > _LEXED_BYTES or max(map(len, self.lines)) > _LEXED_WIDTH
        return "text" if plain else self.language

    def _starts_afresh(self, index: int) -> bool:
        above, line = self.lines[index - 1 : index + 1]
        found = _CLOSING.fullmatch(above) if above else _DEFINITION.match(line)
        return bool(found) and self.language not in _LEXED_WHOLE


_lexer_of = cache(get_lexer_by_name)


# The versions of a file share most of their definitions.
@lru_cache(maxsize=4096)
def _tokens_by_line(language: str, text: str) -> list[Tokens]:
    lines: list[list[str]] = [[] for _ in range(text.count("\n") + 1)]
    number = 0
    for _, token_type, piece in _lexer_of(language).get_tokens_unprocessed(text):
        kind = str(token_type)
        is_remark = kind.startswith(_REMARKS) and not kind.startswith("Token.Comment.Preproc")
        for index, part in enumerate(piece.split("\n")):
            number += index > 0
            if part and not is_remark:
                lines[number] += [part] if kind.startswith("Token.Literal.String") else _TOKEN.findall(part)
    return list(map(tuple, lines))
