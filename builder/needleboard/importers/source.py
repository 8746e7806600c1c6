"""Read another benchmark's files, taking the fields that are needed and ignoring the rest."""

import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

from needleboard.formats.limits import YAML_BYTES
from needleboard.formats.problems import DataError, Problem, raise_errors, refusal
from needleboard.store.parsing.document import Document
from needleboard.store.parsing.files import read_text
from needleboard.store.parsing.json_file import read_json
from needleboard.store.parsing.parse import parse
from needleboard.store.parsing.yaml_file import parse_yaml

T = TypeVar("T")
_MOST_PROBLEMS = 10
_GITHUB = re.compile(r"https?://(?:www\.)?github\.com/([\w.-]+/[\w.-]+)")


class SourceModel(BaseModel):
    model_config = ConfigDict(extra="ignore", allow_inf_nan=False, defer_build=True)


def read_source(shape: type[T], path: Path) -> T:
    """A JSON or YAML file in the given shape, or a DataError that says where it differs."""
    if path.suffix not in (".yaml", ".yml"):
        return as_shape(shape, Document(path, read_json(path)))
    problems: list[Problem] = []
    document = parse_yaml(read_text(path, YAML_BYTES), path, problems)
    raise_errors(problems)
    return as_shape(shape, document)


def as_shape(shape: type[T], document: Document) -> T:
    problems: list[Problem] = []
    parsed = parse(shape, document, problems)
    if parsed is None:
        raise DataError(*problems[:_MOST_PROBLEMS])
    return parsed


def folder_with(source: Path, wanted: str, *inner: str) -> Path:
    """The source, or one of its `inner` folders, whichever holds `wanted`."""
    for folder in (source, *(source / name for name in inner)):
        if (folder / wanted).exists():
            return folder
    cause = f"it has no `{wanted}`" if source.is_dir() else "there is no such folder"
    raise refusal(source, cause, f"name the source's folder that holds `{wanted}`")


def github_repository(url: str) -> str | None:
    found = _GITHUB.match(url)
    return found[1] if found else None


def code_at(repo: str | None, commit: str | None) -> dict[str, Any]:
    """The fields with which `run` can fetch a case's code."""
    return {"clone": f"https://github.com/{repo}.git", "commit": commit} if repo and commit else {}


def filled(**fields: Any) -> dict[str, Any]:
    """The fields that have a value, since sources write an unknown one as empty text or 0."""
    stripped = {name: value.strip() if isinstance(value, str) else value for name, value in fields.items()}
    return {name: value for name, value in stripped.items() if value}
