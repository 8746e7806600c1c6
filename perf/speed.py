"""Time whole commands beside their peers, in one run. Prints the tables of docs/performance.md."""

import argparse
import compileall
import shutil
import subprocess
import tempfile
from pathlib import Path

import serving
from timing import BIN, HERE, NEEDLEBOARD, PYTHON, Suite, Timing, clear, header, row, run_once, timed


def faster(title: str, ours: Timing, beside: str, theirs: Timing) -> None:
    row(title, ours, f"{beside}: {theirs}", f"{theirs.seconds / ours.seconds:.1f}x faster")


def slower(title: str, ours: Timing, beside: str, theirs: Timing) -> None:
    row(title, ours, f"{beside}: {theirs}", f"{ours.seconds / theirs.seconds:.2g}x the time")


def peers(suite: Suite) -> None:
    for shape, given in (("plain", "tables"), ("rich", "pages")):
        root, folder = suite.benchmark(shape=shape), suite.scratch / given
        ours, size = suite.build(root)
        subprocess.run([PYTHON, HERE / "peers.py", given, root, folder], check=True)
        for peer in ("mkdocs", "zensical"):
            clear(folder / "site", folder / ".cache")
            theirs = run_once((BIN / peer, "build"), folder)
            faster(f"`build`, {shape} ({size:.0f} MB of site)", ours, peer, theirs)


def held(suite: Suite) -> None:
    for title, shape in (("every shortlisted pair", "settled"), ("every pair", "every-pair")):
        (ours, _), (on_open, _) = (
            suite.build(suite.benchmark(shape=shape, held=share)) for share in (0.5, 0.0)
        )
        slower(f"`build`, half held, {title} judged", ours, "all open", on_open)


def scale(suite: Suite) -> None:
    base, _ = suite.build(suite.benchmark())
    for title, sizes in (("10,000 cases", (10_000, 30)), ("300 entries", (1000, 300))):
        ours, size = suite.build(suite.benchmark(*sizes), 1)
        slower(f"`build`, {title} ({size:.0f} MB of site)", ours, "rich", base)


def review(suite: Suite) -> None:
    # In a process of its own: the peak memory of this one would count as that of every later command.
    subprocess.run([PYTHON, HERE / "reviewing.py", f"--seed={suite.seed}"], check=True)


def validate(suite: Suite) -> None:
    root = suite.benchmark(1000, 1, 100)
    ours = timed(NEEDLEBOARD, "validate", "made-up-000", cwd=root, runs=5)
    files = HERE.parent / "schema/v1/result.schema.json", root / "submissions/made-up-000/results.jsonl"
    theirs = timed(PYTHON, HERE / "peers.py", "jsonschema", *files)
    faster("`validate`, 100,000 findings", ours, "jsonschema", theirs)
    ours = timed(NEEDLEBOARD, "validate", "made-up-000", cwd=suite.benchmark(100, 5), runs=15)
    theirs = timed(PYTHON, "-c", "from pydantic import BaseModel; import yaml", runs=15)
    slower("`validate`, 100 cases", ours, "importing pydantic and yaml", theirs)


def rescore(suite: Suite) -> None:
    root = suite.copy(suite.benchmark())
    run_once((NEEDLEBOARD, "rescore", "--accept", "First release"), root)
    truth = next(path for path in sorted(root.glob("benchmark/truth/*")) if "line" in path.read_text())
    truth.write_text(truth.read_text().replace("  - file: src/", "  - file: lib/", 1))
    build, _ = suite.build(suite.benchmark())
    faster("`rescore`, one correction", timed(NEEDLEBOARD, "rescore", cwd=root), "`build`", build)


def check_pr(suite: Suite) -> None:
    root, entry = suite.copy(suite.benchmark()), "submissions/made-up-029"
    commit = ("-c", "user.name=Ada", "-c", "user.email=ada@example.org", "commit", "--message")
    for command in (
        ("init", "--initial-branch", "main"),
        ("add", ".", f":!{entry}"),
        (*commit, "Start the benchmark"),
        ("switch", "--create", "entry"),
        ("add", entry),
        (*commit, "Enter a tool"),
    ):
        run_once(("git", *command), root)
    score = timed(NEEDLEBOARD, "score", cwd=root)
    slower("`check-pr`, on the vendor's branch", timed(NEEDLEBOARD, "check-pr", cwd=root), "`score`", score)
    run_once(("git", "switch", "main"), root)
    slower(
        "`check-pr`, as the workflow runs it",
        timed(NEEDLEBOARD, "check-pr", "entry", cwd=root),
        "`score`",
        score,
    )


