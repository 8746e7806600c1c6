"""Make the starter's entries again: `python starter/remake.py [ENTRY…]`."""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from analysers import ANALYSERS, PYTHON_BIN, TOOLS

Run = dict[str, Any]

HERE = Path(__file__).resolve().parent
RUNS: dict[str, Run] = yaml.safe_load((HERE / "runs.yaml").read_text(encoding="utf-8"))
LANGUAGES = {".py": "Python", ".js": "JavaScript"}
_RUN_OPTIONS = ("tool", "url", "track", "edition", "trials", "attempts")


def pinned_versions() -> dict[str, str]:
    """The version of each Python and npm package."""
    python = dict(line.split("==") for line in (HERE / "requirements.txt").read_text("utf-8").split())
    node: dict[str, str] = json.loads((HERE / "package.json").read_bytes())["dependencies"]
    return python | node


def install() -> None:
    """Put the pinned analysers in their own folder, unless they are there already."""
    stamp, wanted = TOOLS / "installed.json", json.dumps(pinned_versions())
    if not stamp.exists() or stamp.read_text("utf-8") != wanted:
        if not shutil.which("npm"):
            sys.exit("The JavaScript analysers need Node.js 20.19 or later, with npm.")
        print("Installing the analysers in starter/.tools", flush=True)
        _call(sys.executable, "-m", "venv", "--clear", PYTHON_BIN.parent)
        _call(PYTHON_BIN / "python", "-m", "pip", "install", "--quiet", "-r", HERE / "requirements.txt")
        shutil.copy(HERE / "package.json", TOOLS)
        _call("npm", "install", "--prefix", TOOLS, "--ignore-scripts", "--no-audit", "--loglevel=error")
        stamp.write_text(wanted, "utf-8")
    # ESLint looks for plugins beside its configuration.
    shutil.copytree(HERE / "config", TOOLS / "config", dirs_exist_ok=True)


def notes(run: Run) -> str:
    """What a reader needs to know of an entry, beyond its name."""
    if "script" in run:
        return str(run["settings"])
    language = LANGUAGES[ANALYSERS[run["analyser"]].suffix]
    sentences = [run["settings"], f"It reads only {language}, so it does nothing on the other cases."]
    if run["track"] == "review":
        sentences.append("Only findings on the lines that the change adds are kept.")
    sentences.append(
        "Run for this demonstration by the authors of the cases; the tool's makers took no part."
    )
    return " ".join(sentences)


def remake(entry: str, root: Path) -> None:
    """Replace one bundle with a fresh run."""
    run = RUNS[entry]
    options = {
        "root": root,
        "id": entry,
        "organization": "Needleboard starter",
        "edition": 1,
        "cost-usd": 0,
        "notes": notes(run),
    }
    options |= {name: run[name] for name in _RUN_OPTIONS if name in run}
    if "package" in run:
        options["version"] = pinned_versions()[run["package"]]
    if run["track"] == "repair":
        options["condition"] = "bug_described=no"
    script = [HERE / run["script"]] if "script" in run else [HERE / "analysers.py", run["analyser"]]
    with _replacing(root / "submissions" / entry):
        _call(
            *(sys.executable, "-m", "needleboard", "run"),
            *(f"--{name}={value}" for name, value in options.items()),
            # The analysers ask nothing of the network, but nothing cuts them off from it.
            *("--network", "--restart", "--no-logs"),
            "--truth-access" if run.get("rules_chosen_here") else "--no-truth-access",
            *("--", sys.executable, *script),
        )


@contextmanager
def _replacing(bundle: Path) -> Iterator[None]:
    """Set a bundle aside, since `run` overwrites none, and put it back if the new run fails."""
    previous = bundle.with_name(f".{bundle.name}.previous")
    if bundle.exists():
        shutil.rmtree(previous, ignore_errors=True)
        bundle.rename(previous)
    try:
        yield
    except BaseException:
        if previous.exists():
            shutil.rmtree(bundle, ignore_errors=True)
            previous.rename(bundle)
        raise
    shutil.rmtree(previous, ignore_errors=True)


def _call(*command: str | Path) -> None:
    if code := subprocess.run(command, check=False).returncode:
        sys.exit(code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", nargs="*", metavar="ENTRY", help=f"Default: all of {', '.join(RUNS)}.")
    parser.add_argument("--root", type=Path, default=HERE.parent, help="A copy of the starter to write to.")
    arguments = parser.parse_args()
    if unknown := [entry for entry in arguments.entries if entry not in RUNS]:
        parser.error(f"unknown entry {unknown[0]!r}; choose from {', '.join(RUNS)}")
    install()
    for entry in arguments.entries or RUNS:
        remake(entry, arguments.root)


if __name__ == "__main__":
    main()
