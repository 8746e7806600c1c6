"""The filters that templates can use."""

import html
import re
import shlex
from collections.abc import Callable

from markupsafe import Markup, escape

from needleboard.formats.bundle import Finding
from needleboard.formats.text import counted
from needleboard.public import wording

from .inline_code import shorten_code, with_code
from .marks import marks
from .tabs import tabs, varied_dimensions

# A longer word must be free to break, or it would not fit a phone.
_HYPHENATED = re.compile(r"(?<!\S)(?=\S{2,32}(?!\S))\S*-\S*")


def whole_words(command: str) -> Markup:
    """Browsers break lines after a hyphen, which would split an option."""
    return Markup(_HYPHENATED.sub(r'<span class="whole">\g<0></span>', str(escape(command))))


def place_html(finding: Finding) -> str:
    """A finding's file and lines, escaped, or nothing if it has no file."""
    if not finding.file:
        return ""
    line, end_line = finding.line, finding.end_line
    lines = f":{line}–{end_line}" if line and end_line and end_line != line else f":{line}" if line else ""
    return f"<code>{html.escape(finding.file)}{lines}</code>"


_WORDING = "percent with_interval dollars rank span points in_points duration shorten heading in_sentence "
_WORDING += "day month target_noun success_verb confirmed left_to_judge progress "
_WORDING += "case_name target_name cases targets noise"

FILTERS: dict[str, Callable[..., object]] = {
    **{name: getattr(wording, name) for name in _WORDING.split()},
    "counted": counted,
    "number": wording.count,
    "marks": marks,
    "tabs": tabs,
    "varied_dimensions": varied_dimensions,
    "shell": shlex.quote,
    "shorten_code": shorten_code,
    "place_html": place_html,
    "with_code": with_code,
    "whole_words": whole_words,
}
