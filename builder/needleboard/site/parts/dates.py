"""Since when an entry has had its result."""

import datetime
from collections.abc import Iterator, Sequence

from needleboard.formats.revision import Erratum
from needleboard.public.model import Board, PublicView
from needleboard.public.revisions import TOLERANCE


def result_dates(view: PublicView, board: Board) -> dict[str, datetime.date]:
    """Each entry's date. A vendor's comes from the revisions, since it could backdate its bundle."""
    dates = {}
    for name, (date, score) in _on_record(view.revisions, board.id).items():
        figures = board.headline.figures.get(name)
        if figures and not _differ(score, figures.value(board.track.metric)):
            dates[name] = date
    for name in board.headline.order:
        entry = view.entries[name]
        if entry.record.run_by != "vendor" and entry.submission.date:
            dates[name] = entry.submission.date
    return dates


def _on_record(revisions: Sequence[Erratum], board_id: str) -> dict[str, tuple[datetime.date, float | None]]:
    """Each entry's last recorded score, and the day since which only corrections have moved it."""
    record: dict[str, tuple[datetime.date, float | None]] = {}
    for date, name, score, corrected in _listings(revisions, board_id):
        if name in record and (corrected or not _differ(record[name][1], score)):
            since, before = record[name]
            record[name] = since, before if score is None and not corrected else score
        elif score is not None:
            record[name] = date, score
    return record


def _listings(
    revisions: Sequence[Erratum], board_id: str
) -> Iterator[tuple[datetime.date, str, float | None, bool]]:
    """Each recorded score, oldest first: its date, entry and value, and whether a correction led to it."""
    for revision in revisions:
        corrects = revision.kind != "update"
        for boards, corrected in ((revision.boards_before, False), (revision.boards, corrects)):
            for board in (board for board in boards if board.id == board_id):
                for entry in board.entries:
                    yield revision.date, entry.submission, board.score(entry), corrected


def _differ(first: float | None, second: float | None) -> bool:
    """Whether two scores differ. A provisional entry's score is None, and differs from no other."""
    return first is not None and second is not None and abs(first - second) > TOLERANCE
