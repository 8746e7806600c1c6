"""Scopes that cannot point at a bug, because they are drawn without knowing where it is."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from needleboard.formats.truth import Location

from .history.code import Code
from .history.kinds import can_be_named, kind_of, language_of
from .history.repository import Repository

SCOPE_FILES = 15
# The lines in a part of a snapshot. A small repository has smaller parts, so that it has about _PARTS.
PART_LINES, _FEWEST_LINES, _PARTS = 200, 10, 60


@dataclass(frozen=True, slots=True)
class Scope:
    """Some whole files, or a stretch of one large file."""

    files: tuple[str, ...]
    # How many lines it has, tests aside.
    size: int
    # The first and the last line of the stretch.
    lines: tuple[int, int] | None = None

    @property
    def language(self) -> str:
        languages = Counter(map(language_of, self.files))
        return min(languages, key=lambda language: (-languages[language], language))

    @property
    def locations(self) -> list[Location]:
        return (
            [Location(file=self.files[0], line=self.lines[0], end_line=self.lines[1])] if self.lines else []
        )

    def share_of(self, lines: Mapping[str, list[int]]) -> int:
        """How many of these lines, which are given by path, lie in it."""
        numbers = [number for path in self.files for number in lines.get(path, ())]
        return sum(not self.lines or self.lines[0] <= number <= self.lines[1] for number in numbers)


def source_code(repository: Repository, commit: str) -> dict[str, Code]:
    """A commit's source files, in the order of their paths."""
    blobs = {path: blob for path, mode, blob in repository.entries(commit) if _is_source(path, mode)}
    return {path: Code(path, repository.blob(blobs[path])) for path in sorted(blobs)}


def part_size(files: Mapping[str, Code]) -> int:
    return max(_FEWEST_LINES, min(PART_LINES, sum(map(_length, files.values())) // _PARTS))


def parts(files: Mapping[str, Code]) -> list[Scope]:
    """Scopes of about one size. A large file is split, and the small files of a folder are joined."""
    size = part_size(files)
    scopes: list[Scope] = []
    small: dict[str, list[Code]] = {}
    for path, code in files.items():
        if 2 * _length(code) >= size:
            scopes += stretches(code, size)
            continue
        group = small.setdefault(folder := path.rpartition("/")[0], [])
        group.append(code)
        if sum(map(_length, group)) >= size:
            scopes.append(_whole(small.pop(folder)))
    return scopes + [_whole(group) for group in small.values()]


def groups_of_files(files: Mapping[str, Code], size: int) -> list[Scope]:
    """Scopes of at least `size` whole files."""
    return [_whole([files[path] for path in group]) for group in _split(list(files), size, 0) if group]


def stretches(code: Code, size: int) -> Iterator[Scope]:
    """A file in stretches of about `size` lines, which start at definitions where they can."""
    length = _length(code)
    if (number := round(length / size)) < 2:
        yield _whole([code])
        return
    reach = length // number // 3
    starts = [1, *(_cut_near(code, length * index // number + 1, reach) for index in range(1, number))]
    for first, following in zip(starts, [*starts[1:], length + 1], strict=True):
        yield Scope((code.path,), following - first, (first, following - 1))


def _cut_near(code: Code, wanted: int, reach: int) -> int:
    """The least indented line nearby that follows a blank one, and preferably a more indented one."""

    def rank(line: int) -> tuple[int, bool, int]:
        above = next((number for number in range(line - 1, 0, -1) if code.lines[number - 1].strip()), line)
        return code.indent(line), code.indent(above) <= code.indent(line), abs(line - wanted)

    nearby = range(wanted - reach, wanted + reach + 1)
    after_blank = (
        line for line in nearby if code.lines[line - 1].strip() and not code.lines[line - 2].strip()
    )
    return min(after_blank, key=rank, default=wanted)


def _whole(files: list[Code]) -> Scope:
    return Scope(tuple(code.path for code in files), sum(map(_length, files)))


def _length(code: Code) -> int:
    """A file's lines, without the test modules that end it."""
    last = len(code.lines)
    while last in code.test_lines or (last and not code.lines[last - 1].strip()):
        last -= 1
    return last


def _is_source(path: str, mode: str) -> bool:
    return kind_of(path, mode) == "source" and can_be_named(path)


def neighbourhoods(repository: Repository, commit: str, size: int) -> list[list[str]]:
    """A commit's source files, cut along its folders into groups of at least `size`."""
    paths = [path for path, mode in repository.modes(commit).items() if _is_source(path, mode)]
    return _split(sorted(paths), size, 0)


def scope_of(groups: list[list[str]], buggy: set[str]) -> list[str]:
    """The groups that hold the buggy files. Empty, for the whole repository, if one is in none."""
    scope = {path for group in groups if not buggy.isdisjoint(group) for path in group}
    return sorted(scope) if buggy <= scope else []


def _split(paths: list[str], size: int, depth: int) -> list[list[str]]:
    if len(paths) < 2 * size:
        return [paths]
    groups, loose = [], []
    for folder, members in groupby(paths, lambda path: path.split("/")[:-1][depth : depth + 1]):
        inside = list(members)
        if folder and len(inside) >= size:
            groups += _split(inside, size, depth + 1)
        else:
            loose += inside
    if parts := len(loose) // size:
        return groups + [loose[len(loose) * n // parts : len(loose) * (n + 1) // parts] for n in range(parts)]
    groups[0] += loose
    return groups
