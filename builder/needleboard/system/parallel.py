"""Spread work over the cores without copying its inputs."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_inherited: Sequence[Callable[[], object]] = ()


def in_parallel(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Run jobs in forked workers, started in order. Only their results are pickled."""
    global _inherited
    workers = min(len(jobs), os.cpu_count() or 1, 8)
    # Forking is only safe on Linux.
    if workers < 2 or sys.platform != "linux":
        return [job() for job in jobs]
    _inherited = jobs
    try:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _follow_parent) as pool:
            return list(pool.map(_run, range(len(jobs))))  # type: ignore[arg-type]
    finally:
        _inherited = ()


@contextmanager
def meanwhile(job: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start a job in a forked worker, and yield what waits for its result. Both are pickled."""
    if sys.platform != "linux":
        yield job
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _follow_parent) as pool:
        yield pool.submit(job).result


def _run(index: int) -> object:
    return _inherited[index]()


def _follow_parent() -> None:
    """Exit with the parent, so that a killed command leaves no worker behind."""
    from threading import Thread

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=wait, daemon=True).start()
