"""The size and reach of a patch."""

from functools import lru_cache
from typing import NamedTuple


class PatchShape(NamedTuple):
    """Lines added plus lines removed, and the files touched."""

    lines: int
    files: frozenset[str]


@lru_cache(maxsize=256)
def patch_shape(diff: str) -> PatchShape | None:
    """None if the text is not a unified diff."""
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        files = PatchSet(diff.replace("\r\n", "\n"))
        return (
            PatchShape(files.added + files.removed, frozenset(file.path for file in files)) if files else None
        )
    except UnidiffParseError:
        return None
