"""Edit a YAML file that people also edit, keeping its comments."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from needleboard.formats.limits import YAML_BYTES
from needleboard.formats.problems import DataError
from needleboard.store.parsing.files import read_text, spelled_as
from needleboard.store.parsing.parse import parse
from needleboard.store.parsing.yaml_file import parse_yaml
from needleboard.store.project import Project

from .saving import yaml_text
from .transaction import Transaction


def with_fields(path: Path, model: BaseModel, **fields: Any) -> str:
    """Set top-level fields on a file's model, and return the file's text with them."""
    for name, value in fields.items():
        setattr(model, name, value)

    return _edited(path, model, {}, to_jsonable_python(fields))


def save_changes(change: Transaction, path: Path, model: BaseModel) -> bool:
    """Edit a file only where `model` differs from what it holds. Returns whether its comments were kept."""
    text = read_text(path, YAML_BYTES)
    stored = parse(type(model), parse_yaml(text, path, []), [])
    if stored == model:
        return True
    old, new = (one.model_dump(mode="json", exclude_defaults=True) if one else {} for one in (stored, model))
    change.write(path, edited := _edited(path, model, old, new))
    return edited.count("#") >= text.count("#")


def save_truth(change: Transaction, project: Project, name: str) -> bool:
    """As `save_changes`, for a case's truth, which may be in the held folder."""
    change.include(project.home(name))
    return save_changes(change, project.truth_file(name), project.truth[name])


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


def _edited(path: Path, model: BaseModel, old: Any, new: Any) -> str:
    """The file's text with the changes or, if that does not read back as `model`, the model written anew."""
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
        _merged(data, old, new)
        yaml.dump(data, output)
        edited = (output.getvalue() + end[1:] + rest).replace("\n", "\r\n" if "\r\n" in text else "\n")
        if parse(type(model), parse_yaml(edited, path, []), []) == model:
            return edited
    return yaml_text(model)
