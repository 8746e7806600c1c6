"""Place the names of a chart's points, so that none covers a point, a line or another name."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from .text import width

FONT = 12
# In pixels, from the top left of the plot.
Spot = tuple[float, float]

_POINT_RADIUS = 5
_TRIES = 10
# How far a name can be from its point. Beyond the first, a line joins the two.
_DISTANCES = (9, *range(20, 160, 16))
# In degrees, clockwise from the right. Names beside a point are the easiest to read, so those come first.
_DIRECTIONS = (0, 180, 270, 90, 315, 225, 45, 135, *range(15, 360, 45), *range(30, 360, 45))


class Box(NamedTuple):
    """A rectangle, in pixels."""

    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, others: Sequence["Box"]) -> bool:
        left, top, right, bottom = self
        return any(top < y2 and y1 < bottom and left < x2 and x1 < right for x1, y1, x2, y2 in others)

    def holds(self, inner: "Box") -> bool:
        across = self.left <= inner.left and inner.right <= self.right
        return across and self.top <= inner.top and inner.bottom <= self.bottom


class Label(NamedTuple):
    """A name's place, as an offset from its point."""

    text: str
    align: str
    dx: float
    dy: float
    # Whether it is far enough from its point to need a line.
    joined: bool


def place_labels(
    names: Sequence[tuple[str, Spot]], room: Box, points: Sequence[Spot], line: Sequence[Spot]
) -> dict[int, Label]:
    """The labels that fit, by their number in `names`."""
    failures, tries = dict.fromkeys(range(len(names)), 0), []
    for _ in range(_TRIES):
        layout, placed = _Layout(room, points, line), {}
        # A point that its neighbours' names shut in goes first next time, and its name further out.
        for number in sorted(failures, key=failures.__getitem__, reverse=True):
            if label := layout.place(*names[number], _DISTANCES[failures[number] :]):
                placed[number] = label
            else:
                failures[number] += 1
        tries.append(placed)
        if len(placed) == len(names):
            break
    return max(tries, key=len)


class _Layout:
    """A plot that fills up with names, first come first served."""

    def __init__(self, room: Box, points: Sequence[Spot], line: Sequence[Spot]) -> None:
        self._room, self._points = room, points
        self._marks = [_around(point, _POINT_RADIUS) for point in points]
        self._marks += [box for start, end in pairwise(line) for box in _along(start, end)]
        self._names: list[Box] = []

    def place(self, text: str, point: Spot, distances: Sequence[int]) -> Label | None:
        """The nearest free place, or None if the plot is full."""
        length = width(text, FONT)
        # A line that crossed one of these would seem to come from it.
        others = [_around(other, 3) for other in self._points if math.dist(other, point) > 2 * _POINT_RADIUS]
        for distance, degrees in product(distances, _DIRECTIONS):
            across, down = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            end = (point[0] + distance * across, point[1] + distance * down)
            align = "center" if degrees in (90, 270) else "left" if across > 0 else "right"
            left = end[0] - length * {"left": 0, "center": 0.5, "right": 1}[align]
            middle = end[1] + down * FONT / 2
            box = Box(left, middle - FONT / 2 - 1, left + length, middle + FONT / 2 + 1)
            if not self._room.holds(box) or box.overlaps(self._names) or box.overlaps(self._marks):
                continue
            joined = distance > _DISTANCES[0]
            line = list(_along(point, end)) if joined else []
            if not any(piece.overlaps(self._names) or piece.overlaps(others) for piece in line):
                self._names.append(box)
                self._marks += line
                return Label(text, align, round(end[0] - point[0], 1), round(middle - point[1], 1), joined)
        return None


def _around(spot: Spot, radius: float) -> Box:
    return Box(spot[0] - radius, spot[1] - radius, spot[0] + radius, spot[1] + radius)


def _along(start: Spot, end: Spot) -> Iterator[Box]:
    """A line as a row of dots, too close together for a name to pass between them."""
    steps = math.ceil(math.dist(start, end) / (FONT / 2))
    for step in range(steps):
        share = step / steps
        yield _around((start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])), 1)
