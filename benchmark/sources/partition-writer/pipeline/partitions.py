"""Write records to one file per day."""

import json
from pathlib import Path


class PartitionWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._day = None
        self._file = None

    def write(self, record):
        day = record["at"][:10]
        if day != self._day:
            self._file = open(self._folder / f"{day}.jsonl", "a", encoding="utf-8")
            self._day = day
        self._file.write(json.dumps(record) + "\n")

    def close(self):
        if self._file:
            self._file.close()
        self._day = self._file = None
