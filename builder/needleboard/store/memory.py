"""What a running `serve` has made of each file, so that it reads again only what has changed."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR
from typing import Any, TypeVar

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

# A file's path, time, size and inode.
Stamp = tuple[str, int, int, int]


class Memory:
    """What every command but `serve` uses. It keeps nothing, so all that is asked for is made."""

    def recall(
        self,
        kind: str,
        keys: Sequence[K],
        inputs: Callable[[K], object],
        make: Callable[[Sequence[K]], Iterable[T]],
    ) -> dict[K, T]:
        """A result for each key. `inputs` gives all that one depends on, and `make` makes several."""
        return dict(zip(keys, make(keys), strict=True))


class LastResults(Memory):
    """Keeps the latest results of each kind, for as long as their inputs are equal."""

    def __init__(self) -> None:
        self._kept: dict[str, Mapping[Any, tuple[object, Any]]] = {}

    def recall(
        self,
        kind: str,
        keys: Sequence[K],
        inputs: Callable[[K], object],
        make: Callable[[Sequence[K]], Iterable[T]],
    ) -> dict[K, T]:
        # The inputs are taken first, so that a file that changes meanwhile is read again next time.
        kept, now = self._kept.get(kind, {}), {key: inputs(key) for key in keys}
        stale = [key for key in keys if key not in kept or kept[key][0] != now[key]]
        made = dict(zip(stale, make(stale), strict=True))
        results = {key: made[key] if key in made else kept[key][1] for key in keys}
        self._kept[kind] = {key: (now[key], results[key]) for key in keys}
        return results


def stamps(*paths: Path | str | None) -> frozenset[Stamp]:
    """Of these files, and of all that are in these folders. It changes when any of them does."""
    return frozenset(stamp for path in paths if path for stamp in _stamps(os.fspath(path)))


def _stamps(top: str) -> Iterator[Stamp]:
    paths = [top]
    while paths:
        with suppress(OSError):
            status = os.stat(path := paths.pop())  # noqa: PTH116
            if not S_ISDIR(status.st_mode):
                yield path, status.st_mtime_ns, status.st_size, status.st_ino
            # A named folder may be a link, but the links in it are not followed.
            elif path == top or not os.path.islink(path):  # noqa: PTH114
                paths += [f"{path}/{name}" for name in os.listdir(path)]  # noqa: PTH208
