"""Spread work over the cores without copying its inputs."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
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


def cores_for_workers() -> int:
    """None where a fork is not allowed, or would gain nothing."""
    cores = len(os.sched_getaffinity(0)) if _may_fork.get() else 0
    return min(cores, _MOST_WORKERS) if cores > 1 else 0


def chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """Always at least one, so that an empty list still has its page."""
    return [items[start : start + size] for start in range(0, len(items) or 1, size)]


def in_parallel(jobs: Sequence[Callable[[], T]], *, small: bool = False) -> list[T]:
    """The jobs' results, in order."""
    with meanwhile(jobs, small=small or len(jobs) < 2) as results:
        return results()


@contextmanager
def meanwhile(jobs: Sequence[Callable[[], T]], *, small: bool = False) -> Iterator[Callable[[], list[T]]]:
    """Start jobs in order in forked workers, and yield what waits for their results.

    Only the results are pickled. Work that is too `small` to pay for a fork is done when it is waited for.
    """
    if small or not (workers := min(len(jobs), cores_for_workers())):
        yield lambda: [job() for job in jobs]
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (jobs,))
    try:
        # A pool that is interrupted while it starts cannot be shut down.
        with uninterrupted():
            started = [pool.submit(_run, index) for index in range(len(jobs))]
        yield lambda: [future.result() for future in started]  # type: ignore[misc]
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


def worker_stopped() -> DataError:
    remedy = "give it more memory, or raise `ulimit -v`, and run the command again"
    return refusal("needleboard", "the system stopped one of its workers", remedy)


def _run(index: int) -> object:
    return _inherited[index]()


def _start_worker(jobs: Sequence[Callable[[], object]]) -> None:
    from multiprocessing import parent_process
    from threading import Thread

    global _inherited
    _inherited = jobs
    _may_fork.set(False)
    # A collection would write to every inherited object, and so copy all of their pages.
    gc.freeze()
    # The command reports an interrupt, and stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        """A killed command must leave no worker behind."""
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=follow_parent, daemon=True).start()
