"""Time a command with its workers, and make the benchmarks that it is timed on."""

import os
import re
import shutil
import statistics
import subprocess
import sys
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
NEEDLEBOARD = BIN / "needleboard"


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


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


class Suite:
    """Each benchmark is generated once, and its cold build timed once."""

    def __init__(self, scratch: Path, seed: int) -> None:
        self.scratch, self.seed = scratch, seed
        self.benchmark = cache(self._benchmark)
        self.build = cache(self._build)

    def _benchmark(self, cases=1000, entries=30, findings=5, shape="rich", held=0.0) -> Path:
        options = {"cases": cases, "entries": entries, "findings": findings, "shape": shape, "held": held}
        root = self.scratch / "-".join(map(str, options.values()))
        if not root.exists():
            given = (f"--{name}={value}" for name, value in (options | {"seed": self.seed}).items())
            subprocess.run([PYTHON, HERE / "generate.py", root, *given], check=True)
            # Until there is a revision, a site has no held breakdowns to work out.
            if held:
                run_once((NEEDLEBOARD, "rescore", "--accept", "First release"), root)
        return root

    def _build(self, root: Path, runs: int = 5) -> tuple[Timing, float]:
        """With the size of the site in MB."""
        site = self.scratch / "site"
        timing = timed(NEEDLEBOARD, "build", "--out", site, cwd=root, runs=runs, before=lambda: clear(site))
        return timing, sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) / 1e6

    def copy(self, root: Path) -> Path:
        """For work that changes it. The last copy is removed."""
        clear(self.scratch / "copy")
        return shutil.copytree(root, self.scratch / "copy")
