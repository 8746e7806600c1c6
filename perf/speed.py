"""Time whole commands beside their peers, in one run. Prints the tables of docs/performance.md."""

import argparse
import compileall
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PYTHON = sys.executable
BIN = Path(PYTHON).parent


class Timing(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def memory_of_tree(pid: int) -> int:
    """Kilobytes of a process and its workers, counting shared pages once. Linux only."""
    with suppress(OSError, TypeError):
        kilobytes = int(re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1])
        tasks = Path(f"/proc/{pid}/task").glob("*/children")
        return kilobytes + sum(
            memory_of_tree(int(child)) for task in tasks for child in task.read_text().split()
        )
    return 0


def run_once(command: tuple[object, ...], cwd: Path | None) -> Timing:
    done, peak = threading.Event(), [0]

    def watch() -> None:
        while not done.wait(0.25):
            peak.append(memory_of_tree(process.pid))

    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    threading.Thread(target=watch, daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    done.set()
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Timing(seconds, max(usage.ru_maxrss, *peak) / 1024)


def timed(
    *command: object, runs: int = 3, cwd: Path | None = None, before: Callable[[], object] = int
) -> Timing:
    """The median time and the highest peak of memory."""
    results = []
    for _ in range(runs):
        before()
        results.append(run_once(command, cwd))
    return Timing(
        statistics.median(timing.seconds for timing in results), max(timing.megabytes for timing in results)
    )


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def clear(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


class Suite:
    def __init__(self, scratch: Path, seed: int) -> None:
        self.scratch, self.seed = scratch, seed
        self.benchmark = cache(self._benchmark)
        self.build = cache(self._build)

    def _benchmark(self, cases: int, entries: int, findings: int = 5) -> Path:
        root = self.scratch / f"{cases}-{entries}-{findings}"
        sizes = (f"--cases={cases}", f"--entries={entries}", f"--findings={findings}", f"--seed={self.seed}")
        subprocess.run([PYTHON, HERE / "generate.py", root, *sizes], check=True)
        return root

    def _build(self, cases: int, entries: int) -> tuple[Timing, float]:
        site, root = self.scratch / "site", self.benchmark(cases, entries)
        timing = timed(
            BIN / "needleboard", "build", "--root", root, "--out", site, before=lambda: clear(site)
        )
        return timing, sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) / 1e6

    def peers(self) -> None:
        (ours, size), plain = self.build(1000, 30), self.scratch / "plain"
        subprocess.run([PYTHON, HERE / "peers.py", "markdown", self.benchmark(1000, 30), plain], check=True)
        for peer, target in (("mkdocs", 12), ("zensical", 5)):
            theirs = timed(
                BIN / peer, "build", runs=1, cwd=plain, before=lambda: clear(plain / "site", plain / ".cache")
            )
            ratio = f"{theirs.seconds / ours.seconds:.1f}x faster"
            row(
                f"`build`, 1,000 cases ({size:.0f} MB of site)",
                ours,
                f"{peer}: {theirs}",
                ratio,
                f"{target}x",
            )

    def validate(self) -> None:
        root = self.benchmark(1000, 1, 100)
        ours = timed(BIN / "needleboard", "validate", "--root", root, "made-up-000", runs=5)
        results, schema = (
            root / "submissions/made-up-000/results.jsonl",
            HERE.parent / "schema/v1/result.schema.json",
        )
        theirs = timed(PYTHON, HERE / "peers.py", "jsonschema", schema, results)
        ratio = f"{theirs.seconds / ours.seconds:.1f}x faster"
        row("`validate`, 100,000 findings on 1,000 cases", ours, f"jsonschema: {theirs}", ratio, "10x")
        ours = timed(
            BIN / "needleboard", "validate", "--root", self.benchmark(100, 5), "made-up-000", runs=15
        )
        theirs = timed(PYTHON, "-c", "from pydantic import BaseModel; import yaml", runs=15)
        ratio = f"{ours.seconds / theirs.seconds:.1f}x the time"
        row("`validate`, 100 cases", ours, f"importing pydantic and yaml: {theirs}", ratio, "2.5x")

    def rescore(self) -> None:
        root = shutil.copytree(self.benchmark(1000, 30), self.scratch / "corrected")
        run_once((BIN / "needleboard", "rescore", "--root", root, "--accept", "First release"), None)
        truth = next(path for path in sorted(root.glob("benchmark/truth/*")) if "line" in path.read_text())
        truth.write_text(truth.read_text().replace("  - file: src/", "  - file: lib/", 1))
        ours, (build, _) = timed(BIN / "needleboard", "rescore", "--root", root), self.build(1000, 30)
        row(
            "`rescore`, one correction",
            ours,
            f"`build`: {build}",
            f"{build.seconds / ours.seconds:.1f}x faster",
            "3x",
        )

    def scale(self) -> None:
        base, _ = self.build(1000, 30)
        for title, sizes in (("10,000 cases", (10_000, 30)), ("300 entries", (1000, 300))):
            ours, size = self.build(*sizes)
            ratio = f"{ours.seconds / base.seconds:.1f}x the time"
            row(
                f"`build`, {title} ({size:.0f} MB of site)",
                ours,
                f"1,000 cases, 30 entries: {base}",
                ratio,
                "11x",
            )

    def commands(self) -> None:
        print()
        row("Command", "100 cases, 5 entries", "1,000 cases, 30 entries")
        row("---", "---", "---")
        out = self.scratch / "out"
        roots = [self.benchmark(100, 5), self.benchmark(1000, 30)]
        made = [out, *(root / "submissions/new" for root in roots)]
        for title, *command in (
            ("`validate`, everything", "validate"),
            ("`score`", "score"),
            ("`build --check-links`", "build", "--check-links", "--out", out),
            (
                "`bundle`, one entry's output",
                "bundle",
                "submissions/made-up-000/results.jsonl",
                "--id=new",
                "--tool",
                "new",
            ),
            ("`review --export`", "review", "--export", out / "questions.csv"),
            ("`judge --dry-run`", "judge", "--dry-run", "--model", "none"),
        ):
            row(
                title,
                *(
                    timed(BIN / "needleboard", *command, cwd=root, before=lambda: clear(*made))
                    for root in roots
                ),
            )
        clear(*made)

    def starter(self) -> None:
        print()
        row("On the starter", "Time")
        row("---", "---")
        root = self.scratch / "starter"

        def copy() -> None:
            clear(root)
            for name in ("benchmark", "example-held", "submissions"):
                shutil.copytree(HERE.parent / name, root / name)

        for title, *command in (
            ("`init`", "init", "new"),
            ("`build`", "build"),
            ("`rescore`", "rescore"),
            ("`run`, a tool that does nothing", "run", "--track", "scan", "--tool", "idle", "--", "true"),
            ("`verify`, with nothing new", "verify"),
            ("`verify --again`", "verify", "--again"),
        ):
            row(title, timed(BIN / "needleboard", *command, cwd=root, before=copy, runs=1))

    def imports(self) -> None:
        data = HERE.parents[1] / "shared/data"
        if not data.is_dir():
            return
        print()
        row("Public data", "`import`", "`score`", "`build`")
        row("---", "---", "---", "---")
        options = {"martian": ["--judge", "anthropic_claude-opus-4-5-20251101"]}
        for kind in ("martian", "sm100", "bugbench", "swebench"):
            root = self.scratch / kind
            command = ("import", kind, data / kind, "--into", root, *options.get(kind, ()))
            importing = timed(BIN / "needleboard", *command, before=lambda root=root: clear(root))
            row(
                kind,
                importing,
                *(timed(BIN / "needleboard", name, "--root", root) for name in ("score", "build")),
            )


PARTS = ("peers", "validate", "rescore", "scale", "commands", "starter", "imports")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"of {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    # An installed package has its bytecode, whatever this environment says about writing it.
    compileall.compile_dir(HERE.parent / "builder", quiet=1)
    row("Work", "Needleboard", "Beside", "Result", "Target")
    row(*["---"] * 5)
    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(Path(scratch), arguments.seed)
        for part in arguments.parts:
            getattr(suite, part)()
