"""Text whose backticks mark code. All of it stays text, and no other Markdown is read."""

import re

from markupsafe import Markup, escape

from needleboard.public.wording import shorten

# A fenced block, or a span on one line. `withCode` in assets/parts.js reads spans alike.
_CODE = re.compile(r"```[\w+#-]{0,20}\r?\n((?s:.*?))```(?:\r?\n)?|(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\2(?!`)")


def with_code(text: str) -> Markup:
    html = escape(text)
    if "`" not in text:
        return html
    parts = str(html).split("`")
    if len(parts) % 2 == 0 or "``" in text or "\n" in text:
        return Markup(_CODE.sub(_as_code, str(html)))
    # Most findings have only plain pairs. Sparing them the search saves a twentieth of a build.
    parts[1::2] = [f"<code>{code}</code>" for code in parts[1::2]]
    return Markup("".join(parts))


def shorten_code(text: str | None, length: int) -> str:
    """`shorten`, which also closes a span of code that it cuts, or the backtick would show."""
    line, short = shorten(text, 10 * length), shorten(text, length)
    kept = len(short) - 1
    for span in _CODE.finditer(line) if short != line else ():
        if span.start() < kept < span.end():
            return (
                line[: span.start()] + span[2] + line[span.start(3) : min(kept, span.end(3))] + "…" + span[2]
            )
    return short


def _as_code(found: re.Match[str]) -> str:
    return f"<code>{found[3]}</code>" if found[2] else f'<code class="block">{found[1]}</code>'
