"""Boards cut down to the open cases that all of their entries ran. No site shows them."""

from dataclasses import replace

from needleboard.scoring.boards import board_tables
from needleboard.scoring.cases import CaseScorer
from needleboard.scoring.table import OutcomeTable
from needleboard.store.project import Project

from .boards import board_view, entry_views, scored_entries
from .model import Board, Entry


def pilot_boards(project: Project) -> tuple[list[Board], dict[str, Entry]]:
    scored = CaseScorer(project).score_all()
    tables = [_shared_part(table) for table in board_tables(project, scored) if table.entries]
    boards = [board_view(project, table, None) for table in tables]
    return boards, scored_entries(entry_views(project), tables, boards)


def _shared_part(table: OutcomeTable) -> OutcomeTable:
    """A withdrawn entry does not narrow the choice."""
    ran = table.by_case(table.columns["submitted"]) > 0
    ran[[bool(entry.submission.withdrawn) for entry in table.entries]] = True
    shared = {case.id for case, by_entry in zip(table.cases, ran.T, strict=True) if by_entry.all()}
    return replace(table.on_cases(shared - table.held_ids), held_ids=set(), deciding_ids=set())
