"""Edit a YAML file that people also edit, keeping its comments."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from needleboard.formats.limits import YAML_BYTES
from needleboard.formats.problems import DataError
from needleboard.formats.truth import Bug, Truth

from .files import read_text, spelled_as
from .parse import parse
from .saving import yaml_text
from .yaml_file import parse_yaml


class Edited(NamedTuple):
    text: str
    # False if the file's layout could not be edited, so that it was written afresh.
    kept_comments: bool


def with_fields(path: Path, model: BaseModel, **fields: Any) -> str:
    """Set top-level fields on a file's model, and return the file's text with them."""
    for name, value in fields.items():
        setattr(model, name, value)

    def edit(data: Any) -> None:
        for name, value in fields.items():
            data[spelled_as(name, map(str, data)) or name] = to_jsonable_python(value)

    return _edited(path, model, edit).text


def with_bug(path: Path, truth: Truth, bug: Bug) -> Edited:
    """Add a bug to a file's truth, and return the file's text with it."""
    truth.bugs.append(bug)

    def edit(data: Any) -> None:
        bugs = data[spelled_as("bugs", map(str, data))]
        if not bugs and not data.fa.flow_style():
            bugs.fa.set_block_style()
        bugs.append(bug.model_dump(mode="json", exclude_defaults=True))

    return _edited(path, truth, edit)


def _edited(path: Path, model: BaseModel, edit: Callable[[Any], None]) -> Edited:
    """The edit stands only if it reads back as `model`."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError
    from ruamel.yaml.util import load_yaml_guess_indent

    text, output, yaml = read_text(path, YAML_BYTES), io.StringIO(), YAML()
    # ruamel.yaml drops what follows the end of the document.
    document, end, rest = text.replace("\r\n", "\n").partition("\n...")
    yaml.preserve_quotes, yaml.width = True, YAML_BYTES
    yaml.explicit_start = "---" in document.splitlines()
    with suppress(YAMLError, DataError, ValueError, LookupError):
        data, indent, offset = load_yaml_guess_indent(document + end[:1], yaml=yaml)
        yaml.indent(sequence=indent, offset=offset)
        edit(data)
        yaml.dump(data, output)
        edited = (output.getvalue() + end[1:] + rest).replace("\n", "\r\n" if "\r\n" in text else "\n")
        if parse(type(model), parse_yaml(edited, path, []), []) == model:
            return Edited(edited, kept_comments=edited.count("#") >= text.count("#"))
    return Edited(yaml_text(model), kept_comments=False)
