"""What mining one repository adds to a benchmark. It can be made on one machine and added on another."""

from pathlib import Path
from typing import Self

from pydantic import ConfigDict, ValidationError

from needleboard.formats import limits
from needleboard.formats.fields import Model, to_id
from needleboard.formats.keys import key_of_all
from needleboard.formats.problems import refusal
from needleboard.store.held import age
from needleboard.store.held.held_rows import require_recipients
from needleboard.store.parsing.files import read_bytes
from needleboard.store.project import Project
from needleboard.store.writing.atomic import write_atomic
from needleboard.store.writing.transaction import Transaction

from .destination import Destination, save_edited
from .drafts import Draft
from .proposals.proposing import Proposal

# In the held folder: the batches that the Mine workflow has made, and that nobody has added yet.
WAITING = "drafts"
# Above the size of a repository's truth, so that a file's size does not tell how many bugs it has.
_LEAST_BYTES = limits.MIB


class Batch(Model):
    """`basis` is the digest of the repository's cases as they stood when it was mined."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", strict=False)

    repository: str
    basis: str
    runs_tests: bool
    drafts: list[Draft]
    # Earlier drafts, as running their tests has changed them.
    edited: list[Draft]
    # Archives of code, by their paths under `benchmark/`.
    sources: dict[str, bytes]
    proposals: list[Proposal]

    @classmethod
    def read(cls, path: Path, project: Project) -> Self:
        keys = age.read_keys(project.held_folder) if project.held_folder else {}
        content = age.decrypt(read_bytes(path, limits.DATA_FILE_BYTES), keys.values())
        try:
            return cls.model_validate_json(content or b"")
        except ValidationError:
            cause = "it is not what this release's `mine --export` writes for this benchmark"
            raise refusal(path, cause, "remove it, and mine again") from None

    def export(self, folder: Path, project: Project) -> None:
        """Encrypted, since anyone can download a workflow's artifacts."""
        content = self.model_dump_json(exclude_defaults=True).encode()
        encrypted = age.encrypt(content, require_recipients(project), _LEAST_BYTES)
        write_atomic(folder / file_name(self.repository), encrypted)

    def why_outdated(self, destination: Destination) -> str | None:
        """Mining takes no lock, so the benchmark may have changed since."""
        if basis_of(destination.project, self.repository) != self.basis:
            return "its cases changed while it was mined"
        fingerprints = {mined.fingerprint for mined in destination.mined()}
        bugs = (bug for draft in self.drafts for bug in draft.truth.counting_bugs)
        if any(bug.mined and bug.mined.fingerprint in fingerprints for bug in bugs):
            return "another repository with the same fixes was mined meanwhile"
        return None

    def add_to(self, change: Transaction, destination: Destination) -> None:
        project = destination.project
        for draft in self.edited:
            project.cases[draft.id], project.truth[draft.id] = draft.case, draft.truth
        destination.add_environments(change, self.proposals)
        save_edited(change, project, [draft.id for draft in self.edited])
        change.include(project.held_folder)
        destination.add(change, self.drafts, self.sources)


def file_name(repository: str) -> str:
    return f"{to_id(repository)}.age"


def basis_of(project: Project, repository: str) -> str:
    return key_of_all(
        f"{name} {project.cases[name].model_dump_json()} {truth.model_dump_json()}"
        for name, truth in project.truth.items()
        if project.cases[name].repo == repository
    )
