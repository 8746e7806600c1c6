"""Time `mine` beside the released commit, on the same histories and for the same number of fixes.

    python perf/mining.py [CLONE...]

Times are seconds of processor time, git's included: the medians of three runs in turn, and one run with each
option. The last history is generated from Python's own standard library: each commit edits one line, and one
in ten fixes a planted bug.
"""

import argparse
import compileall
import io
import os
import random
import statistics
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

PROJECT = Path(__file__).resolve().parents[1]
RELEASED = "7a6e149"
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
    """The seconds that one version of the project takes, and the bugs that it drafts for a scan."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "needleboard", "mine", repo.resolve(), "--into", "bench", *options]
        env, start = os.environ | {"PYTHONPATH": str(project / "builder")}, os.times()
        subprocess.run(command, check=True, cwd=scratch, env=env, stdout=subprocess.DEVNULL)
        end = os.times()
        truths = [
            *Path(scratch).glob("bench/benchmark/truth/*-scan-*"),
            *Path(scratch).glob("*-held/truth/*.yaml"),
        ]
        bugs = [bug for path in truths for bug in yaml.safe_load(path.read_bytes())["bugs"]]
    return end.children_user + end.children_system - start.children_user - start.children_system, bugs


def row(title: str, repo: Path, released: Path) -> str:
    runs = [[mine(project, repo) for project in (released, PROJECT)] for _ in range(RUNS)]
    theirs, ours = (statistics.median(seconds for seconds, _ in of_one) for of_one in zip(*runs, strict=True))
    if len(fixes := {len(bugs) for _, bugs in runs[0]}) > 1:
        raise SystemExit(f"{title}: the two versions draft different numbers of fixes, {sorted(fixes)}")
    others = (mine(PROJECT, repo, *options)[0] for options in (("--controls", "5"), ("--hold",)))
    cells = [
        title,
        str(*fixes),
        f"{theirs:.1f}",
        f"{ours:.1f}",
        f"{theirs / ours:.1f}x",
        *map("{:.1f}".format, others),
    ]
    return f"| {' | '.join(cells)} |"


def is_traced(bug: dict, fixes: dict[str, tuple[str, str, int]]) -> bool:
    return fixes[bug["mined"]["fix_commit"]] == (bug["mined"]["introduced_by"], *bug["locations"][0].values())


def report(clones: list[Path], scratch: Path) -> Iterator[str]:
    released, generated = scratch / "released", scratch / "generated"
    with tarfile.open(fileobj=io.BytesIO(git(PROJECT, "archive", RELEASED))) as archive:
        archive.extractall(released, filter="data")
    # An installed package has its bytecode, whatever this environment says about writing it.
    for project in (released, PROJECT):
        compileall.compile_dir(project / "builder", quiet=1)
    yield f"| History, at | Fixes | `mine` at {RELEASED} | `mine` | Faster | `--controls 5` | `--hold` |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for clone in clones:
        yield row(
            f"{clone.resolve().name}, `{git(clone, 'rev-parse', 'HEAD').decode()[:8]}`", clone, released
        )
    fixes = generate(generated, 5000)
    yield row("generated, 5,000 commits", generated, released)
    for options in (("--limit", "100"), ("--hold",)):
        _, bugs = mine(PROJECT, generated, *options)
        right = sum(is_traced(bug, fixes) for bug in bugs)
        yield f"\n`mine {' '.join(options)}` traces {right} of {len(bugs)} planted bugs to their line."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="*", type=Path, help="full clones of real repositories")
    with tempfile.TemporaryDirectory() as folder:
        for line in report(parser.parse_args().clones, Path(folder)):
            print(line, flush=True)
