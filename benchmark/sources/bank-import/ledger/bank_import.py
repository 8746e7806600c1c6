"""Read a bank's CSV export, setting aside the rows that cannot be read."""

import csv
from datetime import date


def parse_row(row: dict[str, str]) -> tuple[date, int]:
    return date.fromisoformat(row["date"]), int(row["cents"])


def read_rows(rows) -> tuple[list, list[int]]:
    """The postings, and the file's line numbers of the rejected rows. Line 1 is the header."""
    postings, rejected = [], []
    for line, row in enumerate(rows, start=1):
        if not any(row.values()):
            continue
        try:
            postings.append(parse_row(row))
        except KeyError or ValueError:
            rejected.append(line)
    return postings, rejected


def read_export(text: str) -> tuple[list, list[int]]:
    return read_rows(csv.DictReader(text.splitlines(), restval=""))
