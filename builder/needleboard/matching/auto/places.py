"""Where each finding is, relative to each bug."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from enum import IntEnum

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
        for column, in_file in spans[file].items():
            ranges = [(span.line, max(span.line, span.end_line or 0)) for span in in_file if span.line]
            far = Place.FAR if len(ranges) == len(in_file) else Place.AROUND
            places[rows, column] = [_place_in_file(reports[row], ranges, tolerance, far) for row in rows]
    return places


def _place_in_file(report: Finding, ranges: list[tuple[int, int]], tolerance: int, far: Place) -> Place:
    """`ranges` are the bug's first and last lines in the finding's file. `far` is for being near none."""
    first = report.line or 0
    last = max(first, report.end_line or 0)
    if first < 1 or last - first >= WIDEST_FINDING:
        return Place.VAGUE
    near = [(start, end) for start, end in ranges if start - tolerance <= last and first <= end + tolerance]
    if not near:
        return far
    is_inside = any(start - tolerance <= first and last <= end + tolerance for start, end in near)
    if last - first >= BROAD_FINDING and not is_inside:
        return Place.AROUND
    return Place.ON if any(start <= last and first <= end for start, end in near) else Place.NEAR
