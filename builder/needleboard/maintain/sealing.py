"""Keep the public digests of held truth up to date."""

import secrets
from collections.abc import Collection

from needleboard.formats.seals import Seals, seal
from needleboard.store.project import Project
from needleboard.store.truth import broken_seals
from needleboard.store.writing.editing import save_truth
from needleboard.store.writing.saving import yaml_text
from needleboard.store.writing.transaction import Transaction


def new_salt() -> str:
    return secrets.token_hex(16)


def seal_held(change: Transaction, project: Project, corrected: Collection[str] = ()) -> bool:
    """Seal every held case anew if any needs it, so that the digests do not show which one changed.

    The seals of retired cases stay, except those of the `corrected` ones. Returns whether anything changed.
    """
    held = project.held_cases()
    for name in held:
        if not project.truth[name].salt:
            project.truth[name].salt = new_salt()
            save_truth(change, project, name)
    seals = {name: stored for name, stored in project.seals.items() if name not in corrected or name in held}
    if not set(held).isdisjoint(broken_seals(project)) or not seals.keys() >= set(held):
        next_round = max((stored.round for stored in project.seals.values()), default=0) + 1
        seals |= {name: seal(project.truth[name], next_round) for name in held}
    if seals == project.seals:
        return False
    project.seals = dict(sorted(seals.items()))
    change.write(project.folder / "seals.yaml", yaml_text(Seals(seals=project.seals)))
    return True
