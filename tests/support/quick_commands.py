"""Commands that need a process or a shell, without the half second that a new Python takes to load."""

import os
import subprocess
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, chdir, contextmanager
from multiprocessing import Barrier, get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from support.bench import Result, needleboard, write

# Stands in for the program. It keeps each command's arguments beside itself.
_RECORDER = r"""#!/bin/sh
{ printf '%s\0' "$@"; printf '\1'; } >>"$0.calls"
"""


@contextmanager
def forked(*arguments, cwd, first):
    """Start a command in a fork, after that has called `first`. Yields the future of its result."""

    def start():
        os.chdir(cwd)
        first()

    with ProcessPoolExecutor(1, get_context("fork"), start) as fork:
        yield fork.submit(needleboard, *arguments)


def at_once(cwd, commands):
    """Start commands at the same moment, each in a fork. Returns their exit codes."""
    together = Barrier(len(commands), timeout=60)
    with ExitStack() as forks:
        started = [forks.enter_context(forked(*words, cwd=cwd, first=together.wait)) for words in commands]
        return [running.result().code for running in started]


def run_script(script, cwd, env):
    """Run a script in bash, and afterwards its `needleboard` commands in this process, until one fails."""
    with TemporaryDirectory() as programs:
        write(Path(programs, "needleboard"), _RECORDER).chmod(0o755)
        calls = write(Path(programs, "needleboard.calls"), "")
        path = {"PATH": f"{programs}{os.pathsep}{env['PATH']}"}
        subprocess.run(["bash", "-ec", script], cwd=cwd, env=env | path, check=True)
        commands = calls.read_text().split("\0\1")[:-1]
    result = Result(0, "", "")
    with chdir(cwd), patch.dict(os.environ, env, clear=True):
        for command in commands:
            done = needleboard(*command.split("\0"))
            result = Result(done.code, result.out + done.out, result.err + done.err)
            if done.code:
                break
    return result
