"""A stand-in for a tool whose results vary: make one small random edit to the case in the current folder.

It understands nothing of the code. Each trial shuffles the possible edits, and each attempt takes the next.
"""

import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

_EITHER_LANGUAGE = [
    (r" ([<>]) ", r" \1= "),
    (r" ([<>])= ", r" \1 "),
    (r" [+-] 1\b", ""),
    (r"(?<=, \w)(\w+)(?=, \w+\)\))", r"\1 - 1"),
    (r"(range\(.*)\):$", r"\1 + 1):"),
]
EDITS = {
    ".py": [*_EITHER_LANGUAGE, (r"\bpass$", "raise"), (r"except (\w+) or (\w+)", r"except (\1, \2)")],
    ".js": [
        *_EITHER_LANGUAGE,
        (r" ([=!])== ", r" \1= "),
        (r"return (?=\w+\.)", "return await "),
        (r"(?<=;\n)( +)(?=case )", r"\1  break;\n\1"),
    ],
}


def edited_files() -> Iterator[tuple[Path, str]]:
    """Each file with one edit made, for every place at which an edit fits."""
    for path in sorted(path for suffix in EDITS for path in Path().rglob(f"*{suffix}")):
        code = path.read_text("utf-8")
        for pattern, replacement in EDITS[path.suffix]:
            for found in re.finditer(pattern, code, re.M):
                yield path, code[: found.start()] + found.expand(replacement) + code[found.end() :]


def main() -> None:
    case, trial, attempt = (os.environ[f"NEEDLEBOARD_{name}"] for name in ("CASE", "TRIAL", "ATTEMPT"))
    # A later attempt starts on the edit that failed.
    subprocess.run(["git", "restore", "."], check=True)
    choices = list(edited_files())
    random.Random(f"{case} {trial}").shuffle(choices)
    if int(attempt) <= len(choices):
        path, code = choices[int(attempt) - 1]
        path.write_text(code, "utf-8")


if __name__ == "__main__":
    main()
