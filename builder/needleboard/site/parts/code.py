"""Code and diffs as pages show them."""

import re
from html import escape
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from markupsafe import Markup
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Keyword, Name, Number, String, _TokenType

from needleboard.formats.paths import clean_path
from needleboard.formats.truth import Bug, Location

_CONTEXT = 7
_MOST_LINES = 80
LINE_LENGTH = 400
_MOST_SNIPPETS = 6
DIFF_LINES = 400
_STYLES = (
    (Comment, "c"),
    (String, "s"),
    (Number, "s"),
    (Keyword, "k"),
    (Name.Function, "f"),
    (Name.Class, "f"),
)
_DIFF_STYLES = {"+": "add", "-": "del", "@": "hunk"}
_DIFF_HEADER = re.compile(r"(?:diff |index |--- |\+\+\+ )")


class Snippet(NamedTuple):
    """Some lines of a file: each one's number, its HTML and whether a bug is on it."""

    file: str
    lines: list[tuple[int, Markup, bool]]
    # True if the file goes on after them.
    cut: bool


class Diff(NamedTuple):
    """Runs of lines of one style, and how many lines are left out."""

    blocks: list[tuple[str, str]]
    omitted: int


def bug_snippets(bug: Bug, files: dict[str, str]) -> list[Snippet]:
    """The lines around a bug, from the case's code or else from the bug's own excerpt."""
    snippets = []
    for name, text in files.items():
        if places := [at for at in bug.locations if clean_path(at.file) == name]:
            lines = _lines(text)
            snippets += [
                _snippet(name, lines[first - 1 : last], first, places, cut=last < len(lines))
                for first, last in _windows(places)[:_MOST_SNIPPETS]
                if first <= len(lines)
            ]
    if not snippets and (excerpt := bug.excerpt):
        places = [at for at in bug.locations if clean_path(at.file) == clean_path(excerpt.file)]
        return [_snippet(excerpt.file, _lines(excerpt.code), excerpt.line, places, cut=False)]
    return snippets[:_MOST_SNIPPETS]


def file_start(name: str, text: str) -> Snippet:
    lines = _lines(text)
    return _snippet(name, lines[:_MOST_LINES], 1, [], cut=len(lines) > _MOST_LINES)


def diff(text: str) -> Diff:
    lines = _lines(text)
    shown = groupby((_clipped(line) for line in lines[:DIFF_LINES]), _diff_style)
    return Diff([(style, "\n".join(run) + "\n") for style, run in shown], max(len(lines) - DIFF_LINES, 0))


def _diff_style(line: str) -> str:
    return "file" if _DIFF_HEADER.match(line) else _DIFF_STYLES.get(line[:1], "same")


def _lines(text: str) -> list[str]:
    # Not `splitlines`, which would count form feeds and so shift the line numbers.
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")


def _clipped(line: str) -> str:
    return line if len(line) <= LINE_LENGTH else line[:LINE_LENGTH] + "…"


def _windows(places: list[Location]) -> list[tuple[int, int]]:
    """First and last lines to show. Neighbouring ones are joined."""
    windows: list[tuple[int, int]] = []
    for line, end in sorted((at.line or 1, at.end_line or at.line or _MOST_LINES) for at in places):
        first = max(line - _CONTEXT, 1)
        if windows and first <= windows[-1][1] + 1 and line < windows[-1][0] + _MOST_LINES:
            first, last = windows.pop()
            end = max(end, last - _CONTEXT)
        windows.append((first, min(end + _CONTEXT, first + _MOST_LINES - 1)))
    return windows


def _snippet(name: str, lines: list[str], first: int, places: list[Location], *, cut: bool) -> Snippet:
    spans = [(at.line, at.end_line or at.line) for at in places if at.line]
    numbered = enumerate(_highlighted(name, [_clipped(line) for line in lines]), first)
    return Snippet(
        name, [(number, html, any(a <= number <= b for a, b in spans)) for number, html in numbered], cut
    )


def _highlighted(name: str, lines: list[str]) -> list[Markup]:
    text = "\n".join(lines) + "\n"
    lexer = _lexer(PurePosixPath(name).suffix)
    tokens = list(lexer.get_tokens_unprocessed(text)) if lexer else []
    # A few lexers rewrite their input.
    if "".join([token[2] for token in tokens]) != text:
        return [Markup(escape(line)) for line in lines]
    parts = []
    for style, alike in groupby(tokens, lambda token: _style(token[1])):
        html = escape("".join([token[2] for token in alike]))
        start = f'<i class="{style}">'
        parts.append(start + html.replace("\n", f"</i>\n{start}") + "</i>" if style else html)
    return [
        Markup(line) for line in re.sub('<i class="."></i>', "", "".join(parts)).split("\n")[: len(lines)]
    ]


def _lexer(suffix: str) -> Lexer | None:
    lexer = find_lexer_class_for_filename(f"file{suffix}")
    return lexer() if lexer else None


def _style(token: _TokenType) -> str:
    return next((style for kind, style in _STYLES if token[: len(kind)] == kind), "")
