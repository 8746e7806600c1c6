"""One worker for a function that is slow to start. This process and those that it forks can all call it."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import TypeVar

from .parallel import uninterrupted, usable_cores, worker_stopped

A = TypeVar("A")
R = TypeVar("R")


@contextmanager
def shared_worker(function: Callable[[A], R], first: A) -> Iterator[Callable[[A], R]]:
    """Yield a function that calls `function` in the worker. The worker warms up at once, on `first`."""
    if usable_cores() < 2:
        yield function
        return
    context = get_context("fork")
    one_at_a_time, (callers, own) = context.Lock(), context.Pipe()
    worker = context.Process(target=_answer, args=(function, first, own, callers), daemon=True)

    def call(argument: A) -> R:
        try:
            with one_at_a_time:
                callers.send(argument)
                result: R | Exception = callers.recv()
        except (EOFError, OSError):
            raise worker_stopped() from None
        if isinstance(result, Exception):
            raise result
        return result

    with uninterrupted(), own:
        worker.start()
    try:
        yield call
    finally:
        callers.close()
        worker.kill()
        worker.join()


def _answer(function: Callable[[A], R], first: A, own: Connection, callers: Connection) -> None:
    """Answer calls until no caller is left, so that a killed command leaves no worker behind."""

    def attempt(argument: A) -> R | Exception:
        try:
            return function(argument)
        except Exception as error:
            return error

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    callers.close()
    attempt(first)
    with suppress(EOFError, OSError):
        while True:
            own.send(attempt(own.recv()))
