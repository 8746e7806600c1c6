"""Run one program within limits, and leave none of its processes behind."""

import os
import selectors
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

T = TypeVar("T")
R = TypeVar("R")
Limit = Literal["time", "output", "memory", "process"]

_POLL_SECONDS = 0.05
# This shell leads the process group, and kills it when its own input closes, as that does if we are killed.
_GROUP_LEADER = ["/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"]
_CLEANER = "trap '' HUP INT TERM; read line || exec \"$@\""
_stopping = threading.Event()


@dataclass(frozen=True, slots=True)
class Finished:
    """How a program ended. `exceeded` names the limit at which it was stopped."""

    code: int
    out: bytes
    err: bytes
    seconds: float
    exceeded: Limit | None = None


def execute(
    arguments: Sequence[str],
    *,
    seconds: float,
    output_bytes: int,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    watch: Callable[[int], Limit | None] = lambda _pid: None,
) -> Finished:
    """Run a program with no shell and no input. `watch` may name a further limit that it has passed."""
    out, err = bytearray(), bytearray()
    exceeded: Limit | None = None
    with (
        subprocess.Popen(_GROUP_LEADER, stdin=subprocess.PIPE, process_group=0) as leader,
        selectors.DefaultSelector() as pipes,
    ):
        started = watched = time.monotonic()
        pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
        child = subprocess.Popen(
            arguments, cwd=cwd, env=env, stdin=nothing, stdout=pipe, stderr=pipe, process_group=leader.pid
        )
        assert child.stdout and child.stderr
        with child:
            pipes.register(child.stdout, selectors.EVENT_READ, out)
            pipes.register(child.stderr, selectors.EVENT_READ, err)
            try:
                while not exceeded and _read_ready_output(child, pipes):
                    now = time.monotonic()
                    if _stopping.is_set():
                        raise CancelledError
                    if len(out) + len(err) > output_bytes:
                        exceeded = "output"
                    elif now - started > seconds:
                        exceeded = "time"
                    elif now - watched > _POLL_SECONDS:
                        watched, exceeded = now, watch(child.pid)
            finally:
                child.kill()
    return Finished(child.returncode, bytes(out), bytes(err), time.monotonic() - started, exceeded)


def _read_ready_output(child: subprocess.Popen[bytes], pipes: selectors.BaseSelector) -> bool:
    """Take the output that is ready. False once there is no more, even if a stray process holds the pipes."""
    ended = child.poll() is not None
    ready = pipes.select(0 if ended else _POLL_SECONDS if pipes.get_map() else 0.002)
    for key, _ in ready:
        if chunk := os.read(key.fd, 1 << 16):
            key.data.extend(chunk)
        else:
            pipes.unregister(key.fileobj)
    return bool(ready) or not ended


@contextmanager
def if_abandoned(cleanup: Sequence[str]) -> Iterator[Callable[[], object]]:
    """Run `cleanup` when the block ends or we are killed, unless the yielded function has been called."""
    nothing = subprocess.DEVNULL
    with subprocess.Popen(
        ["/bin/sh", "-c", _CLEANER, "sh", *cleanup],
        stdin=subprocess.PIPE,
        stdout=nothing,
        stderr=nothing,
        bufsize=0,
        start_new_session=True,
    ) as cleaner:
        assert cleaner.stdin
        yield partial(cleaner.stdin.write, b"\n")


@contextmanager
def in_threads(work: Callable[[T], R], items: Sequence[T], jobs: int | None) -> Iterator[Iterator[R]]:
    """Work in threads, and yield results as they come. Leaving early cancels the programs still running."""
    pool = ThreadPoolExecutor(jobs or os.cpu_count() or 1)
    try:
        yield (future.result() for future in as_completed([pool.submit(work, item) for item in items]))
    finally:
        _stopping.set()
        pool.shutdown(cancel_futures=True)
        _stopping.clear()


def as_text(output: bytes) -> str:
    return output.decode("utf-8-sig", errors="replace")