def commands(suite: Suite) -> None:
    header("Command", "100 cases, 5 entries", "1,000 cases, 30 entries")
    sizes, out = [(100, 5), (1000, 30)], suite.scratch / "out"
    roots = [suite.benchmark(*size) for size in sizes]
    made = [out, *(root / "submissions/new" for root in roots)]
    reading = "import needleboard; results = needleboard.read('.'); results.scores"
    output = "submissions/made-up-000/results.jsonl"
    for title, *command in (
        ("`validate`, everything", NEEDLEBOARD, "validate"),
        ("`score`", NEEDLEBOARD, "score"),
        ("`build --check-links`", NEEDLEBOARD, "build", "--check-links", "--out", out),
        ("`bundle`, one entry's output", NEEDLEBOARD, "bundle", output, "--id=new", "--tool=new"),
        ("`review --export`", NEEDLEBOARD, "review", "--export", out / "questions.csv"),
        ("`judge --dry-run`", NEEDLEBOARD, "judge", "--dry-run", "--model", "none"),
        ("`read().scores`", PYTHON, "-c", reading),
        (
            "`read()`, every table",
            PYTHON,
            "-c",
            f"{reading}, results.runs, results.findings, results.outcomes",
        ),
    ):
        row(title, *(timed(*command, cwd=root, before=lambda: clear(*made)) for root in roots))
    clear(*made)
    for title, command in (
        ("`encrypt --new-key`, half held", lambda _: ("encrypt", "--new-key")),
        ("`retire`, that half", lambda root: ("retire", *(path.stem for path in root.glob("held/truth/*")))),
    ):
        copies = (suite.copy(suite.benchmark(*size, shape="settled", held=0.5)) for size in sizes)
        row(title, *(run_once((NEEDLEBOARD, *command(root)), root) for root in copies))


def starter(suite: Suite) -> None:
    header("On the starter", "Time")
    root = suite.scratch / "starter"

    def copy() -> None:
        clear(root)
        for name in ("benchmark", "example-held", "submissions"):
            shutil.copytree(HERE.parent / name, root / name)

    for title, *command in (
        ("`init`", "init", "new"),
        ("`build`", "build"),
        ("`rescore`", "rescore"),
        ("`run`, a tool that does nothing", "run", "--track", "scan", "--tool", "idle", "--", "true"),
        ("`verify`, with nothing new", "verify"),
        ("`verify --again`", "verify", "--again"),
    ):
        row(title, timed(NEEDLEBOARD, *command, cwd=root, before=copy, runs=1))
    clear(*root.glob("*/verdicts"))
    row("`verify`, with no verdict stored", run_once((NEEDLEBOARD, "verify"), root))


def imports(suite: Suite) -> None:
    data = HERE.parents[1] / "shared/data"
    if not data.is_dir():
        return
    header("Public data", "`import`", "`score`", "`build`")
    options = {"martian": ["--judge", "anthropic_claude-opus-4-5-20251101"]}
    for kind in ("martian", "sm100", "bugbench", "swebench"):
        root = suite.scratch / kind
        command = ("import", kind, data / kind, "--into", root, *options.get(kind, ()))
        importing = timed(NEEDLEBOARD, *command, before=lambda root=root: clear(root))
        row(kind, importing, *(timed(NEEDLEBOARD, name, cwd=root) for name in ("score", "build")))


PARTS = {
    "peers": peers,
    "held": held,
    "scale": scale,
    "serve": serving.rows,
    "review": review,
    "validate": validate,
    "rescore": rescore,
    "check-pr": check_pr,
    "commands": commands,
    "starter": starter,
    "imports": imports,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"of {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    # An installed package has its bytecode, whatever this environment says about writing it.
    compileall.compile_dir(HERE.parent / "builder", quiet=1)
    header("Work", "Needleboard", "Beside", "Result")
    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(Path(scratch), arguments.seed)
        for part in arguments.parts:
            PARTS[part](suite)
