"""Read another benchmark's files, taking the fields that are needed and ignoring the rest."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

from needleboard.formats.fields import to_id
from needleboard.formats.limits import YAML_BYTES
from needleboard.formats.problems import DataError, Problem, raise_errors, refusal
from needleboard.public.log import say
from needleboard.store.parsing.document import Document
from needleboard.store.parsing.files import read_text
from needleboard.store.parsing.json_file import read_json
from needleboard.store.parsing.parse import parse
from needleboard.store.parsing.yaml_file import parse_yaml
from needleboard.system.git import call_git, git, is_address, user_environment

T = TypeVar("T")
_MOST_PROBLEMS = 10
_GITHUB = re.compile(r"https?://(?:www\.)?github\.com/([\w.-]+/[\w.-]+)")


class SourceModel(BaseModel):
    model_config = ConfigDict(extra="ignore", allow_inf_nan=False, defer_build=True)


@contextmanager
def opened(source: str) -> Iterator[Path]:
    """A path as it is or, for a git address, a temporary clone of its newest commit."""
    if Path(source).exists() or not is_address(source):
        yield Path(source)
        return
    with TemporaryDirectory() as scratch:
        # Some importers take an entry's name from its folder's name.
        folder = Path(scratch, to_id(Path(source).name.removesuffix(".git")))
        # A link in somebody else's repository could copy one of the user's files into the benchmark.
        clone = ["clone", "--quiet", "--depth=1", "--config=core.symlinks=false", "--", source, str(folder)]
        call_git(clone, user_environment(), source, "check the address, or name a folder")
        say(f"Reading commit {git(folder, 'rev-parse', '--short', 'HEAD').decode().strip()} of {source}.")
        try:
            yield folder
        except DataError as error:
            named = (replace(one, file=str(one.file).replace(str(folder), source)) for one in error.problems)
            raise DataError(*named) from None


def read_source(shape: type[T], path: Path) -> T:
    """A JSON or YAML file in the given shape, or a DataError that says where it differs."""
    if path.suffix not in (".yaml", ".yml"):
        return as_shape(shape, Document(path, read_json(path)))
    problems: list[Problem] = []
    document = parse_yaml(read_text(path, YAML_BYTES), path, problems)
    raise_errors(problems)
    return as_shape(shape, document)


def read_optional(shape: type[T], path: Path, default: T) -> T:
    return read_source(shape, path) if path.exists() else default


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
