"""Time `mine` on a generated history, and count the planted bugs that it traces to their origin.

    python perf/mining.py [COMMITS]

The files are Python's own standard library. Each commit edits one line; one in ten fixes a planted bug.
"""

import os
import random
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import yaml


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
    with subprocess.Popen(command, cwd=repo, stdin=subprocess.PIPE) as git:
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
            git.stdin.write(f"{head}data {len(message)}\n{message}\n".encode())
            for changed in files if number == 1 else [name]:
                content = b"\n".join(files[changed])
                git.stdin.write(
                    f"M 100644 inline {changed}\ndata {len(content)}\n".encode() + content + b"\n"
                )
    subprocess.run(["git", "gc", "--quiet"], cwd=repo, check=True)
    shas = {int(mark[1:]): sha for mark, sha in map(str.split, marks.read_text().splitlines())}
    return {shas[number]: (shas[origin], name, line) for number, (origin, name, line) in fixes.items()}


def timed(*arguments: str | Path) -> float:
    """Seconds of processor time, git's included."""
    start = os.times()
    subprocess.run([sys.executable, "-m", "needleboard", *arguments], check=True, stdout=subprocess.DEVNULL)
    end = os.times()
    return end.children_user + end.children_system - start.children_user - start.children_system


def is_traced(bug: dict, fixes: dict[str, tuple[str, str, int]]) -> bool:
    return fixes[bug["mined"]["fix_commit"]] == (bug["mined"]["introduced_by"], *bug["locations"][0].values())


def main(commits: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(scratch, "repo")
        fixes = generate(repo, commits)
        for number, options in enumerate(([], ["--controls", "5"], ["--limit", "100"])):
            root = Path(scratch, f"bench-{number}")
            seconds = timed("mine", repo, "--into", root, *options)
            truths = (yaml.safe_load(path.read_bytes()) for path in root.glob("benchmark/truth/*-scan-*"))
            bugs = [bug for truth in truths for bug in truth["bugs"]]
            right = sum(is_traced(bug, fixes) for bug in bugs)
            print(f"mine {' '.join(options)}: {seconds:.1f} s, {len(bugs)} fixes, {right} traced to the line")
        root = Path(scratch, "held-bench")
        seconds = timed("mine", repo, "--into", root, "--hold")
        truths = [yaml.safe_load(path.read_bytes()) for path in Path(f"{root}-held/truth").glob("*.yaml")]
        bugs = [bug for truth in truths for bug in truth["bugs"]]
        cases = sum(bool(truth["bugs"]) for truth in truths)
        right = sum(is_traced(bug, fixes) for bug in bugs)
        print(f"mine --hold: {seconds:.1f} s, {len(bugs)} fixes in {cases} cases, {right} traced to the line")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
