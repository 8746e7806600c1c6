"""Make the held folder and the maintainers' key, and replace a key."""

from pathlib import Path

from needleboard.formats.problems import refusal
from needleboard.store.held import age
from needleboard.store.parsing.files import enclosing_repository
from needleboard.store.project import (
    Project,
    named_held_folder,
    refuse_public_held_folder,
    require_held_folder,
    yaml_path,
)
from needleboard.store.writing.editing import with_fields
from needleboard.store.writing.transaction import Transaction

from .scaffold import write_held_folder

_OWNER_ONLY = 0o600


def set_up_held(
    change: Transaction, project: Project, option: Path | None, *, replace_key: bool = False
) -> None:
    """Give the project a held folder and a key if it lacks them, and name them in its settings."""
    settings: dict[str, object] = {}
    folder = named_held_folder(project, option)
    if project.benchmark.recipients or project.held_cases():
        # A second folder, made where the first was not found, would split the truth.
        folder = require_held_folder(project, option)
    elif folder is None:
        root = project.root.resolve()
        if outer := enclosing_repository(root.parent):
            cause = f"a held folder beside it would lie in the git repository {outer}"
            raise refusal(project.root, cause, "name a folder outside that with --held")
        folder = root.with_name(f"{root.name}-held")
        settings["held"] = f"../{folder.name}"
    refuse_public_held_folder(project, folder)
    project.held_folder = folder
    write_held_folder(change, folder)
    keys, recipients = age.read_keys(folder), project.benchmark.recipients
    if replace_key or not (keys or recipients):
        public, secret = age.new_key()
        # The old key stays in the file, since an open pull request may be encrypted to it.
        path = folder / age.KEY_FILE
        change.write(
            path, (path.read_bytes().rstrip() + b"\n" if keys else b"") + secret.encode(), _OWNER_ONLY
        )
        settings["recipients"] = [*(key for key in recipients if key not in keys), public]
    elif not recipients:
        settings["recipients"] = list(keys)[-1:]
    path = yaml_path(project.folder, "benchmark")
    if not path.exists():
        project.benchmark = project.benchmark.model_copy(update=settings)
    elif settings:
        change.write(path, with_fields(path, project.benchmark, **settings))
