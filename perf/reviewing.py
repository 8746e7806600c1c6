"""Time `review` in a pseudo-terminal, from a key to the whole of the next screen, beside `score`.

    python perf/reviewing.py [--seed N]

Times are by the clock, so they include saving each answer to the disk.
"""

import argparse
import fcntl
import os
import pty
import re
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from generate import generate

NEEDLEBOARD = (sys.executable, "-m", "needleboard")
# No, yes, undo, no, skip and undo: each round answers two questions.
MATCHING, TRIAGE = "nyunsu", "flufsu"
ROUNDS = 40
_COLOUR = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")
_LAST_LINE = re.compile(rb"q  quit\s*\Z")


class Screen:
    """The terminal of a running `review`."""

    def __init__(self, terminal: int) -> None:
        self._terminal = terminal
        self._read()

    def press(self, key: str) -> float:
        # What is typed before the command listens is dropped.
        while termios.tcgetattr(self._terminal)[3] & termios.ICANON:
            time.sleep(0.001)
        start = time.perf_counter()
        os.write(self._terminal, key.encode())
        self._read()
        return time.perf_counter() - start

    def _read(self) -> None:
        drawn = b""
        while not _LAST_LINE.search(text := _COLOUR.sub(b"", drawn)):
            drawn += os.read(self._terminal, 1 << 16)
        self.is_done = b"Those were all" in text


@contextmanager
def reviewing(root: Path, *options: str) -> Iterator[Screen]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 60, 160, 0, 0))
    env = {name: value for name, value in os.environ.items() if name not in ("CI", "COLUMNS", "LINES")}
    command = [*NEEDLEBOARD, "review", "--root", root, "--judge", "timer", *options]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=env | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        try:
            yield Screen(ours)
        finally:
            process.kill()
            os.close(ours)


def key_times(root: Path, keys: str, *options: str) -> list[float]:
    """The seconds of each key, on a copy of the benchmark, until the rounds or the questions run out."""
    seconds = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        reviewing(shutil.copytree(root, Path(scratch, "copy")), *options) as screen,
    ):
        for key in keys * ROUNDS:
            if screen.is_done:
                return [*seconds, screen.press("u"), screen.press(keys[0])]
            seconds.append(screen.press(key))
    return seconds


def score_time(root: Path) -> float:
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run([*NEEDLEBOARD, "score", "--root", root], check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def row(title: str, root: Path, keys: str, *options: str) -> str:
    seconds, score = key_times(root, keys, *options), score_time(root)
    median, slowest = statistics.median(seconds), max(seconds)
    ours = f"{median * 1000:.0f} ms; the slowest of {len(seconds)}, {slowest * 1000:.0f} ms"
    result = f"1/{score / median:.0f}; at worst 1/{score / slowest:.0f}"
    return f"| `review`, a key, {title} | {ours} | `score`: {score:.2f} s | {result} |"


def rows(scratch: Path, seed: int = 1) -> Iterator[str]:
    """Of the speed table, at 1,000 cases and 30 entries."""
    judged, held, unjudged = (scratch / f"review-{name}" for name in ("judged", "held", "unjudged"))
    generate(judged, 1000, 30, seed=seed)
    yield row("one entry left to judge", judged, MATCHING)
    yield row("a sample to its end", judged, TRIAGE, "--sample", "1")
    generate(held, 1000, 30, held=0.5, seed=seed)
    yield row("half of the cases held", held, MATCHING)
    generate(unjudged, 1000, 30, seed=seed, shape="every-pair")
    shutil.rmtree(unjudged / "benchmark/verdicts")
    yield row("`judging: all` and nothing judged", unjudged, MATCHING)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    with tempfile.TemporaryDirectory() as folder:
        for line in rows(Path(folder), parser.parse_args().seed):
            print(line, flush=True)
