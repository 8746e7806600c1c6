"""Spread work over the cores without copying its inputs."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import TypeVar

from needleboard.formats.problems import DataError, refusal

T = TypeVar("T")

_MOST_WORKERS = 8
# Off by default, and so in any new thread: a program that imports us, or a server, may not survive a fork.
_may_fork = ContextVar("may_fork", default=False)
_inherited: Sequence[Callable[[], object]] = ()


@contextmanager
def forking(allowed: bool = True) -> Iterator[None]:
    """Allow workers within a block, or forbid them. Forking is only safe on Linux."""
    before = _may_fork.set(allowed and sys.platform == "linux")
    try:
        yield
    finally:
        _may_fork.reset(before)


def usable_cores() -> int:
    return min(len(os.sched_getaffinity(0)), _MOST_WORKERS) if _may_fork.get() else 1


def worker_stopped() -> DataError:
    remedy = "give it more memory, or raise `ulimit -v`, and run the command again"
    return refusal("needleboard", "the system stopped one of its workers", remedy)


def chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """Always at least one, so that an empty list still has its page."""
    return [items[start : start + size] for start in range(0, len(items) or 1, size)]


def in_parallel(
    jobs: Sequence[Callable[[], T]], *, small: bool = False, meanwhile: Callable[[], object] | None = None
) -> list[T]:
    """Run jobs in forked workers, and return their results in order. Only the results are pickled.

    Work that is too `small` to pay for a fork is done in this process. While workers run, this process
    calls `meanwhile`.
    """
    workers = min(len(jobs), usable_cores())
    if small or usable_cores() < 2 or workers < (1 if meanwhile else 2):
        return [job() for job in jobs]
    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (jobs,))
    try:
        # A pool that is interrupted while it starts cannot be shut down.
        with uninterrupted():
            started = [pool.submit(_run, index) for index in range(len(jobs))]
        if meanwhile:
            meanwhile()
        return [future.result() for future in started]  # type: ignore[misc]
    except BrokenProcessPool:
        raise worker_stopped() from None
    finally:
        # A second interrupt would leave the workers waiting for jobs, and the command for them.
        with uninterrupted():
            pool.shutdown(cancel_futures=True)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C until the block ends."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _run(index: int) -> object:
    return _inherited[index]()


def _start_worker(jobs: Sequence[Callable[[], object]]) -> None:
    global _inherited
    _inherited = jobs
    _may_fork.set(False)
    # The command reports an interrupt, and stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow_parent, daemon=True).start()


def follow_parent() -> None:
    """End this worker when its parent ends, so that a killed command leaves none behind."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
