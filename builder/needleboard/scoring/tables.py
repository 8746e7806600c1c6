"""Small tables about one case, and one table of them all."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from needleboard.matching.arrays import Ints

# With named columns, of which the first is `entry`: a place in a list of entries.
Table = NDArray[Any]


def columns(**types: object) -> np.dtype[Any]:
    return np.dtype([("entry", np.int32), *types.items()])


def stacked(
    tables: Sequence[tuple[tuple[str, ...], Table]], of: np.dtype[Any], wanted: Sequence[str]
) -> tuple[Ints, Ints, Table]:
    """The rows of the wanted entries, from tables that each come with their list of entries.

    Returns each row's place in `wanted`, the number of its table, and the rows.
    """
    places = {name: place for place, name in enumerate(wanted)}
    places_of = cache(lambda names: np.array([places.get(name, -1) for name in names], np.int64))
    entries = np.concatenate(
        [np.zeros(0, np.int64), *(places_of(names)[table["entry"]] for names, table in tables)]
    )
    numbers = np.arange(len(tables)).repeat([len(table) for _, table in tables])
    # `concatenate` would compare the columns of every table.
    rows = np.frombuffer(b"".join([table.tobytes() for _, table in tables]), of)
    # Where every row is wanted, a slice spares the copy that a mask would make.
    kept = slice(None) if entries.min(initial=0) == 0 else entries >= 0
    return entries[kept], numbers[kept], rows[kept]
