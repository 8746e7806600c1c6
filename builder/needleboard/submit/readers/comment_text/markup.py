"""A comment's Markdown and HTML as nested `<details>` blocks, without the bots' boilerplate."""

import html
import re
from dataclasses import dataclass, field

from needleboard.formats import limits
from needleboard.formats.text import fenced

# Code is set aside while the markup is read: a fenced block as a numbered mark, and the signs in a span as
# characters for private use.
CODE = re.compile(r"\0(\d+)\0")
_SIGNS, _STAND_INS = "<>&[!", "\ue000\ue001\ue002\ue003\ue004"
_HIDE, _SHOW = str.maketrans(_SIGNS, _STAND_INS), str.maketrans(_STAND_INS, _SIGNS)
_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`).{1,500}?(?<!`)\1(?!`)")
_QUOTE = re.compile(r"(?: {0,3}>(?!=) ?)*")
_FENCE = re.compile(r"( *)(`{3,}|~{3,}) *([^`\s]*)[^`]*")

_REGION = re.compile(
    r"<!-- (walkthrough|tips|pre_merge_checks_walkthrough|finishing_touch_checkbox)_start -->"
)
# A box that asks the bot to do something.
_BUTTON = re.compile(r"^ *[-*] \[ \] <!--.*", re.MULTILINE)
_DETAILS = re.compile(r"(</?(?:details|summary)\b[^<>]{0,100}>)", re.IGNORECASE)
_TAGS = (
    "a|b|blockquote|del|div|em|i|ins|kbd|picture|s|source|span|strong|sub|sup|table|tbody|td|th|thead|[ou]l"
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^ *<(su[bp])>.*</\1> *$", ""),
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
_LINK = re.compile(r"\[((?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]\((?:https?://|[/#])[^()\s]*(?: \"[^\"\n]*\")?\)")

# Whole titles, so that a finding about a prompt or a commit is not taken for one of them.
_BOILERPLATE_TITLE = re.compile(
    r"🔇.*|[^a-z]*(?:"
    r"prompt (?:for|to fix) .{0,40}\b(?:ai|agents?)|(?:ai |agent )+prompt|reply .* ai prompt for your agent"
    r"|analysis chain|verification (?:agent|inconclusive|successful)|tools|learnings (?:added|used)"
    r"|(?:recent )?review (?:details|info)|run configuration|commits|actions? performed|autofix(?: \(beta\))?"
    r"|files (?:selected|ignored|skipped|with no reviewable) .*|(?:additional )?context (?:used|sources)"
    r"|walkthrough|(?:pre-merge|passed) checks.*|finishing touches|tips?(?: of the day)?"
    r"|share|about \w+ in github"
    r"|show a summary per file|(?:tool )?usage guide|fix all issues with ai agents"
    r")\W*",
    re.IGNORECASE,
)
_BOILERPLATE_LINE = re.compile(
    r"^(?: *[-*] \[x\] .*|[^\w\n\0]*(?:"
    r"\[!\w+\]|generated with \[?claude.*|(?:was this )?useful\? react with.*|(?:\[(?:dismiss|view) ↗.*)"
    r"|comment `[^`]+` to (?:trigger|get) .*|add (?:copilot )?custom instructions.*"
    r"|tip: you can customi[sz]e.*"
    r"|(?:addressed|resolved) in (?:commits? )?[0-9a-f]{7}.*|\w+ finished (?:@\S+|the) task.*"
    r"|estimated effort to review.*|(?:pr contains|no relevant) tests|recommended focus areas for review"
    r"|_\d+ lower-priority findings omitted.*|(?:`[^`\n]+ \(\d+\)` *)+"
    r")| *(?:-{3,}|_{3,}|\*{3,})) *$",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(slots=True)
class Block:
    """A comment, or a `<details>` block in it."""

    title: str = ""
    parts: list["str | Block"] = field(default_factory=list)

    def text(self) -> str:
        inner = (part if isinstance(part, str) else part.text() for part in self.parts)
        return "\n\n".join(filter(None, map(str.strip, (self.title, *inner))))


class Markup:
    """`top` is the whole comment. Its texts have marks in place of code until `readable` puts that back."""

    def __init__(self, body: str) -> None:
        # Each fenced block's language and content.
        self.code: list[tuple[str, str]] = []
        text = self._set_code_aside(body.replace("\0", "").replace("\r\n", "\n"))
        self.top = _nest(_without_hidden(text))

    def readable(self, text: str) -> str:
        text = html.unescape(_BARE_AMPERSAND.sub("&amp;", without_addresses(text))).replace("\xa0", " ")
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, text.split("\n")))).strip()
        return CODE.sub(self._fenced, text.translate(_SHOW))

    def prose(self) -> str:
        return self.readable(CODE.sub("", self.top.text()))

    def _fenced(self, mark: re.Match[str]) -> str:
        language, code = self.code[int(mark[1])]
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
            kept.append(f"{fence[1]}\0{len(self.code)}\0")
            self.code.append((fence[3], "\n".join(code)))
        return "\n".join(kept)


def without_addresses(text: str) -> str:
    """Links as their words: the repository that they lead to will be gone."""
    return _LINK.sub(r"\1", text)


def shown(text: str) -> str:
    """With the signs in its code spans as they were written."""
    return text.translate(_SHOW)


def _without_hidden(text: str) -> str:
    for name in set(_REGION.findall(text)):
        before, _, rest = text.partition(f"<!-- {name}_start -->")
        _, closed, after = rest.partition(f"<!-- {name}_end -->")
        text = before + after if closed else text
    first, *others = _BUTTON.sub("", text).split("<!--")
    return first + "".join(part.partition("-->")[2] if "-->" in part else f"<!--{part}" for part in others)


def _nest(text: str) -> Block:
    """A block is dropped only when it closes, so that broken markup cannot hide what follows it."""
    open_blocks, in_title = [Block()], False
    for index, piece in enumerate(_DETAILS.split(text)):
        block, tag = open_blocks[-1], piece.lower() if index % 2 else ""
        if not tag:
            if in_title:
                block.title += _simplified(piece).strip()
            else:
                block.parts.append(_BOILERPLATE_LINE.sub("", _simplified(piece)))
        elif tag.startswith("<details") and len(open_blocks) < limits.NESTING:
            open_blocks.append(Block())
            block.parts.append(open_blocks[-1])
        elif tag.startswith("</details") and len(open_blocks) > 1:
            open_blocks.pop()
            if _BOILERPLATE_TITLE.fullmatch(block.title[:200]):
                open_blocks[-1].parts.pop()
        in_title = tag.startswith("<summary") and len(open_blocks) > 1 if tag else in_title
    return open_blocks[0]


def _simplified(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text
