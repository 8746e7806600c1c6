"""Group entries into boards: one per track, edition and set of conditions."""

from dataclasses import dataclass

import numpy as np

from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import to_id
from needleboard.load.project import Project
from needleboard.match.cases import Judgements
from needleboard.score.tally import Flags, Tally, tally


@dataclass(frozen=True)
class BoardTally:
    """A board's outcomes. Where `held` has cases, they alone decide the rank."""

    id: str
    track: str
    edition: int
    conditions: dict[str, str]
    open: Tally
    held: Tally
    # [E]: nothing is pending that could change the entry's ranked figure, open or held.
    settled: Flags

    @property
    def headline(self) -> Tally:
        return self.held if self.held.cases else self.open

    @property
    def ranked(self) -> Flags:
        return self.settled & np.array(
            [not entry.submission.withdrawn for entry in self.open.entries], np.bool_
        )


def tally_boards(project: Project, judgements: Judgements) -> list[BoardTally]:
    """In the order of the tracks, newest edition first. A track without entries has one empty board."""
    boards: list[BoardTally] = []
    for name, track in project.benchmark.tracks.items():
        groups: dict[tuple[int, tuple[str, ...]], list[Bundle]] = {}
        for bundle in project.bundles.values():
            if (submission := bundle.submission).track == name:
                groups.setdefault((submission.edition, tuple(submission.conditions.values())), []).append(
                    bundle
                )
        newest = max((case.edition for case in project.cases_of(name).values()), default=1)
        choices = list(track.conditions.values())
        order = sorted(groups, key=lambda key: (-key[0], list(map(list.index, choices, key[1]))))
        for edition, values in order or [(newest, ())]:
            conditions = dict(zip(track.conditions, values, strict=False))
            board_id = _board_id(name, edition, conditions, {board.id for board in boards})
            entries = groups.get((edition, values), [])
            boards.append(_tally_board(project, judgements, board_id, name, edition, conditions, entries))
    return boards


def _tally_board(
    project: Project,
    judgements: Judgements,
    board_id: str,
    name: str,
    edition: int,
    conditions: dict[str, str],
    entries: list[Bundle],
) -> BoardTally:
    track = project.benchmark.tracks[name]
    cases = [
        judged
        for case, judged in judgements[name].items()
        if project.cases[case].edition <= edition and (project.cases[case].held or not judged.set_aside)
    ]
    whole = tally(track, entries, [project.record(entry.id).outcomes_only for entry in entries], cases)
    held = np.array([project.cases[case.id].held for case in cases], np.bool_)
    settled = whole["fix_pending" if track.task == "fix" else "pending"].sum(axis=1) == 0
    return BoardTally(board_id, name, edition, conditions, whole.subset(~held), whole.subset(held), settled)


def _board_id(track: str, edition: int, conditions: dict[str, str], taken: set[str]) -> str:
    parts = [track, *([f"edition-{edition}"] if edition > 1 else []), *map("-".join, conditions.items())]
    wanted = to_id("-".join(parts))
    candidates = (wanted if number == 1 else f"{wanted}-{number}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)
