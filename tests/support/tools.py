"""Made-up tools for `needleboard run`."""

import json
import sys

from support.bench import write

PREAMBLE = """\
import json, os, subprocess, sys, time
from pathlib import Path
told = {name[12:].lower(): value for name, value in os.environ.items() if name.startswith("NEEDLEBOARD_")}
def report(*texts, **facts):
    print(json.dumps({"findings": [{"description": str(text)} for text in texts], **facts}))
"""


def tool_arguments(bench, script, *options, track="scan", words=()):
    path = write(bench.root.parent / "tool.py", f"#!{sys.executable}\n{PREAMBLE}{script}")
    path.chmod(0o755)
    named = ("--track", track, "--tool", "Finder", "--id", "finder")
    return ["--root", bench.root, *named, *options, "--", path, *words]


def run_tool(bench, script, *options, **rest):
    return bench.run("run", *tool_arguments(bench, script, *options, **rest)[2:])


def rows(bench):
    return list(map(json.loads, (bench.root / "submissions/finder/results.jsonl").read_text().splitlines()))


def said(bench):
    """The descriptions of the first row's findings."""
    return [finding["description"] for finding in rows(bench)[0].get("findings", [])]
