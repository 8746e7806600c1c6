"""Apply a unified diff, as tools and editors really write them."""

import codecs
from collections.abc import Callable, Iterator
from pathlib import Path

from needleboard.runners.process import Finished

# `git apply` changes nothing unless all of a patch applies, so each reading can be tried in turn.
_READINGS = ((), ("-p0",), ("--recount", "--ignore-whitespace"), ("--unidiff-zero",))


def apply_patch(patch: bytes, file: Path, run: Callable[[list[str]], Finished]) -> bool:
    """Whether the patch applied. It is written to `file`, whose path `run` adds to the command it runs."""
    for text in dict.fromkeys(_spellings(patch)):
        file.write_bytes(text)
        for options in _READINGS:
            done = run(["git", "apply", "--whitespace=nowarn", *options])
            if done.exceeded or done.code == 0:
                return not done.exceeded
    return False


def _spellings(patch: bytes) -> Iterator[bytes]:
    patch = patch.removeprefix(codecs.BOM_UTF8)
    patch += b"" if patch.endswith(b"\n") else b"\n"
    # Git ends its own header lines with LF alone, so CRLF on every line is an editor's doing.
    if patch.count(b"\r\n") >= patch.count(b"\n") - 1:
        yield patch.replace(b"\r\n", b"\n")
    yield patch
