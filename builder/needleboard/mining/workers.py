"""Run long jobs side by side. Each has a process of its own, so one that is killed stops no other."""

import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from multiprocessing import get_context
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from threading import Thread

from needleboard.system.parallel import follow_parent


def exit_codes(jobs: Mapping[str, Callable[[], int]], at_once: int) -> Iterator[tuple[str, int]]:
    """Each job's name and code as it ends. The code is negative if a signal ended it."""
    if sys.platform != "linux":
        # Elsewhere a fork is not safe.
        yield from ((name, job()) for name, job in jobs.items())
        return
    waiting = [get_context("fork").Process(target=_run, args=[jobs[name]], name=name) for name in jobs]
    running: list[BaseProcess] = []
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                waiting[0].start()
                running.append(waiting.pop(0))
            ended = wait([process.sentinel for process in running])
            for process in [process for process in running if process.sentinel in ended]:
                process.join()
                running.remove(process)
                yield process.name, process.exitcode or 0
    finally:
        # Writes are atomic and containers clean up after themselves, so a job may be killed at any time.
        for process in running:
            process.kill()
            process.join()


def _run(job: Callable[[], int]) -> None:
    # The command reports an interrupt, and stops its workers. Git and tests would inherit SIG_IGN.
    signal.signal(signal.SIGINT, lambda _signal, _frame: None)
    Thread(target=follow_parent, daemon=True).start()
    sys.exit(job())
