"""Boards as a revision freezes them, and revisions as they are published."""

import json
import re
from collections.abc import Sequence
from typing import Any

from needleboard.formats.fields import to_id
from needleboard.formats.revision import Erratum, FrozenBoard, FrozenEntry, Move, Revision

from .exports import score_records
from .model import Board, PublicView
from .rounding import rounded_board

# The last digits of a figure can differ between machines.
TOLERANCE = 1e-8


def frozen_boards(view: PublicView) -> list[FrozenBoard]:
    # As JSON has them, where the numbers of attempts are text.
    records = {record["submission"]: record for record in json.loads(json.dumps(score_records(view)))}
    return [_frozen(board, view, records) for board in view.boards]


def _frozen(board: Board, view: PublicView, records: dict[str, dict[str, Any]]) -> FrozenBoard:
    standing = board.headline
    entries = []
    for name in standing.order:
        entry, figures = view.entries[name], standing.figures[name]
        on_open = None if standing is board.open else board.open.figures[name].rates.get(board.track.metric)
        entries.append(
            FrozenEntry(
                submission=name,
                name=entry.name,
                organization=entry.submission.organization,
                settled=entry.settled,
                withdrawn=bool(entry.submission.withdrawn),
                barred=entry.barred,
                rank_range=standing.rank_range(name),
                successes=figures.successes,
                possible=None if entry.settled else figures.possible,
                scores=figures.rates if entry.settled else {},
                open_score=on_open,
                cost_per_success=figures.cost_per_success,
                seconds=figures.seconds,
                record=records[name],
            )
        )
    return FrozenBoard(
        id=board.id,
        title=board.title,
        metric=board.track.metric,
        beta=board.track.beta,
        basis=standing.basis,
        cases=standing.cases,
        targets=standing.targets,
        entries=entries,
    )


def holds(revision: Revision, view: PublicView) -> bool:
    """Whether a revision has the boards of a view and no others, and every figure that it recorded stands."""
    boards = [board for board in frozen_boards(view) if board.entries]
    return (
        len(boards) == sum(bool(board.entries) for board in revision.boards)
        and not missing(boards, revision)
        and view.not_scored.keys() <= set(revision.not_scored)
    )


def missing(boards: Sequence[FrozenBoard], revision: Erratum) -> list[FrozenBoard]:
    """Those of these boards that have entries, and that a revision lacks or has with other figures."""
    stored = {board.id: board for board in revision.boards}
    return [
        board
        for board in boards
        if board.entries and (board.id not in stored or changed_entries(stored[board.id], board))
    ]


def changed_entries(then: FrozenBoard, now: FrozenBoard) -> set[str]:
    """The entries that only one of two versions of a board has, or whose recorded figures differ."""
    old, new = ({entry.submission: entry for entry in board.entries} for board in (rounded_board(then), now))
    if any(getattr(then, fact) != getattr(now, fact) for fact in ("metric", "basis", "cases", "targets")):
        return old.keys() | new.keys()
    return (old.keys() ^ new.keys()) | {
        name
        for name in old.keys() & new.keys()
        if not _agrees(old[name].model_dump(exclude_none=True), new[name].model_dump())
    }


def _agrees(recorded: object, current: object) -> bool:
    """A name that only one side has is a metric or a column of another release, and so no difference.

    A key that is a number, as of an attempt, is the entry's own, and has to be on both sides.
    """
    if isinstance(recorded, dict) and isinstance(current, dict):
        return not any(key.isdigit() for key in recorded.keys() ^ current.keys()) and all(
            _agrees(recorded[key], current[key]) for key in recorded.keys() & current.keys()
        )
    if isinstance(recorded, list) and isinstance(current, list):
        return len(recorded) == len(current) and all(map(_agrees, recorded, current))
    if isinstance(recorded, int | float) and isinstance(current, int | float):
        return abs(recorded - current) <= TOLERANCE
    return recorded == current


def erratum(revision: Revision) -> Erratum:
    """Its published part, without the figures that earlier releases recorded wrongly."""
    boards = [
        board.model_copy(update={"entries": list(map(_without_estimate, board.entries))})
        for board in map(rounded_board, revision.boards)
    ]
    by_entry = {entry.submission: (board, entry) for board in revision.boards for entry in board.entries}
    moves = [
        _move_without_estimates(move, *by_entry[move.submission]) if move.submission in by_entry else move
        for move in _moves_in_one_metric(revision)
    ]
    fields = {name: getattr(revision, name) for name in Erratum.model_fields}
    shown = {
        "boards": boards,
        "boards_before": list(map(rounded_board, revision.boards_before)),
        "moves": moves,
    }
    return Erratum.model_construct(**fields).model_copy(update=shown)


def _moves_in_one_metric(revision: Revision) -> list[Move]:
    """A revision without the benchmark's name gave the figures before in the old metric."""
    changed = (re.match(r"(.+)\.(?:rank_by|beta): ", change.after or "") for change in revision.changes)
    tracks = () if revision.benchmark else tuple(f"{to_id(found[1])}-" for found in changed if found)
    return [
        move.model_copy(update={"before": None}) if f"{move.board}-".startswith(tracks) else move
        for move in revision.moves
    ]


def _without_estimate(entry: FrozenEntry) -> FrozenEntry:
    if entry.settled:
        return entry
    # Only an entry that was frozen with `possible` counts confirmed successes alone.
    confirmed = None if entry.possible is None else entry.successes
    return entry.model_copy(update={"scores": {}, "open_score": None, "successes": confirmed})


def _move_without_estimates(move: Move, board: FrozenBoard, entry: FrozenEntry) -> Move:
    """Having no rank before shows that an entry was provisional only where it could have had one."""
    if entry.possible is not None:
        return move
    could_rank = board.basis == "open" and not (entry.withdrawn or entry.barred)
    was_provisional = could_rank and not move.rank_before and (move.rank_after or not entry.settled)
    before, after = None if was_provisional else move.before, move.after if entry.settled else None
    return move.model_copy(update={"before": before, "after": after})
