"""Where each finding is, relative to each bug."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from enum import IntEnum

import numpy as np

from .model import Floats, Ints, Report, Target
from .paths import Resolver, clean_path

# A finding that covers more lines than this points at nothing in particular.
WIDEST_FINDING = 100


class Place(IntEnum):
    """How a finding's location relates to a bug's. From `VAGUE` on, they share a file."""

    UNKNOWN = 0  # one of the two names no file
    OTHER_FILE = 1
    VAGUE = 2  # the finding has no line, or too many
    FAR = 3
    IN_FILE = 4  # the bug has no line there
    NEAR = 5
    ON = 6


def locate(
    reports: Sequence[Report], targets: Sequence[Target], tolerance: int, files: Callable[[], Collection[str]]
) -> Ints:
    """The `Place` of every finding (rows) for every bug (columns)."""
    places = np.zeros((len(reports), len(targets)), np.int64)
    spans: dict[str, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for column, target in enumerate(targets):
        for file, line, end_line in target.spans:
            spans[clean_path(file)][column].append((line, end_line or line) if line else (0, 0))
    if not spans:
        return places

    named = [report.file for report in reports]
    has_file = np.fromiter(map(bool, named), bool, len(named))
    places += has_file[:, None] & np.array([bool(target.spans) for target in targets])
    resolver = Resolver(spans, files)
    meant = {name: file for name in set(named) if name and (file := resolver.resolve(name))}
    rows_in: dict[str, list[int]] = defaultdict(list)
    for row, name in enumerate(named):
        if name in meant:
            rows_in[meant[name]].append(row)

    for file, rows in rows_in.items():
        # Floats, so that no line number can overflow.
        first = np.array([reports[row].line or 0 for row in rows], np.float64)
        last = np.maximum(first, np.array([reports[row].end_line or 0 for row in rows], np.float64))
        vague = (first < 1) | (last - first >= WIDEST_FINDING)
        for column, lines in spans[file].items():
            gap = _gap(first, last, sorted(span for span in lines if span[0]))
            place = np.full(len(rows), Place.IN_FILE.value if (0, 0) in lines else Place.FAR.value)
            place[gap <= tolerance] = Place.NEAR.value
            place[gap <= 0] = Place.ON.value
            place[vague] = Place.VAGUE.value
            places[rows, column] = place
    return places


def _gap(first: Floats, last: Floats, lines: list[tuple[int, int]]) -> Floats:
    """Lines from each finding to the nearest of the sorted spans; 0 or less where they overlap."""
    starts, ends = np.array([(-np.inf, -np.inf), *lines, (np.inf, np.inf)]).T
    after = starts.searchsorted(last, side="right")
    return np.minimum(starts[after] - last, first - np.maximum.accumulate(ends)[after - 1])
