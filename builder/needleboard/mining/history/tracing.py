"""Follow the words that a fix corrects back to the commit that wrote them.

Blame sees through moves, but it stops at a commit that only reformatted a line or edited another part of it.
"""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache
from itertools import islice
from typing import NamedTuple

from .changes import FileChange, changes_of
from .code import Code
from .fixes import Spot
from .repository import Commit, Repository

# Within a record, only the line of code starts with a tab.
_RECORD = re.compile(rb"(?m)^([0-9a-f]{40,64}) (\d+) (\d+).*\n(?:[^\t].*\n)*?filename (.*)\n\t")
_MOST_STEPS = 12
# A line is looked for together with this many on each side.
_MARGIN = 3
# The share of a line's characters that an earlier version of it has.
_ALIKE = 0.45
_COMPARED_WORDS = 5_000


class Word(NamedTuple):
    line: int
    # Its place among the words of that line.
    number: int
    text: str


@dataclass(frozen=True, slots=True)
class Blamed:
    """A line, as it stood in the commit that wrote it."""

    sha: str
    path: str
    line: int


@dataclass(frozen=True, slots=True)
class Traced:
    """Where a buggy line's faulty words were written."""

    at: Blamed
    # Whether the fix puts back words that this commit took out of the line.
    is_undone: bool = False
    # Whether this commit took out code where it put the line in.
    replaces_code: bool = False
    # Whether some of the faulty words are older still.
    is_partly_older: bool = False
    # The later commits that changed other words of the line, and so may have made it wrong.
    edited_by: tuple[str, ...] = ()


class _Lead(NamedTuple):
    """A line of some commit, to be blamed next."""

    commit: str
    path: str
    line: int
    # The places of its faulty words.
    faulty: set[int]
    new_in_fix: set[str]
    edited_by: tuple[str, ...] = ()


class _Earlier(NamedTuple):
    """What a commit took out where it put a line in."""

    code: Code
    removed: list[Word]
    # By the place of each word of the line that was there before.
    kept: dict[int, Word]


class Tracer:
    """Sees through renames, white space, new line breaks, moved code and edits beside the fault."""

    def __init__(self, repository: Repository, commits: Mapping[str, Commit], tip: str) -> None:
        self._repository = repository
        self._commits = commits
        self._ignored = repository.ignored_by_blame(tip)
        self.changes = cache(lambda sha: changes_of(repository, commits[sha]))
        # Looking for moves through a whole history is slow, so it is done in one commit at a time.
        self._moves = cache(lambda sha, path: self.blame(f"{sha}^!", path, "-M", "-C"))

    def blame(self, commits: str, path: str, *options: str) -> dict[int, Blamed]:
        usual = ("--line-porcelain", "-w", "--ignore-revs-file", self._ignored)
        records = _RECORD.findall(self._repository.git("blame", *usual, *options, commits, "--", path))
        return {
            int(now): Blamed(sha.decode(), _unquoted(name), int(then)) for sha, then, now, name in records
        }

    def trace(self, parent: str, spots: list[Spot]) -> list[tuple[Spot, Traced]]:
        """The origin of each line that has a faulty word. The lines go back in step, to share git's work."""
        starts = [(spot, lead) for spot in spots for lead in _leads(parent, spot)]
        leads = {number: lead for number, (_, lead) in enumerate(starts)}
        traced: dict[int, Traced] = {}
        for steps_left in range(_MOST_STEPS, -1, -1):
            blamed = self._blame_all(leads.values())
            for number, lead in list(leads.items()):
                at = blamed[lead.commit, lead.path][lead.line]
                too_old = Traced(at, is_partly_older=True, edited_by=lead.edited_by)
                found = self._step_back(lead, at) if steps_left else too_old
                if isinstance(found, Traced):
                    traced[number] = found
                    del leads[number]
                else:
                    leads[number] = found
        return [(spot, traced[number]) for number, (spot, _) in enumerate(starts)]

    def _blame_all(self, leads: Iterable[_Lead]) -> dict[tuple[str, str], dict[int, Blamed]]:
        lines = defaultdict(list)
        for lead in leads:
            lines[lead.commit, lead.path].append(f"-L{lead.line},{lead.line}")
        return {file: self.blame(*file, *ranges) for file, ranges in lines.items()}

    def _step_back(self, lead: _Lead, at: Blamed) -> Traced | _Lead:
        """The line's earlier form, unless the commit that blame names wrote the fault."""
        traced, commit = Traced(at, edited_by=lead.edited_by), self._commits[at.sha]
        change = self._change_at(at) if commit.parents else None
        if change and (source := self._moves(at.sha, at.path)[at.line]).sha != at.sha:
            return lead._replace(commit=source.sha, path=source.path, line=source.line)
        if not change or not (earlier := _earlier(change, at.line)):
            return traced
        older = [earlier.kept[place] for place in sorted(lead.faulty) if place in earlier.kept]
        words = words_of(change.after, [at.line])
        is_alike = _size(earlier.kept.values()) > _ALIKE * _size(words)
        if lead.new_in_fix and lead.new_in_fix <= {word.text for word in earlier.removed} and is_alike:
            return replace(traced, is_undone=True)
        if not is_alike or not lead.faulty or lead.faulty - earlier.kept.keys():
            return replace(traced, is_partly_older=bool(older), replaces_code=True)
        older = older or list(earlier.kept.values())
        line = older[0].line
        faulty = {word.number for word in older if word.line == line}
        edited = len(earlier.kept) < len(words) or _lost_words(earlier)
        edited_by = (*lead.edited_by, commit.sha) if edited else lead.edited_by
        return _Lead(commit.parents[0], earlier.code.path, line, faulty, lead.new_in_fix, edited_by)

    def _change_at(self, at: Blamed) -> FileChange | None:
        return next((one for one in self.changes(at.sha) if one.path == at.path and one.size), None)


