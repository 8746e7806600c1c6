"""Record a rescoring as a numbered revision."""

import datetime
import re

from needleboard.formats.fields import FORMAT
from needleboard.formats.problems import refusal
from needleboard.formats.revision import FrozenBoard, FrozenEntry, HeldRevision, Move, Revision
from needleboard.public.model import Board, PublicView, Standing
from needleboard.scoring.state import held_digest, rules_digest, truth_digest
from needleboard.store.project import Project
from needleboard.store.revisions import revision_file
from needleboard.store.transaction import Transaction
from needleboard.store.truth import broken_seals

from .rescoring import Rescoring
from .sealing import seal_held


def record_revision(
    change: Transaction, project: Project, rescoring: Rescoring, reason: str, date: datetime.date
) -> Revision:
    held = {name: state for name, state in rescoring.states.items() if project.cases[name].held}
    opened = {name: state for name, state in rescoring.states.items() if name not in held}
    if any(re.search(rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])", reason) for name in held):
        raise refusal("--accept", "the reason names a held case, and will be published", "leave the id out")
    seal_held(change, project, corrected=broken_seals(project))
    number = rescoring.last.number + 1 if rescoring.last else 1
    revision = Revision(
        format=FORMAT,
        number=number,
        date=date,
        reason=reason,
        truth_digest=truth_digest(opened),
        held_digest=held_digest(project, held),
        rules_digest=rules_digest(rescoring.rules),
        changes=[difference for difference in rescoring.changes if difference.case not in held],
        held_changed=any(difference.case in held for difference in rescoring.changes),
        moves=moves(rescoring, with_held=False),
        boards=[_frozen(board, rescoring.after) for board in rescoring.after.boards],
        rules=rescoring.rules,
        cases=opened,
    )
    if held and project.held_folder:
        change.include(project.held_folder)
        private = HeldRevision(format=FORMAT, cases=held)
        change.write(
            revision_file(project.held_folder, number), private.model_dump_json(exclude_defaults=True)
        )
    change.write(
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
            for name in now.order:
                scores = was.figures[name].value(old.track.metric), now.figures[name].value(new.track.metric)
                ranks = {"rank_before": _rank(was, name), "rank_after": _rank(now, name)}
                found.append(Move(board=new.id, submission=name, before=scores[0], after=scores[1], **ranks))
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
                barred=entry.barred,
                rank_range=_rank(standing, name),
                successes=figures.successes,
                possible=None if entry.settled else figures.possible,
                scores=figures.rates if entry.settled else {},
                open_score=on_open,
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
