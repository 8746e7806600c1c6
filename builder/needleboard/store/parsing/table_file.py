"""CSV, as spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.problems import quoted, refusal

from .files import read_text

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20


def column_name(heading: str) -> str:
    """A heading as a field's name: `End Line` and `end-line` are both `end_line`."""
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def read_table(
    path: Path, is_header: Callable[[set[str]], bool], wanted: str
) -> list[tuple[int, dict[str, str]]]:
    """Each filled row below the header, with its line. `is_header` recognises the header's column names."""
    return parse_table(read_text(path, limits.DATA_FILE_BYTES), path, is_header, wanted)


def parse_table(
    text: str, path: Path, is_header: Callable[[set[str]], bool], wanted: str
) -> list[tuple[int, dict[str, str]]]:
    csv.field_size_limit(limits.LINE_BYTES)
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            for cells in islice(reader, _ROWS_ABOVE_HEADER):
                names = [column_name(cell) for cell in cells]
                if is_header(set(names)):
                    return _rows(path, text, separator, names, reader.line_num)
        except csv.Error:
            continue
    raise refusal(path, "no header row found", f"add one that names {wanted}", 1)


def _rows(
    path: Path, text: str, separator: str, names: list[str], header_line: int
) -> list[tuple[int, dict[str, str]]]:
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise refusal(path, f"two columns are named {quoted(repeated[0])}", "keep one", header_line)
    below = islice(io.StringIO(text, newline=""), header_line, None)
    reader = csv.reader(below, delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    line = header_line + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(names) :]):
                remedy = f"put quotes around cells that hold {separator!r}"
                raise refusal(path, "the row has more cells than the header", remedy, line)
            if any(cell.strip() for cell in cells):
                filled = dict(zip(names, map(str.strip, cells), strict=False))
                rows.append((line, dict.fromkeys(names, "") | filled))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise refusal(path, f"not valid CSV: {error}", "check the row's quotes", line) from None
    return rows
