"""Mark each `{{ … }}` while a page is rendered. The figures are filled in once they are known.

A mark is text, so it goes wherever MkDocs copies a heading: to the title, the tab and the contents.
"""

import re
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.inlinepatterns import InlineProcessor
from markdown.postprocessors import Postprocessor
from markdown.util import AtomicString

# The embed as it was typed, between two of Unicode's noncharacters, which no text has.
MARK = re.compile("\ufdd0([^\ufdd1]*)\ufdd1")

# One that is never closed is marked too, and so reported.
_BRACES = r"\{\{[^{}\n]*(?:\n[^{}\n]*(?=\}\}))?\}{0,2}"
_IN_HTML = re.compile(rf"<(code|pre|script|style)\b.*?</\1>|<!--.*?-->|({_BRACES})", re.DOTALL)
# After code spans and backslashes, so that a page can show the syntax itself.
_AFTER_ESCAPES = 175
_BEFORE_HTML_IS_RESTORED = 35


def marked(html: str) -> str:
    """With a mark around each embed that is not in code."""
    return _IN_HTML.sub(lambda found: _mark(found[2]) if found[2] else found[0], html)


def _mark(embed: str) -> str:
    return f"\ufdd0{' '.join(embed.split())}\ufdd1"


class _InMarkdown(InlineProcessor):
    def handleMatch(self, match: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]  # noqa: N802
        span = Element("span")
        span.text = AtomicString(_mark(match[0]))
        return span, *match.span()


class _InHtml(Postprocessor):
    """Markdown sets a page's own HTML aside, where no inline pattern reaches it."""

    def run(self, text: str) -> str:
        blocks = self.md.htmlStash.rawHtmlBlocks
        blocks[:] = [
            marked(html) if isinstance(html, str) and "\ufdd0" not in html else html for html in blocks
        ]
        return text


class EmbedMarks(Extension):
    def extendMarkdown(self, md: Markdown) -> None:  # noqa: N802
        md.inlinePatterns.register(_InMarkdown(_BRACES), "embed", _AFTER_ESCAPES)
        md.postprocessors.register(_InHtml(md), "embed", _BEFORE_HTML_IS_RESTORED)
