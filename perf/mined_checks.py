"""Time `mine --run-tests` beside an earlier commit, on the same fixes, and compare the checks that they make.

    python perf/mined_checks.py COMMIT CLONE...

It needs Linux and Podman, with the base images pulled. Each run builds its own images, which are removed
after it. Processor time includes the containers'.
"""

import argparse
import compileall
import ctypes
import io
import os
import shlex
import subprocess
import tarfile
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from mining import PROJECT, bugs_of, git, mine

FIXES = 12
_PR_SET_CHILD_SUBREAPER = 36


def measure(project: Path, clone: Path, fixes: list[str]) -> tuple[str, dict[str, object]]:
    """The cells of a row, and the checks by fix."""
    with tempfile.TemporaryDirectory() as scratch:
        engine, calls = Path(scratch, "podman"), Path(scratch, "calls")
        engine.write_text(f'#!/bin/sh\necho "$1 $3" >> {shlex.quote(str(calls))}\nexec podman "$@"\n')
        engine.chmod(0o755)
        os.environ["NEEDLEBOARD_ENGINE"] = str(engine)
        start, started = os.times(), time.monotonic()
        _, truths = mine(project, clone, "--run-tests", *(f"--commit={fix}" for fix in fixes))
        seconds = time.monotonic() - started
        with suppress(ChildProcessError):
            while True:
                os.wait()
        end, lines = os.times(), calls.read_text().splitlines()
    images = [line.partition("--tag=")[2] for line in lines if line.startswith("build ")]
    subprocess.run(["podman", "rmi", "--ignore", *images], check=bool(images), capture_output=True)
    processor = end.children_user + end.children_system - start.children_user - start.children_system
    containers = sum(line.startswith("run ") for line in lines)
    # A case's time limit follows from how long its tests took.
    checks = {
        truth["bugs"][0]["mined"]["fix_commit"]: truth["checks"] | {"seconds": None}
        for truth in truths
        if "checks" in truth
    }
    return f"{len(images)} | {containers} | {processor:.0f} | {seconds:.0f} | {len(checks)}", checks


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="the earlier commit of this project")
    parser.add_argument("clones", nargs="+", type=Path, help="full clones of real repositories")
    arguments = parser.parse_args()
    # Podman detaches its containers, whose time is only counted if they come back to this process.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryDirectory() as earlier:
        with tarfile.open(fileobj=io.BytesIO(git(PROJECT, "archive", arguments.commit))) as archive:
            archive.extractall(earlier, filter="data")
        for project in (Path(earlier), PROJECT):
            compileall.compile_dir(project / "builder", quiet=1)
        print("| History | Version | Builds | Containers | CPU | Wall | With checks | The same |")
        print("|---|---|--:|--:|--:|--:|--:|--:|")
        for clone in arguments.clones:
            _, truths = mine(Path(earlier), clone, f"--limit={FIXES}")
            drafted = {bug["mined"]["fix_commit"] for bug in bugs_of(truths)}
            fixes = [
                commit for commit in git(clone, "rev-list", "HEAD").decode().split() if commit in drafted
            ]
            then, theirs = measure(Path(earlier), clone, fixes)
            print(f"| {clone.name} | {arguments.commit} | {then} | |", flush=True)
            now, ours = measure(PROJECT, clone, fixes)
            same = sum(checks == theirs.get(fix) for fix, checks in ours.items())
            print(f"| {clone.name} | Now | {now} | {same} |", flush=True)
