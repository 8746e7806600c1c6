"""Time a vendor's five commands, from a clone to a valid bundle, with pip and with uv.

    python perf/vendor.py [--runs 3]

It needs uv on PATH and a package index. Every run has a new clone and empty caches. The starter is this
repository's last commit, and the new benchmark is what `init` writes.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

REPOSITORY = Path(__file__).resolve().parents[1]
ACTIVATE = ". .venv/bin/activate"
INSTALLS = {
    "pip": f"{sys.executable} -m venv .venv && {ACTIVATE} && pip install -r requirements.txt ruff",
    "uv": f"uv venv --python {sys.executable} && {ACTIVATE} && uv pip install -r requirements.txt ruff",
}
# uv compiles no bytecode, so these pay for that.
RUN = "needleboard run --track scan --id acme-1 --organization Acme --network --no-truth-access --tool Ruff"
COMMANDS = (f"{RUN} -- ruff check {{scope}}", "needleboard validate submissions/acme-1")


def seconds(script: str, folder: Path, env: dict[str, str] | None = None) -> float:
    started = time.perf_counter()
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"`{script}` failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started


def wait(origin: Path, installer: str) -> list[float]:
    """The seconds for the install and for each command."""
    with TemporaryDirectory() as scratch:
        seconds(f"git clone {origin.as_uri()} clone", Path(scratch))
        env = os.environ | {"PIP_CACHE_DIR": f"{scratch}/pip", "UV_CACHE_DIR": f"{scratch}/uv"}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        scripts = (INSTALLS[installer], *(f"{ACTIVATE} && {command}" for command in COMMANDS))
        return [seconds(script, Path(scratch, "clone"), env) for script in scripts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=3, help="Each figure is the median of this many.")
    runs = parser.parse_args().runs
    if not shutil.which("uv"):
        sys.exit("uv is not on PATH.")
    print("| Benchmark | Installer | Install | `run` | `validate` | In all |\n|---|---|--:|--:|--:|--:|")
    with TemporaryDirectory() as scratch:
        new = Path(scratch, "new")
        seconds(f"{sys.executable} -m needleboard init new", new.parent)
        seconds(
            "git init && git add . && git -c user.name=A -c user.email=a@example.invalid commit -m New", new
        )
        for title, origin in (("The starter", REPOSITORY), ("Made by `init`", new)):
            # In turns, so that both meet the same load.
            rounds = [{installer: wait(origin, installer) for installer in INSTALLS} for _ in range(runs)]
            for installer in INSTALLS:
                times = [[*one[installer], sum(one[installer])] for one in rounds]
                cells = (f"{median(column):.1f} s" for column in zip(*times, strict=True))
                print(f"| {title} | {installer} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
