"""Scopes that cannot point at a bug, because they are drawn without knowing where it is."""

from itertools import groupby

from .history.kinds import can_be_named, kind_of
from .history.repository import Repository

SCOPE_FILES = 15
# Only some subsystems will have a bug, and a ranking needs many that do.
_SUBSYSTEMS = 30


def neighbourhoods(repository: Repository, commit: str, size: int | None) -> list[list[str]]:
    """A commit's source files, cut along its folders into groups of at least `size`.

    Without a size, the groups are smaller in a small repository, so that there are enough of them.
    """
    modes = repository.modes(commit)
    paths = [path for path, mode in modes.items() if kind_of(path, mode) == "source" and can_be_named(path)]
    return _split(sorted(paths), size or max(1, min(SCOPE_FILES, len(paths) // _SUBSYSTEMS)), 0)


def scope_of(groups: list[list[str]], buggy: set[str]) -> list[str]:
    """The groups that hold the buggy files. Empty, for the whole repository, if one is in none."""
    scope = {path for group in groups if not buggy.isdisjoint(group) for path in group}
    return sorted(scope) if buggy <= scope else []


def _split(paths: list[str], size: int, depth: int) -> list[list[str]]:
    if len(paths) < 2 * size:
        return [paths]
    groups, loose = [], []
    for folder, members in groupby(paths, lambda path: path.split("/")[:-1][depth : depth + 1]):
        inside = list(members)
        if folder and len(inside) >= size:
            groups += _split(inside, size, depth + 1)
        else:
            loose += inside
    if parts := len(loose) // size:
        return groups + [loose[len(loose) * n // parts : len(loose) * (n + 1) // parts] for n in range(parts)]
    groups[0] += loose
    return groups
