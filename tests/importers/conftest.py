import json

import pytest

from support.bench import needleboard


class Importer:
    """Imports into one new folder after another."""

    def __init__(self, folder):
        self.folder = folder
        self.count = 0

    def run(self, *arguments):
        self.count += 1
        self.root = self.folder / f"imported-{self.count}"
        return needleboard("import", *arguments, "--into", self.root)

    def scores(self, *arguments):
        self.said = self.run(*arguments).ok().out
        entries = json.loads(needleboard("score", "--root", self.root, "--format", "json").ok().out)[
            "entries"
        ]
        return {entry["submission"]: entry for entry in entries}

    def refusal(self, *arguments):
        result = self.run(*arguments)
        assert result.code == 1
        assert not list(self.folder.glob(f"*{self.root.name}*"))
        return result.err

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and path.suffix != ".whl")
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def importer(tmp_path):
    return Importer(tmp_path)
