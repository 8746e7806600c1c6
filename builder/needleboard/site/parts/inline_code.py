"""Text whose backticks mark code. All of it stays text, and no other Markdown is read."""

import re
from html import escape

# A fenced block, or a span on one line. `withCode` in assets/parts.js reads spans alike.
_CODE = re.compile(r"```[\w+#-]{0,20}\r?\n((?s:.*?))```(?:\r?\n)?|(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\2(?!`)")


def with_code(text: str) -> str:
    """As HTML."""
    html = escape(text)
    if "`" not in html:
        return html
    parts = html.split("`")
    if len(parts) % 2 == 0 or "``" in html or "\n" in html:
        return _CODE.sub(_as_code, html)
    # Most findings have only plain pairs, which need no search.
    parts[1::2] = [f"<code>{code}</code>" for code in parts[1::2]]
    return "".join(parts)


def _as_code(found: re.Match[str]) -> str:
    return f"<code>{found[3]}</code>" if found[2] else f'<code class="block">{found[1]}</code>'
