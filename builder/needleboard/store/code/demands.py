"""Find what a case's tests expect that a tool could only guess: the human fix's new wording and names."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.case import Case
from needleboard.formats.prompts import BUGS, added_prompts
from needleboard.formats.tasks import FIX
from needleboard.formats.truth import Checks, Truth
from needleboard.system.patches import parse_diff

from .sources import read_sources

_STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\])*+)\1""")
_COMMENT = re.compile(r"""^\s*(?:#|//|/?\*|\"\"\"|''').*|\s(?:#|//) [^"'`]*$""")
# Where a message has a value put in, or a pattern has syntax.
_GAP = re.compile(r"\$?\{[^{}]*\}|%(?:\(\w+\))?[-+#\d.]*[a-zA-Z]|\\.")
_WORD = re.compile(r"[^\W\d]\w*")
# A function, class, constant, method, property or parameter with a default.
_DEFINED = re.compile(
    r"\b(?:def|class|function|fn|func(?: \([^)]*\))?|type|struct|enum|trait|interface) +(\w+)"
    r"|^(?:export |pub )?(?:(?:const|static|var|let) )?(\w+)(?:: [^=]+)? +=|\.(\w+) += "
    r"|^\s+(\w+): [^=]+ = .*,$"
)
_SHORTEST_PHRASE, _SHORTEST_NAME, _LONGEST_LINE, _MOST = 2, 4, 2000, 10


def find_demands(code: Path, fixes: Iterable[str], checks: Checks) -> list[str]:
    """The names and phrases that both the fix and the hidden tests have, and the case's code lacks."""
    added = [line for fix in fixes for line in _added_lines(fix, checks)]
    tests = [line for text in (*checks.files.values(), *checks.inline.values()) for line in _code_lines(text)]
    expected = _spaced(" | ".join(found[2] for line in tests for found in _STRING.finditer(line)))
    used = {word for line in tests for word in _WORD.findall(_STRING.sub("", line))}
    used -= {name for line in tests for name in _defined(line) if f".{name}" not in line}
    phrases = {phrase for line in added for phrase in _shared_phrases(line, expected)}
    names = {name for line in added for name in _defined(line) if len(name) >= _SHORTEST_NAME} & used
    for _, content in read_sources(code) if phrases or names else ():
        text = content.decode(errors="replace")
        names -= {name for name in names if name in text and re.search(rf"\b{name}\b", text)}
        if any(phrase.split()[0] in text for phrase in phrases):
            words = _spaced(text)
            phrases -= {phrase for phrase in phrases if f" {phrase} " in words}
    return [*sorted(names), *sorted(phrases)][:_MOST]


def untold(benchmark: Benchmark, case: Case, truth: Truth, demands: list[str] | None = None) -> list[str]:
    """The demands that no prompt of a fix track tells. By default they are those stored in the checks."""
    told = []
    for track in (benchmark.tracks[name] for name in benchmark.tracks_for(FIX)):
        additions = [
            text
            for name, values in track.conditions.items()
            for value in values
            for text in added_prompts(track, {name: value}).values()
        ]
        told += [case.prompt or track.prompt, *additions]
        if any(BUGS in text for text in additions):
            told += [bug.issue or bug.description for bug in FIX.scored(truth.bugs)]
    words = _spaced(" ".join(filter(None, told)))
    demands = demands or (truth.checks and truth.checks.demands) or []
    return [demand for demand in demands if _spaced(demand) not in words]


def _added_lines(fix: str, checks: Checks) -> Iterator[str]:
    for file in parse_diff(fix):
        tests = set(checks.inline.get(file.path, "").splitlines())
        lines = (line.value.rstrip("\r\n") for hunk in file for line in hunk if line.is_added)
        yield from _code_lines("\n".join(line for line in lines if line not in tests))


def _code_lines(text: str) -> list[str]:
    return [_COMMENT.sub("", line[:_LONGEST_LINE]) for line in text.splitlines()]


def _defined(line: str) -> list[str]:
    return [name for groups in _DEFINED.findall(_STRING.sub('""', line)) for name in groups if name]


def _shared_phrases(line: str, expected: str) -> Iterator[str]:
    """The longest runs of words in the line's strings that the tests' strings have too."""
    for piece in (piece for found in _STRING.finditer(line) for piece in _GAP.split(found[2])):
        words = _WORD.findall(piece) if " " in piece.strip() else []
        start = 0
        while start < len(words):
            end = start
            while end < len(words) and f" {' '.join(words[start : end + 1])} " in expected:
                end += 1
            if end - start >= _SHORTEST_PHRASE:
                yield " ".join(words[start:end])
            start = max(end, start + 1)


def _spaced(text: str) -> str:
    """A text's words, each between spaces, so that a search finds only whole words."""
    words = _WORD.findall(re.sub(r"\\[nrt]", " ", text))
    return f" {' '.join(words)} "
