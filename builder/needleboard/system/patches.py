"""Read and apply unified diffs, as tools and editors really write them."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from .process import Finished

if TYPE_CHECKING:
    from unidiff.patch import PatchedFile

# `git apply` changes nothing unless all of a patch applies, so these can be tried in turn.
_APPLY_OPTIONS = ((), ("--ignore-whitespace",), ("--unidiff-zero",))
_PREFIXED = re.compile(rb'^(?:diff --git|---|\+\+\+) "?[ab]/', re.MULTILINE)
# A hunk's lines run up to the next file's header, or to text that is no part of a diff.
_HUNK = re.compile(
    rb"^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@.*\n((?:(?!--- .*\n\+\+\+ .*\n@@ )(?:[ +\\-].*|\r?)\n)*+)",
    re.MULTILINE,
)
# Without `--binary`, git names a binary file and leaves its content out, and then refuses the whole patch.
_BINARY_STUB = re.compile(
    rb"^diff --git .*\n(?:(?:index|old|new|deleted|rename|copy|(?:dis)?similarity) .*\n)*+"
    rb"Binary files .* differ\r?\n",
    re.MULTILINE,
)
_CHANGE = re.compile(rb"\n(?:@@ -\d|index |similarity index |old mode )")
NOT_A_DIFF = ("it is not a diff that git can read", "save the output of `git diff --no-color` as UTF-8")


def is_diff(content: bytes) -> bool:
    """Whether there is a hunk, or git's header for a change that has none."""
    return _CHANGE.search(content) is not None


def parse_diff(text: str) -> list["PatchedFile"]:
    """The files of a unified diff, or an empty list if the text is not one."""
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        return list(PatchSet(text.replace("\r\n", "\n")))
    except (UnidiffParseError, ValueError):
        return []


def apply_patch(patch: bytes, file: Path, run: Callable[[list[str]], Finished]) -> bool:
    """Apply a patch, and return whether it applied.

    It is written to `file`, and `run` must add that path to the command that it is given.
    """
    # Without `a/` and `b/`, git would drop a real folder from each path and could patch a namesake.
    depths = ("-p1", "-p0") if _PREFIXED.search(patch) else ("-p0", "-p1")
    for text in dict.fromkeys(_spellings(patch)):
        file.write_bytes(text)
        for depth, options in product(depths, _APPLY_OPTIONS):
            done = run(["git", "apply", "--whitespace=nowarn", depth, *options])
            if done.exceeded or done.code == 0:
                return not done.exceeded
    return False


def _spellings(patch: bytes) -> Iterator[bytes]:
    patch = patch.removeprefix(codecs.BOM_UTF8)
    patch += b"" if patch.endswith(b"\n") else b"\n"
    patch = _BINARY_STUB.sub(b"", patch)
    # Git ends its own header lines with LF alone, so CRLF on every line is an editor's doing.
    resaved = patch.count(b"\r\n") >= patch.count(b"\n") - 1
    for text in (patch.replace(b"\r\n", b"\n"), patch) if resaved else (patch,):
        # Recounted first: where a count is too low, git applies that many lines and ignores the rest.
        yield _HUNK.sub(_recounted, text)
        yield text


def _recounted(hunk: re.Match[bytes]) -> bytes:
    """A hunk with the line counts in its header corrected.

    Git's own `--recount` gives up at text after the diff, and at a second file with no `diff` line.
    """
    lines = hunk[3].split(b"\n")
    while lines and lines[-1] in (b"", b"\r"):
        lines.pop()
    old, new = (sum(line[:1] not in (other, b"\\") for line in lines) for other in (b"+", b"-"))
    return b"\n".join([b"@@ -%b,%d +%b,%d @@" % (hunk[1], old, hunk[2], new), *lines, b""])
