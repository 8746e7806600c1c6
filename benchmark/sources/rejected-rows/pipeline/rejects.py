"""Check rows before they are loaded."""

import json
import os
import tempfile

REQUIRED = ("id", "time", "amount")


def is_valid(row: dict) -> bool:
    return all(row.get(name) is not None for name in REQUIRED)


def keep_rejects(rows: list[dict], folder: str) -> str:
    descriptor, path = tempfile.mkstemp(suffix=".json", dir=folder)
    with open(path, "w", encoding="utf-8") as file:
        json.dump(rows, file)
    return os.path.basename(path)


def check(rows: list[dict], folder: str) -> tuple[list[dict], str | None]:
    rejects = [row for row in rows if not is_valid(row)]
    return [row for row in rows if is_valid(row)], keep_rejects(rejects, folder) if rejects else None
