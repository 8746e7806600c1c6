"""A commit's files, as a tool would be handed them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from needleboard.formats.case import Case
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.project import Project

from .history.repository import Repository


@contextmanager
def checkout(
    repository: Repository, commit: str, project: Project, parent: Path | None = None
) -> Iterator[Path]:
    """Gives a folder of the files. The scratch folder around it, in `parent`, is free for other use."""
    case = Case(repo="mined", language="text", commit=commit, clone=str(repository.top))
    with scratch_folder(parent) as scratch:
        Checkouts(replace(project, cases={"mined": case}), scratch).export("mined", scratch / "code")
        yield scratch / "code"
