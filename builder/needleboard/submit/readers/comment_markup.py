"""A comment's Markdown and HTML as plain Markdown, without the boilerplate that is named for its bot."""

import html
import re
from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import unquote

from needleboard.formats import limits
from needleboard.formats.text import fenced
from needleboard.submit.readers.bots import Bot

# Code is set aside while the markup is read: a fenced block as a numbered mark, and the signs in a span as
# characters for private use.
_CODE = re.compile(r"\0(\d+)\0")
_SIGNS, _STAND_INS = "<>&[!", "\ue000\ue001\ue002\ue003\ue004"
_HIDE, _SHOW = str.maketrans(_SIGNS, _STAND_INS), str.maketrans(_STAND_INS, _SIGNS)
_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`).{1,500}?(?<!`)\1(?!`)")
_QUOTE = re.compile(r"(?: {0,3}>(?!=) ?)*")
_FENCE = re.compile(r"( *)(`{3,}|~{3,}) *([^`\s]*)[^`]*")
_DETAILS = re.compile(r"(</?(?:details|summary)\b[^<>]{0,100}>)", re.IGNORECASE)
_TAGS = (
    "a|b|blockquote|del|div|em|i|ins|kbd|picture|s|source|span|strong|sub|sup|table|tbody|td|th|thead|[ou]l"
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"<img\b[^<>]*>|!\[[^\[\]\n]*\]\([^()\n]*\)", ""),
        (r"""<a\s[^<>]*?href=["']([^"'<>]*)["'][^<>]*>(.{0,2000}?)</a>""", r"[\2](\1)"),
        (r"<h([1-6])>", lambda found: f"\n{'#' * int(found[1])} "),
        (r"&nbsp;", " "),
        (r"<li>", "\n- "),
        (r"</?code>", "`"),
        (r"<br */?>|</li>", "\n"),
        (r"</?(?:p|pre|tr|hr|h[1-6]) */?>", "\n\n"),
        (rf"</?(?:{_TAGS})(?: [\w-]+=[^<>]*)?>", ""),
        (r"\[\s*\]\((?:https?:|#)[^()\n]*\)", ""),
        (r"^( *\d+)\\\.", r"\1."),
    )
]
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,40};)")
_LINK = re.compile(r"\[((?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]\(((?:https?://|[/#])[^()\s]*)(?: \"[^\"\n]*\")?\)")
# GitHub's addresses of lines: in a file, and in a change, where a digest stands for the path.
_IN_FILE = re.compile(
    r"https?://[^\s/]+/[^\s/]+/[^\s/]+/blob/[^\s/]+/([^\s#?():]{1,500}?)/?#L(\d+)(?:-L(\d+))?"
)
_IN_CHANGE = re.compile(r"#diff-([0-9a-f]{64})R(\d+)(?:-R(\d+))?")


@dataclass(slots=True)
class _Block:
    """A comment, or an open `<details>` block in it."""

    title: str = ""
    text: str = ""


class Markup:
    def __init__(self, body: str, bot: Bot, paths: Collection[str] = ()) -> None:
        """`paths` are the changed files."""
        # Each fenced block's language and content.
        self._code: list[tuple[str, str]] = []
        self._paths = paths
        text = self._set_code_aside(body.replace("\0", "").replace("\r\n", "\n"))
        for pattern in bot.boilerplate:
            text = re.sub(pattern, "", text, flags=re.MULTILINE)
        self._text = _without_sections(_without_hidden(text), bot.sections)

    def text(self) -> str:
        return self._readable(self._text)

    def finding(self) -> tuple[str, str | None]:
        """Its text without GitHub's `suggestion` blocks, and the first of those."""
        marks = {f"\0{index}\0" for index, (language, _) in enumerate(self._code) if language == "suggestion"}
        fixes = (code for language, code in self._code if language == "suggestion")
        text = _CODE.sub(lambda mark: "" if mark[0] in marks else mark[0], self._text)
        return self._readable(text), next(fixes, None)

    def _readable(self, text: str) -> str:
        text = _IN_FILE.sub(lambda at: _place(unquote(at[1]), at), _LINK.sub(self._link, text))
        text = html.unescape(_BARE_AMPERSAND.sub("&amp;", text)).replace("\xa0", " ")
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, text.split("\n")))).strip()
        return _CODE.sub(self._fenced, text.translate(_SHOW))

    def _link(self, link: re.Match[str]) -> str:
        """A link's words, with the file and lines that it leads to, since the repository will be deleted."""
        path, at = None, _IN_CHANGE.search(link[2])
        if at:
            path = next((one for one in self._paths if sha256(one.encode()).hexdigest() == at[1]), None)
        elif at := _IN_FILE.match(link[2]):
            path = unquote(at[1])
        if not (at and path) or (path in link[1] and at[2] in link[1]):
            return link[1]
        return f"{link[1]} ({_place(path, at)})"

    def _fenced(self, mark: re.Match[str]) -> str:
        language, code = self._code[int(mark[1])]
        return fenced(code, language)

    def _set_code_aside(self, body: str) -> str:
        kept, lines = [], iter(body.split("\n"))
        for quoted in lines:
            line = _QUOTE.sub("", quoted, count=1)
            if not (fence := _FENCE.fullmatch(line)):
                kept.append(_SPAN.sub(lambda span: span[0].translate(_HIDE), line))
                continue
            depth = quoted[: len(quoted) - len(line)].count(">")
            margin = re.compile(rf"(?: {{0,3}}> ?){{0,{depth}}} {{0,{len(fence[1])}}}")
            code = []
            for inner in lines:
                inner = margin.sub("", inner, count=1)
                if inner.strip().startswith(fence[2]) and not inner.strip().strip(fence[2][0]):
                    break
                code.append(inner)
            kept.append(f"{fence[1]}\0{len(self._code)}\0")
            self._code.append((fence[3], "\n".join(code)))
        return "\n".join(kept)


def _place(path: str, at: re.Match[str]) -> str:
    return f"{path}:{at[2]}-{at[3]}" if at[3] else f"{path}:{at[2]}"


def _without_hidden(text: str) -> str:
    first, *others = text.split("<!--")
    return first + "".join(part.partition("-->")[2] if "-->" in part else f"<!--{part}" for part in others)


def _without_sections(text: str, titles: Collection[str]) -> str:
    """Drop the `<details>` blocks that have these titles.

    A block is dropped only when it closes, so that broken markup cannot hide what follows it.
    """
    blocks, in_title = [_Block()], False
    for index, piece in enumerate(_DETAILS.split(text)):
        block, tag = blocks[-1], piece.lower() if index % 2 else ""
        if not tag:
            block.text += (simple := _simplified(piece)) + "\n\n"
            block.title += simple if in_title else ""
        elif tag.startswith("<details") and len(blocks) < limits.NESTING:
            blocks.append(_Block())
        elif tag.startswith("</details") and len(blocks) > 1:
            blocks.pop()
            if not any(re.fullmatch(rf"\W*(?:{title})\W*", block.title[:200], re.I) for title in titles):
                blocks[-1].text += block.text
        in_title = tag.startswith("<summary") if tag else in_title
    return "".join(block.text for block in blocks)


def _simplified(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text
