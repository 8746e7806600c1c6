"""Where each finding is, relative to each bug."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from enum import IntEnum
from itertools import accumulate

import numpy as np

from needleboard.formats.bundle import Finding
from needleboard.formats.paths import clean_path
from needleboard.matching.arrays import Ints

from .model import KnownBug, Span
from .paths import Resolver

# A finding that covers more lines than this is near nothing.
WIDEST_FINDING = 100
# One that covers more than this is too broad for its location alone to earn it a bug.
BROAD_FINDING = 10


class Place(IntEnum):
    """How a finding's location relates to a bug's. From `VAGUE` on, they share a file."""

    UNKNOWN = 0  # one of the two names no file
    OTHER_FILE = 1
    VAGUE = 2  # the finding has no line, or too many
    FAR = 3
    AROUND = 4  # the finding is broad, or the bug has no line in this file
    NEAR = 5
    ON = 6


def locate(
    reports: Sequence[Finding],
    known_bugs: Sequence[KnownBug],
    tolerance: int,
    files: Callable[[], Collection[str]],
) -> Ints:
    """The `Place` of every finding (rows) for every bug (columns)."""
    spans: dict[str, dict[int, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for column, known_bug in enumerate(known_bugs):
        for span in known_bug.spans:
            spans[clean_path(span.file)][column].append(span)
    if not spans or not reports:
        return np.zeros((len(reports), len(known_bugs)), np.int64)

    named = [report.file for report in reports]
    resolver = Resolver(spans, files)
    paths = {name for name in set(named) if name and clean_path(name)}
    has_file = np.array([name in paths for name in named])
    is_located = np.array([bool(known_bug.spans) for known_bug in known_bugs])
    # As numbers, false is UNKNOWN and true is OTHER_FILE.
    places: Ints = (has_file[:, None] & is_located).astype(np.int64)

    meant = {name: file for name in paths if (file := resolver.resolve(name))}
    rows_in: dict[str, list[int]] = defaultdict(list)
    for row, name in enumerate(named):
        if name in meant:
            rows_in[meant[name]].append(row)
    for file, rows in rows_in.items():
        lines = [(reports[row].line, reports[row].end_line) for row in rows]
        for column, in_file in spans[file].items():
            places[:, column][rows] = _places_in_file(lines, in_file, tolerance)
    return places


def _places_in_file(
    lines: list[tuple[int | None, int | None]], spans: list[Span], tolerance: int
) -> list[int]:
    ranges = sorted((span.line, max(span.line, span.end_line or 0)) for span in spans if span.line)
    starts = [start for start, _ in ranges]
    # reach[n] is the last line that the first n ranges cover.
    reach = list(accumulate((end for _, end in ranges), max, initial=-tolerance - 1))
    # numpy converts plain numbers faster than an enum's members.
    vague, far, around, near, on = range(Place.VAGUE, Place.ON + 1)
    elsewhere = around if len(ranges) < len(spans) else far

    places = []
    for first, end_line in lines:
        first = first or 0
        last = end_line if end_line and end_line > first else first
        if first < 1 or last - first >= WIDEST_FINDING:
            places.append(vague)
        elif reach[bisect_right(starts, last + tolerance)] < first - tolerance:
            places.append(elsewhere)
        elif (
            last - first >= BROAD_FINDING
            and reach[bisect_right(starts, first + tolerance)] < last - tolerance
        ):
            places.append(around)
        else:
            places.append(on if reach[bisect_right(starts, last)] >= first else near)
    return places
