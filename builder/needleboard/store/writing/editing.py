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
from needleboard.store.parsing.files import read_text, spelled_as
from needleboard.store.parsing.parse import parse
from needleboard.store.parsing.yaml_file import parse_yaml

from .saving import yaml_text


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


def with_changes(path: Path, model: BaseModel) -> Edited:
    """A file's text, edited only where `model` differs from what the file holds."""
    text = read_text(path, YAML_BYTES)
    stored = parse(type(model), parse_yaml(text, path, []), [])
    if stored == model:
        return Edited(text, kept_comments=True)
    old, new = (one.model_dump(mode="json", exclude_defaults=True) if one else {} for one in (stored, model))
    return _edited(path, model, lambda data: _merged(data, old, new))


def _merged(data: Any, old: Any, new: Any) -> Any:
    """Apply the differences between `old` and `new` to a file's data. Lists' items are matched by id."""
    from ruamel.yaml.scalarstring import walk_tree

    if isinstance(data, dict) and isinstance(old, dict) and isinstance(new, dict):
        for name in (name for name in old | new if old.get(name) != new.get(name)):
            key = spelled_as(name, map(str, data)) or name
            if name in new:
                data[key] = _merged(data.get(key), old.get(name), new[name])
            else:
                del data[key]
        return data
    if old and all(isinstance(items, list) and all(map(_has_id, items)) for items in (data, old, new)):
        left = {item["id"]: item for item in new}
        for place, item in reversed(list(enumerate(old))):
            if item["id"] in left:
                _merged(data[place], item, left.pop(item["id"]))
            else:
                del data[place]
        data.extend(_merged(None, None, list(left.values())))
        return data
    # Text of several lines is written as a block.
    walk_tree(holder := [new])
    return holder[0]


def _has_id(item: Any) -> bool:
    return isinstance(item, dict) and "id" in item


def _edited(path: Path, model: BaseModel, edit: Callable[[Any], None]) -> Edited:
    """The file's text after an edit or, if that does not read back as `model`, the model written afresh."""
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
