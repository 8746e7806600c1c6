"""Find a bug's lines in another version of its code."""

import re
from collections import Counter, defaultdict
from difflib import get_close_matches
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from needleboard.formats.paths import clean_path
from needleboard.formats.truth import Bug, Location

from .case_files import CaseFiles

# The lines on each side by which a place is recognised, and the share of them that must be there.
_MARGIN, _SHARED, _SHARED_WITHOUT_FIX = 8, 0.3, 0.6
# A line this long is recognised without its neighbours, if the file has it only once.
_DISTINCT = 25
# How similar an edited line must be to the original.
_ALIKE = 0.75
# A line that a file has more often, such as `}`, says nothing of the place.
_MOST_REPEATS = 20
# A buggy line counts this many times as much as a neighbour. The best few shifts are then tried.
_BUGGY_WEIGHT, _SHIFTS_TRIED = 4, 3
_LAYOUT = re.compile(rb"[\s\"',;]+|^\xef\xbb\xbf")


class _File(NamedTuple):
    """A file's lines without their layout, by their numbers. Blank ones are left out."""

    lines: dict[int, bytes]
    numbers: dict[bytes, list[int]]


def follow(bug: Bug, source: CaseFiles, target: CaseFiles) -> list[Location]:
    """Where a bug of `source` stands in `target`. Nowhere, if it is fixed there or yet to be written."""
    if mined := bug.mined:
        is_sure = mined.confidence != "low" and mined.introduced_by in source.history
        has_history = len(target.history) > 1
        if mined.fix_commit in target.history:
            return []
        if is_sure and has_history and mined.introduced_by not in target.history:
            return []
    found = []
    for at in bug.locations:
        if source.has(path := clean_path(at.file)):
            places = (_follow(bug, at, source.read(path), there, target) for there in target.places_of(path))
            found += next(filter(None, places), [])
    return found


def on_same_lines(one: Bug, its_code: CaseFiles, other: Bug, other_code: CaseFiles) -> bool:
    """Whether two bugs share a line, each in its own version of the code."""
    return overlap(follow(one, its_code, other_code), other.locations) or overlap(
        follow(other, other_code, its_code), one.locations
    )


def overlap(these: list[Location], those: list[Location]) -> bool:
    return any(
        one.line <= (other.end_line or other.line) and other.line <= (one.end_line or one.line)
        for one, other in product(these, those)
        if one.line and other.line and clean_path(one.file) == clean_path(other.file)
    )


def share_file_name(one: Bug, other: Bug) -> bool:
    """Whether two bugs are in files of one name. If not, they differ, and no code need be read."""
    these, those = ({clean_path(at.file).rpartition("/")[2] for at in bug.locations} for bug in (one, other))
    return not these.isdisjoint(those)


def _follow(bug: Bug, at: Location, content: bytes, path: str, target: CaseFiles) -> list[Location]:
    if content == target.read(path):
        return [Location(file=path, line=at.line, end_line=at.end_line)]
    old, new = _read(content), _read(target.read(path))
    if not at.line or _is_fixed(bug.fix or "", old, new):
        return []
    buggy = [number for number in old.lines if at.line <= number <= (at.end_line or at.line)]
    # Nothing tells whether a bug without a fix has been mended, so its code must be much the same.
    lines = _place(buggy, old, new, exact=not bug.fix) if buggy else []
    if not lines:
        return []
    return [Location(file=path, line=min(lines), end_line=max(lines) if max(lines) > min(lines) else None)]


def _is_fixed(fix: str, old: _File, new: _File) -> bool:
    added = {_LAYOUT.sub(b"", line) for line in re.findall(rb"(?m)^\+(?!\+\+ )(.*)", fix.encode())}
    fresh = added - old.numbers.keys() - {b""}
    return 2 * len(fresh & new.numbers.keys()) > len(fresh)


def _place(buggy: list[int], old: _File, new: _File, *, exact: bool) -> list[int]:
    window = [number for number in range(buggy[0] - _MARGIN, buggy[-1] + _MARGIN + 1) if number in old.lines]
    shifts: Counter[int] = Counter()
    for number in window:
        if len(twins := new.numbers.get(old.lines[number], [])) <= _MOST_REPEATS:
            for twin in twins:
                shifts[twin - number] += (_MOST_REPEATS // len(twins)) * (
                    _BUGGY_WEIGHT if number in buggy else 1
                )
    for shift, _ in shifts.most_common(_SHIFTS_TRIED):
        span = range(window[0] + shift - _MARGIN, window[-1] + shift + _MARGIN + 1)
        near = {new.lines[number] for number in span if number in new.lines}
        lines = []
        for number in buggy:
            text = old.lines[number]
            alike = [text] if text in near else [] if exact else get_close_matches(text, near, 1, _ALIKE)
            twins = [twin for text in alike for twin in new.numbers[text] if twin in span]
            lines += sorted(twins, key=lambda twin: abs(twin - number - shift))[:1]
        shared = sum(old.lines[number] in near for number in window) / len(window)
        if exact and len(lines) == len(buggy) and shared >= _SHARED_WITHOUT_FIX:
            return lines
        texts = (old.lines[number] for number in buggy)
        is_distinct = any(len(text) >= _DISTINCT and len(new.numbers.get(text, ())) == 1 for text in texts)
        if not exact and 2 * len(lines) >= len(buggy) and (shared >= _SHARED or is_distinct):
            return lines
    return []


@lru_cache(maxsize=512)
def _read(content: bytes) -> _File:
    stripped = enumerate((_LAYOUT.sub(b"", line) for line in content.split(b"\n")), 1)
    lines = {number: line for number, line in stripped if line}
    numbers = defaultdict(list)
    for number, line in lines.items():
        numbers[line].append(number)
    return _File(lines, dict(numbers))
