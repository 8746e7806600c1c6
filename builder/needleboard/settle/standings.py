"""Where each entry stands after `settle`, in words that say no more than the site does."""

from pydantic import Field

from needleboard.formats.fields import Model
from needleboard.formats.revision import FrozenBoard
from needleboard.formats.text import code_span
from needleboard.public import wording
from needleboard.public.model import METRICS, PublicView
from needleboard.public.revisions import frozen_boards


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
    was, now = _places(before), _places(frozen_boards(view))
    return [name for name, place in now.items() if was.get(name) != place]


def _places(boards: list[FrozenBoard]) -> dict[str, object]:
    return {
        entry.submission: (wording.with_interval(entry.scores.get(board.metric)), entry.rank_range)
        for board in boards
        for entry in board.entries
    }
