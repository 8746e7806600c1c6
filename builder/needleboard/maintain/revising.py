"""Record a rescoring as a numbered revision."""

import datetime
import re

from needleboard.formats.fields import FORMAT
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.revision import FrozenBoard, FrozenEntry, HeldRevision, Move, Revision, Score
from needleboard.maintain.rescoring import Rescoring
from needleboard.maintain.sealing import seal_held
from needleboard.public.model import Board, PublicView, Rate, Standing
from needleboard.scoring.state import held_digest, rules_digest, truth_digest
from needleboard.store.atomic import write_atomic
from needleboard.store.project import Project
from needleboard.store.revisions import revision_file
from needleboard.store.truth import broken_seals


def record_revision(project: Project, rescoring: Rescoring, reason: str, date: datetime.date) -> Revision:
    """The public file is written last: until then, nothing has been recorded."""
    held = {name: state for name, state in rescoring.states.items() if project.cases[name].held}
    opened = {name: state for name, state in rescoring.states.items() if name not in held}
    if any(re.search(rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])", reason) for name in held):
        raise DataError(
            Problem("--accept", "the reason names a held case, and will be published", "leave the id out")
        )
    seal_held(project, corrected=broken_seals(project))
    number = rescoring.last.number + 1 if rescoring.last else 1
    revision = Revision(
        format=FORMAT,
        number=number,
        date=date,
        reason=reason,
        truth_digest=truth_digest(opened),
        held_digest=held_digest(project, held),
        rules_digest=rules_digest(rescoring.rules),
        changes=[change for change in rescoring.changes if change.case not in held],
        held_changed=any(change.case in held for change in rescoring.changes),
        moves=moves(rescoring, with_held=False),
        boards=[_frozen(board, rescoring.after) for board in rescoring.after.boards],
        rules=rescoring.rules,
        cases=opened,
    )
    if held and project.held_folder:
        private = HeldRevision(format=FORMAT, cases=held)
        write_atomic(
            revision_file(project.held_folder, number), private.model_dump_json(exclude_defaults=True)
        )
    write_atomic(
        revision_file(project.folder, number),
        revision.model_dump_json(indent=1, exclude_defaults=True) + "\n",
    )
    return revision


def moves(rescoring: Rescoring, *, with_held: bool) -> list[Move]:
    """Each entry before and after. Held figures would show who found a corrected bug, so they are opt-in."""
    if rescoring.before is None:
        return []
    old_boards = {board.id: board for board in rescoring.before.boards}
    found = []
    for new in rescoring.after.boards:
        if old := old_boards.get(new.id):
            was, now = (board.headline if with_held else board.open for board in (old, new))
            found += [
                Move(
                    board=new.id,
                    submission=name,
                    before=(rate := was.figures[name].rates.get(old.track.metric)) and rate.value,
                    after=(rate := now.figures[name].rates.get(new.track.metric)) and rate.value,
                    rank_before=_rank(was, name),
                    rank_after=_rank(now, name),
                )
                for name in now.order
            ]
    return found


def _rank(standing: Standing, name: str) -> list[int] | None:
    return list(standing.rank_ranges.get(name, ())) or None


def _frozen(board: Board, view: PublicView) -> FrozenBoard:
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
                rank_range=_rank(standing, name),
                successes=figures.successes,
                scores={metric: _score(rate) for metric, rate in figures.rates.items()},
                open_score=_score(on_open) if on_open else None,
            )
        )
    return FrozenBoard(
        id=board.id,
        title=board.title,
        metric=board.track.metric,
        basis=standing.basis,
        cases=standing.cases,
        targets=standing.targets,
        entries=entries,
    )


def _score(rate: Rate) -> Score:
    return Score(**rate._asdict())
