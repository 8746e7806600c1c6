"""Change a YAML file that a person also edits, keeping its comments where the layout allows."""

import json
import re
from pathlib import Path

from pydantic import BaseModel

from needleboard.formats.limits import YAML_BYTES
from needleboard.load.files import read_text
from needleboard.load.parse import load_yaml
from needleboard.problems import Problem
from needleboard.save import save_yaml
from needleboard.storage import scratch_name, write_atomic


def set_field(path: Path, model: BaseModel, name: str, value: str | int) -> None:
    """Set a top-level field on `model` and in its file."""
    setattr(model, name, value)
    text, line = read_text(path, YAML_BYTES), f"{name}: {json.dumps(value)}"
    edited, count = re.subn(rf"(?m)^{name}:[ \t]*[^\s#]*", lambda _: line, text)
    save_edited(path, model, edited if count else f"{text.rstrip()}\n{line}\n")


def save_edited(path: Path, model: BaseModel, edited: str) -> bool:
    """Save the edited text if it reads back as `model`. If not, write the model afresh and return False."""
    trial = scratch_name(path)
    problems: list[Problem] = []
    try:
        write_atomic(trial, edited)
        if kept := load_yaml(type(model), trial, problems)[0] == model and not problems:
            trial.replace(path)
        else:
            save_yaml(path, model)
    finally:
        trial.unlink(missing_ok=True)
    return kept