def _earlier(change: FileChange, line: int) -> _Earlier | None:
    """None if the change took nothing out where it put the line in."""
    block = next((block for block in change.blocks if line in block.added), None)
    if not block or not (removed := words_of(change.before, block.removed)):
        return None
    window = words_of(change.after, [near for near in block.added if abs(near - line) <= _MARGIN])
    runs = _matcher(removed, window).get_matching_blocks()
    pairs = [(removed[old + n], window[new + n]) for old, new, size in runs for n in range(size)]
    kept = {new.number: old for old, new in pairs if new.line == line}
    lines = {word.line for word in kept.values()}
    return _Earlier(change.before, [word for word in removed if word.line in lines] or removed, kept)


def words_of(code: Code, lines: list[int]) -> list[Word]:
    words = (Word(line, number, text) for line in lines for number, text in enumerate(code.words(line)))
    return list(islice(words, _COMPARED_WORDS))


def _size(words: Iterable[Word]) -> int:
    return sum(len(word.text) for word in words)


def _matcher(old: list[Word], new: list[Word]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, [word.text for word in old], [word.text for word in new], autojunk=False)


def _leads(parent: str, spot: Spot) -> list[_Lead]:
    buggy = {word.text for word in words_of(spot.change.before, spot.block.removed)}
    new = {word.text for word in words_of(spot.change.after, spot.added)} - buggy
    new = new if any(map(str.isalnum, new)) and not spot.gap else set()
    path = spot.change.old_path
    return [_Lead(parent, path, line, places, new) for line, places in _faulty_words(spot).items()]


def _faulty_words(spot: Spot) -> dict[int, set[int]]:
    """By line, the places of the words that the fix replaces, or beside which it inserts."""
    before = words_of(spot.change.before, spot.lines if spot.gap else spot.block.removed)
    after = [] if spot.gap else words_of(spot.change.after, spot.added)
    faulty: dict[int, set[int]] = defaultdict(set)
    for tag, start, end, _, _ in _matcher(before, after).get_opcodes():
        if tag != "equal":
            for word in before[start:end] or before[max(start - 1, 0) : start + 1]:
                faulty[word.line].add(word.number)
    # A line can be wrong as a whole, by its place or its indentation.
    whole = {line: set(range(len(spot.change.before.words(line)))) for line in spot.lines}
    return {line: faulty[line] for line in spot.lines if line in faulty} or whole


def _lost_words(earlier: _Earlier) -> bool:
    """Whether words were dropped from between those that were kept."""
    places = [earlier.removed.index(word) for word in earlier.kept.values()]
    return bool(places) and max(places) - min(places) >= len(places)


def _unquoted(name: bytes) -> str:
    """Git quotes an odd path as C would, which is also how Python reads bytes."""
    return os.fsdecode(ast.literal_eval(f"b{name.decode()}") if name.startswith(b'"') else name)
