"""Time `mine` on real histories and on a generated one.

    python perf/mining.py [CLONE...]

Times are seconds of processor time, git's included, as the median of three runs.
The last history is generated from Python's own standard library: each commit edits one line, and one
in ten fixes a planted bug.
"""

import argparse
import compileall
import os
import random
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

PROJECT = Path(__file__).resolve().parents[1]
RUNS = 3


def generate(repo: Path, commits: int) -> dict[str, tuple[str, str, int]]:
    """Write the history. Returns each fix's origin, file and line, by its hash."""
    library = Path(sysconfig.get_path("stdlib"))
    paths = [path for folder in ("", "asyncio", "email", "http") for path in (library / folder).glob("*.py")]
    files = {path.relative_to(library).as_posix(): path.read_bytes().split(b"\n") for path in sorted(paths)}
    places = [
        (name, index)
        for name, lines in files.items()
        for index, line in enumerate(lines)
        if line.lstrip().startswith((b"return ", b"self.")) and line.endswith(b")") and b"#" not in line
    ]
    chance = random.Random(0)
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", repo], check=True)
    marks = repo / ".git/marks"
    command = ["git", "fast-import", "--quiet", f"--export-marks={marks}"]
    planted, fixes = [], {}
    with subprocess.Popen(command, cwd=repo, stdin=subprocess.PIPE) as importer:
        for number in range(1, commits + 1):
            name, index = places.pop(chance.randrange(len(places)))
            if number % 10 == 0:
                origin, name, index = planted.pop(chance.randrange(len(planted)))
                files[name][index] = files[name][index].removesuffix(b" + 1")
                fixes[number], message = (origin, name, index + 1), "Fix an off-by-one"
            else:
                files[name][index] += b" + 1"
                planted += [(number, name, index)] * (number > 1)
                message = "Rework a result"
            head = f"commit refs/heads/main\nmark :{number}\n"
            head += f"committer Ada <ada@example.com> {1_600_000_000 + number * 3600} +0000\n"
            importer.stdin.write(f"{head}data {len(message)}\n{message}\n".encode())
            for changed in files if number == 1 else [name]:
                content = b"\n".join(files[changed])
                importer.stdin.write(
                    f"M 100644 inline {changed}\ndata {len(content)}\n".encode() + content + b"\n"
                )
    subprocess.run(["git", "gc", "--quiet"], cwd=repo, check=True)
    shas = {int(mark[1:]): sha for mark, sha in map(str.split, marks.read_text().splitlines())}
    return {shas[number]: (shas[origin], name, line) for number, (origin, name, line) in fixes.items()}


def git(repo: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", repo, *arguments], check=True, stdout=subprocess.PIPE).stdout


def mine(project: Path, repo: Path, *options: str) -> tuple[float, list[dict]]:
    """The seconds that one version of the project takes, and the truth of its drafts for a scan."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "needleboard", "mine", repo.resolve(), "--into", "bench", *options]
        env, start = os.environ | {"PYTHONPATH": str(project / "builder")}, os.times()
        subprocess.run(command, check=True, cwd=scratch, env=env, stdout=subprocess.DEVNULL)
        end = os.times()
        paths = [
            *Path(scratch).glob("bench/benchmark/truth/*-scan-*"),
            *Path(scratch).glob("*-held/truth/*.yaml"),
        ]
        truths = [yaml.safe_load(path.read_bytes()) for path in paths]
    return end.children_user + end.children_system - start.children_user - start.children_system, truths


def bugs_of(truths: list[dict]) -> list[dict]:
    return [bug for truth in truths for bug in truth["bugs"] if bug.get("counts", True)]


def row(title: str, repo: Path) -> str:
    cells = [title]
    for options in ((), ("--hold",)):
        runs = [mine(PROJECT, repo, *options) for _ in range(RUNS)]
        cells += [str(len(bugs_of(runs[0][1]))), f"{statistics.median(seconds for seconds, _ in runs):.1f}"]
    return f"| {' | '.join(cells)} |"


def is_traced(bug: dict, fixes: dict[str, tuple[str, str, int]]) -> bool:
    origin, *place = fixes[bug["mined"]["fix_commit"]]
    # A snapshot's bugs have no origin.
    return bug["mined"].get("introduced_by", origin) == origin and [*bug["locations"][0].values()] == place


def report(clones: list[Path], scratch: Path) -> Iterator[str]:
    generated = scratch / "generated"
    # An installed package has its bytecode, whatever this environment says about writing it.
    compileall.compile_dir(PROJECT / "builder", quiet=1)
    yield "| History, at | Bugs | `mine` | Held bugs | `mine --hold` |"
    yield "|---|--:|--:|--:|--:|"
    for clone in clones:
        yield row(f"{clone.resolve().name}, `{git(clone, 'rev-parse', 'HEAD').decode()[:8]}`", clone)
    fixes = generate(generated, 5000)
    yield row("generated, 5,000 commits", generated)
    for options in (("--limit", "100"), ("--hold",)):
        bugs = bugs_of(mine(PROJECT, generated, *options)[1])
        right = sum(is_traced(bug, fixes) for bug in bugs)
        yield f"\n`mine {' '.join(options)}` traces {right} of {len(bugs)} planted bugs to their line."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="*", type=Path, help="full clones of real repositories")
    with tempfile.TemporaryDirectory() as folder:
        for line in report(parser.parse_args().clones, Path(folder)):
            print(line, flush=True)
