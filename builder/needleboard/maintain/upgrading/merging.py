"""Merge two sets of edits to one text. Unlike in git, edits to neighbouring lines do not conflict."""

from difflib import SequenceMatcher
from typing import NamedTuple


class _Edit(NamedTuple):
    """Replaces the old lines from `start` up to `end`. An insertion has both the same."""

    start: int
    end: int
    lines: list[str]


def merged(old: str, own: str, new: str) -> tuple[str, bool]:
    """`new`, with the edits that made `own` from `old`, and whether all fit. In a conflict `new` wins."""
    lines = old.splitlines()
    theirs = _edits(lines, new)
    mine = [edit for edit in _edits(lines, own) if edit not in theirs]
    fitting = [
        one for one in mine if not any(one.start < other.end and other.start < one.end for other in theirs)
    ]
    # From the end, so that no edit shifts the lines of the next.
    for start, end, replacement in sorted(fitting + theirs, key=lambda edit: edit[:2], reverse=True):
        lines[start:end] = replacement
    return "".join(f"{line}\n" for line in lines), fitting == mine


def nearest(own: str, versions: list[str]) -> str:
    """The version that a text was most likely edited from."""
    return max(versions, key=lambda version: _matcher(version.splitlines(), own).ratio())


def edited_lines(old: str, own: str) -> list[str]:
    """The removed lines after `-`, and the added ones after `+`."""
    lines = old.splitlines()
    return [
        f"{sign} {line}"
        for edit in _edits(lines, own)
        for sign, changed in (("-", lines[edit.start : edit.end]), ("+", edit.lines))
        for line in changed
    ]


def _edits(old: list[str], text: str) -> list[_Edit]:
    lines = text.splitlines()
    return [
        _Edit(start, end, lines[first:last])
        for kind, start, end, first, last in _matcher(old, text).get_opcodes()
        if kind != "equal"
    ]


def _matcher(old: list[str], text: str) -> SequenceMatcher[str]:
    """Spaces at the end of a line are no edit."""
    before, after = ([line.rstrip() for line in lines] for lines in (old, text.splitlines()))
    return SequenceMatcher(None, before, after, autojunk=False)
