"""Write models as the files that the loaders read."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from needleboard.formats import limits
from needleboard.formats.bundle import Bundle
from needleboard.formats.verdict import Verdict
from needleboard.load.files import read_text
from needleboard.load.project import Project
from needleboard.storage import locked, write_atomic

_KEEP_BOTH_SIDES = (
    "# The order of verdicts does not matter, so a merge keeps both sides.\n*.jsonl merge=union\n"
)


_BLOCK_TEXT = re.compile(r"(?=\S[^\n]*\n)[\t\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff]+")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def choose_scalar_style(self) -> Any:
        # PyYAML would escape a whole diff for the sake of one tab or trailing space.
        text = getattr(self.event, "value", "")
        if not (self.simple_key_context or self.flow_level) and _BLOCK_TEXT.fullmatch(text):
            return "|"
        return '"' if "\x85" in text else super().choose_scalar_style()


def yaml_text(model: BaseModel) -> str:
    """A model as YAML, without the fields that are at their defaults."""
    data = model.model_dump(mode="json", exclude_defaults=True)
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)


def json_lines(models: Iterable[BaseModel]) -> str:
    return "".join(model.model_dump_json(exclude_defaults=True) + "\n" for model in models)


def save_yaml(path: Path, model: BaseModel) -> None:
    write_atomic(path, yaml_text(model))


def bundle_files(bundle: Bundle) -> dict[str, str | bytes]:
    """A bundle's files, by their paths within its folder."""
    rows = sorted(bundle.rows, key=lambda row: (row.case, row.trial, row.attempt))
    return {
        "submission.yaml": yaml_text(bundle.submission),
        "results.jsonl": json_lines(rows),
        **bundle.patches,
    }


def add_verdicts(project: Project, case: str, verdicts: Iterable[Verdict]) -> None:
    """Append to a case's verdicts, on disk (in the held folder for a held case) and in `project`."""
    added = list(verdicts)
    path = project.verdict_file(case)
    with locked(project.home(case)):
        if not (attributes := path.with_name(".gitattributes")).exists():
            write_atomic(attributes, _KEEP_BOTH_SIDES)
        write_atomic(path, "".join(_stored_lines(path)) + json_lines(added))
    project.verdicts.setdefault(case, []).extend(added)


def remove_verdicts(project: Project, case: str, verdicts: Iterable[Verdict]) -> None:
    """Take back verdicts that `add_verdicts` wrote, leaving every other line as it is."""
    removed = list(verdicts)
    unwanted = [json.loads(json_lines([verdict])) for verdict in removed]
    path = project.verdict_file(case)
    with locked(project.home(case)):
        write_atomic(path, "".join(line for line in _stored_lines(path) if json.loads(line) not in unwanted))
    project.verdicts[case] = [verdict for verdict in project.verdicts.get(case, []) if verdict not in removed]


def _stored_lines(path: Path) -> list[str]:
    text = read_text(path, limits.DATA_FILE_BYTES) if path.exists() else ""
    return [line + "\n" for line in text.replace("\r", "\n").split("\n") if line.strip()]
