"""Run an analyser on the case in the current folder: `python analysers.py NAME`.

`needleboard run` reads most analysers' output as it is. This hands each one the files of its language, and
tells its "found something" exit code from a crash. In a review, it keeps the findings on the lines that the
change adds.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

TOOLS = Path(__file__).resolve().parent / ".tools"
PYTHON_BIN = TOOLS / "python" / "bin"
NODE_BIN = TOOLS / "node_modules" / ".bin"
RUFF_RULES = "E9,F,B,S,ASYNC,BLE,PLE,PLW,RUF"
_TSC_ERROR = re.compile(r"^(?P<file>.+?)\((?P<line>\d+),\d+\): error (?P<rule>TS\d+): (?P<message>.*)", re.M)


def _from_tsc(output: str) -> str:
    errors = [found.groupdict() for found in _TSC_ERROR.finditer(output)]
    if output and not errors:
        sys.exit(output)
    return json.dumps(errors)


def _no_findings(_output: str) -> str:
    return ""


@dataclass(frozen=True)
class Analyser:
    """A command that takes the files with one suffix."""

    suffix: str
    program: Path
    options: str
    # Pylint sets one bit for each kind of message; its lowest means a crash.
    finished: tuple[int, ...] = (0, 1)
    convert: Callable[[str], str] = str


def _ruff(options: str, convert: Callable[[str], str] = str) -> Analyser:
    return Analyser(".py", PYTHON_BIN / "ruff", f"check --isolated --no-cache {options}", convert=convert)


def _eslint(config: str, options: str, convert: Callable[[str], str] = str) -> Analyser:
    options = f"--config {{tools}}/config/eslint-{config}.js {options}"
    return Analyser(".js", NODE_BIN / "eslint", options, convert=convert)


ANALYSERS = {
    "ruff-defaults": _ruff("--output-format json"),
    "ruff": _ruff(f"--select {RUFF_RULES} --output-format json"),
    "pylint": Analyser(
        ".py",
        PYTHON_BIN / "pylint",
        "--rcfile /dev/null --persistent n --source-roots . --disable C,R,I --output-format json",
        finished=(0, 2, 4, 6),
    ),
    "bandit": Analyser(".py", PYTHON_BIN / "bandit", "--quiet --format json"),
    "mypy": Analyser(
        ".py",
        PYTHON_BIN / "mypy",
        "--config-file= --cache-dir /dev/null --explicit-package-bases --check-untyped-defs --output json",
    ),
    "eslint-recommended": _eslint("recommended", "--format json"),
    "eslint-extended": _eslint("extended", "--format json"),
    "tsc": Analyser(
        ".js",
        NODE_BIN / "tsc",
        "--allowJs --checkJs --noEmit --strict --noImplicitAny false --useUnknownInCatchVariables false "
        "--target es2023 --lib es2023 --module node16 --skipLibCheck --pretty false "
        "--typeRoots {tools}/node_modules/@types --types node",
        finished=(0, 1, 2),
        convert=_from_tsc,
    ),
    "ruff-fix": _ruff(f"--select {RUFF_RULES} --fix --unsafe-fixes", _no_findings),
    "eslint-fix": _eslint("extended", "--fix", _no_findings),
}


def analyse(analyser: Analyser) -> str:
    """What the analyser says of the files in its language, which may be none."""
    files = sorted(path.as_posix() for path in Path().rglob(f"*{analyser.suffix}"))
    if not files:
        return "[]"
    options = [word.format(tools=TOOLS) for word in analyser.options.split()]
    done = subprocess.run(
        [analyser.program, *options, *files], stdout=subprocess.PIPE, text=True, check=False
    )
    # An uncaught exception exits with 1 too, but prints no report.
    if done.returncode not in analyser.finished or (done.returncode and not done.stdout):
        sys.exit(f"{analyser.program.name} exited with {done.returncode}\n{done.stdout}")
    return analyser.convert(done.stdout).strip() or "[]"


def on_added_lines(output: str, diff: str) -> str:
    """The findings in an analyser's output that touch a line that the diff adds."""
    # Imported here, so that the time of a run without a diff is the analyser's own.
    from unidiff import PatchSet

    from needleboard.submit.readers.reading import read_output

    read = read_output(output, Path("output"), checkout=Path.cwd())
    if read.unread or read.status != "ok":
        sys.exit(output)
    added = {
        (file.path, line.target_line_no)
        for file in PatchSet(diff)
        for hunk in file
        for line in hunk
        if line.is_added
    }
    findings = [
        finding
        for finding in read.findings
        if finding.line
        and any(
            (finding.file, line) in added
            for line in range(finding.line, (finding.end_line or finding.line) + 1)
        )
    ]
    return json.dumps([asdict(finding) for finding in findings])


def main() -> None:
    output = analyse(ANALYSERS[sys.argv[1]])
    diff_file = os.environ.get("NEEDLEBOARD_DIFF")
    diff = Path(diff_file).read_text("utf-8") if diff_file else ""
    print(on_added_lines(output, diff) if diff else output)


if __name__ == "__main__":
    main()
