"""Write models as the files that the loaders read."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml
from pydantic import BaseModel

from needleboard.formats import limits
from needleboard.formats.bundle import Bundle
from needleboard.formats.limits import YAML_BYTES
from needleboard.formats.problems import Problem
from needleboard.formats.truth import Bug, Truth
from needleboard.formats.verdict import Verdict
from needleboard.store.atomic import locked, scratch_name, write_atomic
from needleboard.store.files import read_text
from needleboard.store.parse import load_yaml
from needleboard.store.project import Project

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
