"""GitHub's annotations: `::error file=a.py,line=1::message`."""

import re
from urllib.parse import unquote

from needleboard.formats.problems import quoted

from .output import Place, ToolOutput

COMMAND = re.compile(r"\s*::(?P<level>error|warning|notice)(?: (?P<properties>.*?))?::(?P<message>.*)")
_ESCAPE = re.compile(r"%(?:25|0D|0A)")
_PROPERTY_ESCAPE = re.compile(r"%(?:25|0D|0A|3A|2C)")
_REPEATED_PLACE = re.compile(r"^[^\n:]{1,300}:\d+:\d+: ")


def read_command(command: re.Match[str], at: Place, output: ToolOutput, *, alone: bool) -> None:
    """Read one annotation. `alone` says that no annotation of this output is about a file."""
    pairs = (pair.partition("=") for pair in (command["properties"] or "").split(","))
    given = {name.strip().lower(): _unescaped(_PROPERTY_ESCAPE, value) for name, _, value in pairs if value}
    text = _REPEATED_PLACE.sub("", _unescaped(_ESCAPE, command["message"]))
    title = given.get("title", "")
    if "file" not in given and alone and command["level"] == "error":
        output.fail(at, f"the tool stopped: {quoted(text)}")
    elif "file" not in given:
        output.skip(at, f"{quoted(text)} is about no file")
    else:
        # A title is a rule, a tool with its rule in brackets, or words.
        rule = re.fullmatch(r"[\w-]+ ?\((\S+)\)|(\S+)", title)
        text = text if rule or title in text else f"{title}\n\n{text}"
        lines = given.get("line"), given.get("endline")
        name = rule and (rule[1] or rule[2])
        output.add_diagnostic(at, text, given["file"], *lines, rule=name, severity=command["level"])


def _unescaped(escape: re.Pattern[str], text: str) -> str:
    return escape.sub(lambda found: unquote(found[0]), text)
