"""The filters that templates can use."""

import re
import shlex
from collections.abc import Callable

from markupsafe import Markup, escape

from needleboard.formats.text import counted
from needleboard.public import wording

from .tabs import tabs, varied_dimensions

# A fenced block, or a span on one line. `withCode` in assets/parts.js reads spans alike.
_CODE = re.compile(r"```[\w+#-]{0,20}\r?\n((?s:.*?))```(?:\r?\n)?|(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\2(?!`)")
# A longer word must be free to break, or it would not fit a phone.
_HYPHENATED = re.compile(r"(?<!\S)(?=\S{2,32}(?!\S))\S*-\S*")


def with_code(text: str) -> str:
    """Text whose backticks mark code. All of it stays text, and no other Markdown is read."""
    if "`" not in text:
        return text
    return Markup(_CODE.sub(_as_code, str(escape(text))))


def _as_code(found: re.Match[str]) -> str:
    return f"<code>{found[3]}</code>" if found[2] else f'<code class="block">{found[1]}</code>'


def whole_words(command: str) -> Markup:
    """Browsers break lines after a hyphen, which would split an option."""
    return Markup(_HYPHENATED.sub(r'<span class="whole">\g<0></span>', str(escape(command))))


_WORDING = "percent with_interval dollars rank span points in_points duration shorten heading in_sentence "
_WORDING += "day target_noun success_verb confirmed left_to_judge progress"

FILTERS: dict[str, Callable[..., object]] = {
    **{name: getattr(wording, name) for name in _WORDING.split()},
    "counted": counted,
    "number": wording.count,
    "tabs": tabs,
    "varied_dimensions": varied_dimensions,
    "shell": shlex.quote,
    "with_code": with_code,
    "whole_words": whole_words,
}
