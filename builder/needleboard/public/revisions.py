"""Boards as a revision freezes them, and revisions as they are published."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from needleboard.formats.metrics import METRICS
from needleboard.formats.revision import Erratum, FrozenBoard, FrozenEntry, Move, Revision

from .exports import score_records
from .model import Board, PublicView
from .rounding import rounded_board

# The last digits of a figure can differ between machines.
TOLERANCE = 1e-8


def frozen_boards(view: PublicView) -> list[FrozenBoard]:
    # Through JSON, so that keys such as an attempt's number are text, as in a stored revision.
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
    """Whether two records agree on all the names that both have, since a release can add or drop a column.

    Numbered keys must be the same on both sides: a new `"2"` in `by_attempt` is a new result.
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
    """The part of a revision that is published."""
    fields = {name: getattr(revision, name) for name in Erratum.model_fields.keys() - {"moves"}}
    for name in ("boards", "boards_before"):
        fields[name] = list(map(rounded_board, fields[name]))
    return Erratum.model_construct(**fields)


def with_moves(revisions: Sequence[Erratum]) -> list[Erratum]:
    """The revisions, each with what a reader of the boards before it would see move."""
    listed = list(revisions[:1])
    for last, revision in pairwise(revisions):
        seen = [] if revision.kind == "update" else [*last.boards, *revision.boards_before]
        # Set side by side, held scores would show who found the corrected bug.
        moved = moves(seen, revision.boards, held_scores=not revision.held_changed)
        listed.append(revision.model_copy(update={"moves": moved}))
    return listed


def moves(before: Sequence[FrozenBoard], after: Sequence[FrozenBoard], *, held_scores: bool) -> list[Move]:
    """Each entry that is on a board both before and after. Of two boards with one id, the last counts."""
    old = {board.id: board for board in before}
    return [move for new in after if new.id in old for move in _moves_on(old[new.id], new, held_scores)]


def _moves_on(old: FrozenBoard, new: FrozenBoard, held_scores: bool) -> Iterator[Move]:
    earlier = {entry.submission: entry for entry in old.entries}
    has_scores = held_scores or "held" not in (old.basis, new.basis)
    same_metric = old.metric == new.metric and (old.beta == new.beta or not METRICS[new.metric].uses_beta)
    led, leads = old.leaders, new.leaders
    for now in new.entries:
        if was := earlier.get(now.submission):
            yield Move(
                board=new.id,
                submission=now.submission,
                before=old.score(was) if has_scores else None,
                after=new.score(now) if has_scores else None,
                rank_before=was.rank_range,
                rank_after=now.rank_range,
                open_before=was.open_score.value if was.open_score else None,
                open_after=now.open_score.value if now.open_score else None,
                was_first=now.submission in led,
                is_first=now.submission in leads,
                metric_before=None if same_metric else old.metric,
            )


def recorded_scores(boards: Sequence[FrozenBoard]) -> list[dict[str, Any]]:
    """The entries' records, as `scores.json` had them when these boards were frozen."""
    return [entry.record or _from_board(board, entry) for board in boards for entry in board.entries]


def _from_board(board: FrozenBoard, entry: FrozenEntry) -> dict[str, Any]:
    """For a revision without records: what its board shows, under the names that `scores.json` uses."""
    task = METRICS[board.metric].tasks[0]
    return {
        "submission": entry.submission,
        "tool": entry.name,
        "organization": entry.organization,
        "withdrawn": "The reason was not recorded." if entry.withdrawn else None,
        "board": board.id,
        "rank_by": board.metric,
        "beta": board.beta,
        **entry.model_dump(include={"settled", "barred", "rank_range", "cost_per_success", "seconds"}),
        "basis": board.basis,
        "cases": board.cases,
        task.targets_field: board.targets,
        task.success_verb: entry.successes,
        **{metric: rate.value for metric, rate in entry.scores.items()},
        "intervals": {metric: [rate.low, rate.high] for metric, rate in entry.scores.items()},
        "open": entry.open_score and {board.metric: entry.open_score.value},
    }
