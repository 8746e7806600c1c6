"""Add a bug to a truth file that people also edit."""

import json
from pathlib import Path
from textwrap import indent

import yaml

from needleboard.edit import save_edited
from needleboard.formats.limits import YAML_BYTES
from needleboard.formats.truth import Bug, Truth
from needleboard.load.files import read_text
from needleboard.save import yaml_text


def add_bug(path: Path, truth: Truth) -> bool:
    """Write the last bug of `truth` into its file. False if the layout had to be rewritten to do so."""
    text = read_text(path, YAML_BYTES)
    edited = _with_bug(text.replace("\r\n", "\n").removesuffix("\n") + "\n", truth.bugs[-1])
    return save_edited(path, truth, edited.replace("\n", "\r\n") if "\r\n" in text else edited)


def _with_bug(text: str, bug: Bug) -> str:
    document = next(
        node for node in yaml.compose_all(text, yaml.BaseLoader) if isinstance(node, yaml.MappingNode)
    )
    key, bugs = next(((key, value) for key, value in document.value if key.value == "bugs"), (None, None))
    if key is None or not isinstance(bugs, yaml.SequenceNode):
        return text
    start, end = bugs.start_mark.index, bugs.end_mark.index
    if not bugs.flow_style:
        # Comments after the last bug that are not indented under it belong to whatever follows.
        lines = text[start : end - bugs.end_mark.column].splitlines(keepends=True)
        while lines[-1].isspace() or lines[-1].startswith("#"):
            lines.pop()
        after = start + sum(map(len, lines))
        return text[:after] + _item(bug, bugs.start_mark.column) + text[after:]
    if bugs.value or document.flow_style:
        after = bugs.value[-1].end_mark.index if bugs.value else start + 1
        item = json.dumps(bug.model_dump(mode="json", exclude_defaults=True), ensure_ascii=False)
        return f"{text[:after]}{', ' if bugs.value else ''}{item}{text[after:]}"
    comment, _, rest = text[end:].partition("\n")
    return f"{text[:start].rstrip(' ')}{comment}\n{_item(bug, key.start_mark.column + 2)}{rest}"


def _item(bug: Bug, column: int) -> str:
    return f"{' ' * column}- {indent(yaml_text(bug), ' ' * (column + 2)).lstrip()}"
