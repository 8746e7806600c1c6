"""Write small benchmarks as users would, and run commands on them."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import yaml

from needleboard.cli import main
from needleboard.formats.bundle import Finding
from needleboard.formats.keys import bug_key, finding_key
from needleboard.formats.truth import Bug
from needleboard.store.held.age import new_key
from support.programs import require

REPOSITORY = Path(__file__).parents[2]

BUG = {
    "id": "b1",
    "description": "The last page of results is dropped when the total is a multiple of the page size.",
    "locations": [{"file": "shop/paging.py", "line": 40, "end_line": 42}],
    "category": "off-by-one",
    "severity": "high",
}
HIT = {
    "file": "shop/paging.py",
    "line": 41,
    "description": "Drops the last page when total is a multiple of page size",
}
NEAR = {"file": "shop/paging.py", "line": 44, "description": "Variable name could be clearer"}
FAR = {"file": "shop/cart.py", "line": 7, "description": "Unused import of json"}


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    def ok(self):
        assert self.code == 0, self.text
        return self


def needleboard(*arguments):
    """Run a command in this process."""
    if arguments[0] == "verify":
        require("bwrap")
    out, err, code = io.StringIO(), io.StringIO(), 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
    return Result(code, out.getvalue(), err.getvalue())


def needleboard_process(*arguments, **options):
    """Run a command in a process of its own."""
    if arguments[0] == "verify":
        require("bwrap")
    command = [sys.executable, "-m", "needleboard", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    return Result(done.returncode, done.stdout, done.stderr)


def write(path, content):
    """Write text, bytes, a list as JSON Lines or a dict as YAML."""
    if isinstance(content, list):
        content = "".join(json.dumps(row) + "\n" for row in content)
    elif isinstance(content, dict):
        content = yaml.dump(content, Dumper=yaml.CSafeDumper, sort_keys=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


class Bench:
    """A benchmark in `folder/repo`, with its held folder in `folder/held`."""

    def __init__(self, folder):
        self.root = folder / "repo"
        self.held = folder / "held"
        self.held_ids = set()
        self.bugs = {}
        self.recipients = []
        self.settings()

    def settings(self, scan=None, repair=None, **fields):
        """Write benchmark.yaml; `scan` and `repair` add to those tracks."""
        tracks = {"scan": {"task": "find", **(scan or {})}, "repair": {"task": "fix", **(repair or {})}}
        settings = {"format": 1, "name": "Example", "held": "../held", "tracks": tracks}
        if self.recipients:
            settings["recipients"] = self.recipients
        write(self.root / "benchmark/benchmark.yaml", settings | fields)

    def make_key(self):
        """Give the benchmark a key, as `hold` would."""
        public, secret = new_key()
        self.recipients = [public]
        write(self.held / "key.txt", secret)
        path = self.root / "benchmark/benchmark.yaml"
        write(path, yaml.safe_load(path.read_text()) | {"recipients": self.recipients})

    def encrypted(self, name, rows, patches=(), **fields):
        """Write a bundle and encrypt it, as a vendor would."""
        folder = self.bundle(name, rows, **fields)
        for path, patch in dict(patches).items():
            write(folder / path, patch)
        self.run("encrypt", name).ok()
        return folder

    def home(self, case):
        return self.held if case in self.held_ids else self.root / "benchmark"

    def truth_file(self, case):
        return self.home(case) / f"truth/{case}.yaml"

    def case(self, name, bugs=(BUG,), truth=None, **fields):
        """Write a case and its truth; `truth` adds fields beside `bugs`."""
        if fields.get("held"):
            self.held_ids.add(name)
        self.bugs[name] = list(bugs)
        write(
            self.root / f"benchmark/cases/{name}.yaml", {"repo": "acme/shop", "language": "python"} | fields
        )
        write(self.truth_file(name), {"bugs": list(bugs), **(truth or {})})

    def bundle(self, name, rows, **fields):
        """Write a bundle. `rows` is a list of rows, or findings by case."""
        if isinstance(rows, dict):
            rows = [{"case": case, "findings": findings} for case, findings in rows.items()]
        folder = self.root / "submissions" / name
        submission = {"format": 1, "tool": name, "organization": name, "track": "scan", "date": "2027-01-02"}
        write(folder / "submission.yaml", submission | fields)
        write(folder / "results.jsonl", rows)
        return folder

    def verdict(self, case, **fields):
        path = self.home(case) / f"verdicts/{case}.jsonl"
        before = path.read_text() if path.exists() else ""
        write(path, before + json.dumps({"judge": "ada", "kind": "person"} | fields) + "\n")

    def match(self, case, finding, answer, track="scan", **fields):
        """Record which of the case's bugs, by id, a finding describes."""
        asked = {bug["id"]: bug_key(Bug.model_validate(bug), track) for bug in self.bugs[case]}
        self.verdict(case, question="match", finding=key(finding), bugs=asked, answer=answer, **fields)

    def run(self, command, *arguments):
        return needleboard(command, "--root", self.root, *arguments)

    def scores(self, *arguments):
        """The entries of `score --format json`, by submission."""
        entries = json.loads(self.run("score", "--format", "json", *arguments).ok().out)["entries"]
        return {entry["submission"]: entry for entry in entries}


def key(finding):
    return finding_key(Finding(**finding))
