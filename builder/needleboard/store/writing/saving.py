"""Write models as the files that the loaders read."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import yaml
from pydantic import BaseModel

from needleboard.formats import limits
from needleboard.formats.bundle import Bundle
from needleboard.formats.problems import refusal
from needleboard.formats.verdict import Verdict
from needleboard.store.parsing.files import read_text
from needleboard.store.project import Project

from .transaction import Transaction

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


def bundle_files(bundle: Bundle) -> dict[str, str | bytes]:
    """A bundle's files, by their paths within its folder."""
    rows = sorted(bundle.rows, key=lambda row: (row.case, row.trial, row.attempt))
    return {
        "submission.yaml": yaml_text(bundle.submission),
        "results.jsonl": json_lines(rows),
        **bundle.files,
    }


def add_verdicts(change: Transaction, project: Project, by_case: Mapping[str, Sequence[Verdict]]) -> None:
    """Append to cases' verdicts, on disk (in the held folder for a held case) and in `project`."""
    for case, verdicts in by_case.items():
        path = project.verdict_file(case)
        change.write(path, "".join(_stored_lines(change, project, case)) + json_lines(verdicts))
        if not (attributes := path.with_name(".gitattributes")).exists():
            change.write(attributes, _KEEP_BOTH_SIDES)
        project.verdicts.setdefault(case, []).extend(verdicts)


def remove_verdicts(change: Transaction, project: Project, case: str, verdicts: Sequence[Verdict]) -> None:
    """Take back verdicts that `add_verdicts` wrote, leaving every other line as it is."""
    unwanted = [json.loads(json_lines([verdict])) for verdict in verdicts]
    kept = (line for line in _stored_lines(change, project, case) if json.loads(line) not in unwanted)
    change.write(project.verdict_file(case), "".join(kept))
    for verdict in verdicts:
        project.verdicts[case].remove(verdict)


def _stored_lines(change: Transaction, project: Project, case: str) -> list[str]:
    change.include(project.home(case))
    # A long command loads the case before it takes the lock, so the case may have moved since.
    if not (truth := project.truth_file(case)).exists():
        cause = "the case was held, retired or removed while this command ran"
        raise refusal(truth, cause, "run the command again", private=project.cases[case].held)
    path = project.verdict_file(case)
    text = read_text(path, limits.DATA_FILE_BYTES) if path.exists() else ""
    return [line + "\n" for line in text.replace("\r", "\n").split("\n") if line.strip()]
