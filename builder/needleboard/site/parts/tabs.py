"""Which of a board's pages have something to show. The others keep their address, but get no tab."""

from typing import NamedTuple

from needleboard.public.model import Board
from needleboard.public.wording import heading, success_verb
from needleboard.site import addresses

MIX_DIMENSIONS = ("category", "severity", "language")


class BoardTab(NamedTuple):
    """A link to one of a board's pages."""

    name: str
    address: str


def dimensions(board: Board) -> list[str]:
    """What a board has pages by. Category is always one, so that links to it work on an empty board."""
    return list(dict.fromkeys(["category", *board.open.breakdowns, *board.headline.breakdowns]))


def varied_dimensions(board: Board) -> list[str]:
    """The dimensions with several labels. A breakdown with one would only repeat the ranking."""
    return [
        name
        for name in dimensions(board)
        if any(len(standing.breakdowns.get(name, ())) > 1 for standing in board.standings)
    ]


def tabs(board: Board) -> dict[str, BoardTab]:
    """A board's tabs, by what follows the board's address in theirs, such as "compare/"."""
    entries = len(board.headline.order)
    offered = {"": BoardTab("Ranking", addresses.board(board.id))}
    if not entries:
        return offered
    if varied := varied_dimensions(board):
        offered["by/"] = BoardTab(
            f"By {heading(varied[0]).lower()}", addresses.dimension(board.id, varied[0])
        )
    can_weight = any(len(board.open.breakdowns.get(name, ())) > 1 for name in MIX_DIMENSIONS)
    others = (
        ("compare/", "Compare two", entries > 1),
        ("mix/", "Your bug mix", can_weight and board.grid.settled.any()),
        ("grid/", f"Who {success_verb(board)} what", board.grid.targets),
    )
    return offered | {
        part: BoardTab(name, addresses.board(board.id, part)) for part, name, shown in others if shown
    }
