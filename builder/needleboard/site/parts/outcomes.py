"""Who succeeded on which open bug or case."""

from typing import NamedTuple

from markupsafe import Markup

from needleboard.public.model import Board, PublicView
from needleboard.site import addresses

from .inline_code import shorten_code, with_code

_TEXT_LENGTH = 160


class TargetLink(NamedTuple):
    """An open bug, or an open case of a fix track, as lists show it."""

    case: str
    address: str
    # The case, with the bug's id where the case has several.
    name: str
    text: str
    # The text as HTML, made once as many lists show it.
    html: Markup
    labels: dict[str, str]
    # How many entries succeeded on it, and how many did or still may.
    succeeded: int
    possible: int


def targets(view: PublicView, board: Board) -> list[TargetLink]:
    """A board's open targets, in the order of the grid's columns."""
    grid, listed = board.grid, []
    counts = zip((grid.hits > 0).sum(axis=0).tolist(), (grid.possible > 0).sum(axis=0).tolist(), strict=True)
    for target, (succeeded, possible) in zip(grid.targets, counts, strict=True):
        case, bug = view.cases[target.case], target.bugs[0]
        one_of_several = case.open and len(target.bugs) < len(case.open.bugs)
        name = f"{case.id} · {bug.id}" if one_of_several else case.id
        text = shorten_code(bug.description or case.case.title, _TEXT_LENGTH)
        listed.append(
            TargetLink(
                case.id,
                addresses.case(case.id),
                name,
                text,
                with_code(text),
                target.labels,
                succeeded,
                possible,
            )
        )
    return listed


class TargetRow(NamedTuple):
    """A target in an entry's list, with the trials in which the entry missed it or succeeded."""

    target: TargetLink
    trials: list[int]


def alone(board: Board, listed: list[TargetLink], entry: str) -> list[TargetRow]:
    """Where an entry succeeded and no other did, or still may."""
    succeeded = board.grid.hits[board.headline.order.index(entry)].nonzero()[0].tolist()
    columns = [column for column in succeeded if listed[column].possible == 1]
    assert board.entry_results
    trials = board.entry_results(entry).succeeded if columns else {}
    return [TargetRow(listed[column], trials[column]) for column in columns]


def easiest_first(listed: list[TargetLink]) -> list[int]:
    """The grid's columns, by how many entries succeeded."""
    return sorted(range(len(listed)), key=lambda column: -listed[column].succeeded)
