"""Figures and names in the words that pages use."""

import datetime

from needleboard.public import wording
from needleboard.public.model import Board, Rate


def target_noun(board: Board) -> str:
    return board.track.task.target_noun


def success_verb(board: Board) -> str:
    return board.track.task.success_verb


def estimate_sign(board: Board, entry: str) -> str:
    """What goes before an entry's ranked figure: a sign if the matcher estimated part of it."""
    return wording.ABOUT * wording.is_estimate(board.headline.figures[entry], board.track.metric)


def span(rate: Rate) -> str:
    """An interval in whole percentage points."""
    return f"{rate.low * 100:.0f}–{rate.high * 100:.0f}"


def points(difference: float) -> str:
    """A difference between two rates, with its sign."""
    return f"{difference * 100:+.1f}".replace("-", "−") if abs(difference) >= 0.0005 else "0.0"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return wording.UNKNOWN
    if seconds < 120:
        return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 10 else 0}f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def day(date: datetime.date | None) -> str:
    return date.isoformat() if date else "Not stated"


def heading(name: str) -> str:
    """An id, such as `domain_knowledge`, as words."""
    return name[:1].upper() + name[1:].replace("_", " ")


def in_sentence(title: str) -> str:
    """A metric's title inside a sentence."""
    return title if title[1:2].isdigit() else title.lower()


def shorten(text: str | None, length: int) -> str:
    """The start of a text, on one line."""
    line = " ".join((text or "")[: length * 2].split())
    return line if len(line) <= length else line[: max(length - 1, 0)].rstrip() + "…"
