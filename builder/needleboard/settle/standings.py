"""Where each entry stands after `settle`, in words that say no more than the site does."""

from pydantic import Field

from needleboard.formats.fields import Model
from needleboard.formats.revision import FrozenBoard
from needleboard.formats.text import code_span
from needleboard.public import wording
from needleboard.public.model import METRICS, PublicView
from needleboard.public.revisions import frozen_boards, moves


class Standing(Model):
    # Markdown, on one line.
    text: str
    is_final: bool = False
    has_page: bool = True


class Report(Model):
    """What `settle` hands to the job that tells vendors and maintainers."""

    entries: dict[str, Standing] = Field({})
    # Markdown, a line for each thing that only a maintainer can do.
    to_do: list[str] = Field([])


def standings(view: PublicView) -> dict[str, Standing]:
    found = {
        name: Standing(text=f"{code_span(name)} is not scored: {code_span(why)}.", has_page=False)
        for name, why in view.not_scored.items()
    }
    for board in view.boards:
        standing, metric, ranks = board.headline, board.track.metric, board.headline.rank_ranges
        for name in standing.order:
            entry, figures = view.entries[name], standing.figures[name]
            score = f"{wording.in_sentence(METRICS[metric].title)} {wording.figure(figures, metric)}"
            if not entry.settled:
                state = "provisional, with no score yet"
            elif name in ranks:
                state = f"{score}, rank {wording.rank(ranks[name])} of {len(ranks)}"
            else:
                state = f"{score}, no rank ({entry.unranked or 'too few held cases'})"
            text = f"{code_span(entry.name)} on {code_span(board.title)}: {state}."
            found[name] = Standing(text=text, is_final=entry.settled)
    return found


def moved(before: list[FrozenBoard], view: PublicView) -> list[str]:
    """The entries that are new, or whose score or rank is not what it was on the earlier boards."""
    both = moves(before, frozen_boards(view), held_scores=True)
    same = {
        move.submission for move in both if (move.before, move.rank_before) == (move.after, move.rank_after)
    }
    return [name for board in view.boards for name in board.headline.order if name not in same]
