"""The tests that came with a fix, and the checks that they make possible."""

import re
import shlex
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from os.path import commonpath

from needleboard.formats.truth import Check, Checks

from .code import Code
from .fixes import Fix
from .kinds import REGULAR, can_be_named, kind_of, language_of
from .repository import Repository

_DEFINITION = re.compile(
    r"\s*(?:(?:async )?def (test\w*)|func (Test\w+|test\w+)\(|(?:public )?function (test\w+)"
    r"""|(?:it|test|@test)[ (]\s*(?:'([^']+)'|"([^"]+)"|`([^`]+)`)|TEST(?:_F)?\(\w+, *(\w+)\))"""
)
_MARK = re.compile(r"\s*(@Test\b|#\[(\w+::)?test\b|\[(Fact|Test|TestMethod)\])")
_MARKED = re.compile(r"\b(?:void|fn|fun|Task) (\w+)")
_UNCERTAIN = re.compile(r"@[\w.]*(skip|xfail|expectedFailure|parametrize|Disabled|Ignore)")
_CLASS = re.compile(r"class (\w+)")
_NEIGHBOURS_READ = 20
_FILE_BYTES = 1_000_000


class NoChecks(Exception):  # noqa: N818 (it is an outcome, not an error)
    """Why a fix cannot go on a fix track."""


@dataclass(frozen=True, slots=True)
class Test:
    file: str
    name: str
    body: list[str]

    @property
    def is_checkable(self) -> bool:
        """A check needs a pass under this very name, which a skipped or parametrised test does not give."""
        return not any(map(_UNCERTAIN.match, self.body))


@dataclass(frozen=True, slots=True)
class Tests:
    # Added or changed by the fix.
    new: list[Test]
    # Untouched, in the same files.
    old: list[Test]
    # Changed test files in which no test could be named.
    unnamed: list[str]

    @property
    def names(self) -> list[str]:
        return [test.name for test in self.new] or self.unnamed


def tests_of(fix: Fix) -> Tests:
    tests = Tests([], [], [])
    for change in fix.changes:
        # Some languages keep tests beside the code.
        wanted = change.kind == "test" or change.path.endswith(".rs")
        if not (wanted and change.size and change.mode in REGULAR and can_be_named(change.path)):
            continue
        before = tests_in(Code(change.path, change.before.content))
        for test in tests_in(change.after):
            (tests.old if test in before else tests.new).append(test)
        if change.kind == "test" and change.lines:
            tests.unnamed.append(change.path)
    return tests


def tests_in(code: Code) -> list[Test]:
    return [Test(code.path, name, body) for name, body in _bodies(code).items()]


def checks_of(repository: Repository, fix: Fix, tests: Tests, command: str) -> Checks:
    """The checks of a fix on its own parent."""
    files = checked_files(fix, tests)
    changed = {path for change in fix.changes for path in (change.old_path, change.path)}
    nearby = nearest_tests(repository, fix.parent, tests.new[0].file, changed)
    return checks_from(tests, nearby, files, command)


def checked_files(fix: Fix, tests: Tests) -> dict[str, str]:
    """The test files as the fix left them, if checks can be made of them."""
    if not tests.new:
        raise NoChecks("the fix adds or changes no test with a name")
    if not _checkable(tests.new):
        raise NoChecks("its tests are parametrised or may be skipped, so write its `checks` yourself")
    if any(kind_of(test.file, REGULAR[0]) != "test" for test in tests.new):
        raise NoChecks("its tests share a file with the code")
    changed = [change for change in fix.changes if change.kind == "test" and change.mode in REGULAR]
    if not all(edit.size and can_be_named(edit.path) for edit in (*changed, *fix.repair)):
        raise NoChecks("it has a binary file, or a file name that a case cannot hold")
    if any(len(change.after.content) > _FILE_BYTES for change in changed):
        raise NoChecks("one of its test files is larger than 1 MB")
    try:
        files = {change.path: change.after.content.decode() for change in changed}
        for change in fix.repair:
            change.patch.decode()
    except UnicodeDecodeError:
        raise NoChecks("the fix or its tests are not UTF-8") from None
    return files


def checks_from(tests: Tests, nearby: Iterable[Test], files: dict[str, str], command: str) -> Checks:
    """The new tests are the target. The old ones, or else those nearby, must keep passing."""
    target, kept = _checkable(tests.new), _checkable(tests.old) or list(nearby)
    if not kept:
        raise NoChecks("there is no older test to show that a patch breaks nothing")
    return Checks(target=_check(command, target), preservation=_check(command, kept), files=files)


def _checkable(tests: list[Test]) -> list[Test]:
    return [test for test in tests if test.is_checkable]


def _check(command: str, tests: list[Test]) -> Check:
    names = list(dict.fromkeys(test.name for test in tests))
    values = {"tests": names, "files": sorted({test.file for test in tests})}

    def words(placeholder: re.Match[str]) -> str:
        return shlex.join(f"./{word}" if word[0] == "-" else word for word in values[placeholder[1]])

    return Check(command=re.sub(r"\{(tests|files)\}", words, command), tests=names)


def nearest_tests(repository: Repository, commit: str, near: str, changed: Container[str]) -> Iterator[Test]:
    """The tests of the closest test file that is not changed."""
    paths = [
        path
        for path, mode in repository.modes(commit).items()
        if mode in REGULAR and path not in changed and can_be_named(path)
        if language_of(path) == language_of(near) and kind_of(path, mode) == "test"
    ]
    for path in sorted(paths, key=lambda path: -len(commonpath([path, near])))[:_NEIGHBOURS_READ]:
        if tests := _checkable(tests_in(Code(path, repository.read(commit, path)))):
            yield from tests
            return


def _bodies(code: Code) -> dict[str, list[str]]:
    """Each test's lines, by name. Python's names are pytest's node ids."""
    bodies: dict[str, list[str]] = {}
    body: list[str] = []
    decorators: list[str] = []
    depth, owner, marked = 0, "", False
    for number, line in enumerate(code.lines, 1):
        if not ((text := line.strip()) and code.tokens(number)):
            continue
        indent = code.indent(number)
        if found := _CLASS.match(line):
            owner = f"{found[1]}::"
        marked = marked or bool(_MARK.match(line))
        found = _DEFINITION.match(line) or (_MARKED.search(line) if marked else None)
        name = next(filter(None, found.groups())) if found else ""
        if name.strip() and name.isprintable() and not (body and indent > depth):
            if code.language == "python":
                name = f"{code.path}::{owner if indent else ''}{name}"
            body = bodies[name] = [*decorators, text]
            depth, decorators, marked = indent, [], False
        elif body and (indent > depth or text[0] in ")]}{"):
            body.append(text)
        else:
            body = []
            decorating = text[0] == "@" or (decorators and not text.startswith(("def ", "class ", "async ")))
            decorators = [*decorators, text] if decorating else []
    return bodies
