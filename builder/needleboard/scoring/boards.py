"""Group entries into boards: one per track, edition and set of conditions."""

from typing import NamedTuple

from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import to_id
from needleboard.store.project import Project


class BoardKey(NamedTuple):
    """What tells a board from the others."""

    id: str
    track: str
    edition: int
    conditions: dict[str, str]


def boards_of(project: Project) -> list[tuple[BoardKey, list[Bundle]]]:
    """By track, newest edition first. Where no open edition has entries, the newest has an empty board."""
    boards: list[tuple[BoardKey, list[Bundle]]] = []
    for name in project.benchmark.tracks:
        groups: dict[tuple[int, tuple[str, ...]], list[Bundle]] = {}
        # An entry that is not scored still needs a board to be listed on.
        for bundle in (*project.bundles.values(), *(bundle for bundle, _ in project.not_scored.values())):
            if bundle and (submission := bundle.submission).track == name:
                key = submission.edition, tuple(submission.conditions.values())
                scored = groups.setdefault(key, [])
                if bundle.id in project.bundles:
                    scored.append(bundle)
        declared = {edition: project.track(name, edition).conditions for edition in project.editions(name)}
        order = sorted(
            groups, key=lambda key: (-key[0], [*map(list.index, declared[key[0]].values(), key[1])])
        )
        newest = max(declared)
        if all(edition < newest and project.closing(name, edition) for edition, _ in order):
            order.insert(0, (newest, ()))
        for edition, values in order:
            conditions = dict(zip(declared[edition], values, strict=False))
            board_id = _board_id(name, edition, conditions, {board.id for board, _ in boards})
            boards.append((BoardKey(board_id, name, edition, conditions), groups.get((edition, values), [])))
    return boards


def _board_id(track: str, edition: int, conditions: dict[str, str], taken: set[str]) -> str:
    parts = [track, *([f"edition-{edition}"] if edition > 1 else []), *map("-".join, conditions.items())]
    wanted = to_id("-".join(parts))
    candidates = (wanted if number == 1 else f"{wanted}-{number}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)
