"""Carry verdicts from a job that runs vendors' patches, and so may not push, to one that may."""

from collections.abc import Collection
from pathlib import Path
from typing import TypeGuard

from pydantic import TypeAdapter, ValidationError

from needleboard.formats import limits
from needleboard.formats.problems import refusal
from needleboard.store.held import age
from needleboard.store.held.held_rows import require_recipients
from needleboard.store.parsing.files import read_bytes, visible
from needleboard.store.project import Project
from needleboard.store.writing.atomic import write_atomic
from needleboard.store.writing.saving import add_verdicts
from needleboard.store.writing.transaction import transaction

from .checking import JUDGE
from .verifying import Tested

_BY_CASE = TypeAdapter(dict[str, list[Tested]])
# Above the real size, so that the file's size does not tell how the checks went.
_BYTES_PER_RUN = 1024


def export_verdicts(project: Project, cases: Collection[str], path: Path) -> None:
    """Encrypted where any case is held, since anyone can download a workflow's artifacts."""
    tested = {name: [*filter(_is_tested, project.verdicts.get(name, []))] for name in cases}
    content = _BY_CASE.dump_json(tested, exclude_defaults=True)
    if project.held_cases():
        runs = len(project.cases) * (len(project.bundles) + 1)
        content = age.encrypt(content, require_recipients(project), runs * _BYTES_PER_RUN)
    write_atomic(path, content)


def import_verdicts(project: Project, folder: Path) -> None:
    """Store the checks' verdicts that are new, from each file that `export_verdicts` wrote to the folder."""
    keys = age.read_keys(project.held_folder) if project.held_folder else {}
    for path in visible(folder):
        content: bytes | None = read_bytes(path, limits.DATA_FILE_BYTES)
        if content and content.startswith(age.HEADER):
            content = age.decrypt(content, keys.values())
        try:
            given = _BY_CASE.validate_json(content or b"")
        except ValidationError:
            cause = "it is not what `verify --export` writes for this benchmark"
            raise refusal(path, cause, "remove it, and verify again") from None
        new = {}
        for name in given.keys() & project.truth.keys():
            stored = {verdict.model_dump_json() for verdict in project.verdicts.get(name, [])}
            tested = filter(_is_tested, given[name])
            if verdicts := [verdict for verdict in tested if verdict.model_dump_json() not in stored]:
                new[name] = verdicts
        with transaction(project.root, "settle") as change:
            add_verdicts(change, project, new)


def _is_tested(verdict: object) -> TypeGuard[Tested]:
    """Whether the checks gave this verdict. A file must not bring in one under a person's name."""
    return isinstance(verdict, Tested) and (verdict.judge, verdict.kind) == JUDGE[:2]
