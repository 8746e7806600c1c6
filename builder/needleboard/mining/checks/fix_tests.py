"""The tests that came with a fix, and which test files to run with them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from os.path import commonpath

from needleboard.mining.history.carrying import Edit, carry, collide, edited
from needleboard.mining.history.changes import FileChange
from needleboard.mining.history.code import Code
from needleboard.mining.history.fixes import Fix
from needleboard.mining.history.kinds import REGULAR, can_be_named, kind_of, language_of
from needleboard.mining.history.repository import Repository
from needleboard.system.testing.restoring import INLINE_TESTS

_FILE_BYTES = 1_000_000
_NEIGHBOURS, _MOST_FILES = 2, 200
_SCRIPTS = {"javascript", "typescript"}
_HELPERS = re.compile(
    r"(^|/)(support|fixture[^/]*|helpers?|utils?|testdata|__mocks__|__snapshots__)[/.]|\.d\.ts$"
)
_RUNNABLE = {"python": re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$"), "go": re.compile(r"_test\.go$")}


class NoChecks(Exception):  # noqa: N818 (it is an outcome, not an error)
    """Why a fix cannot go on a fix track. `environment` is set where the environment may be at fault."""

    def __init__(self, why: str, environment: str | None = None) -> None:
        super().__init__(why)
        self.environment = environment


@dataclass(frozen=True, slots=True)
class NewTests:
    """Whole test files, and the test modules inside Rust files, each by its path."""

    files: dict[str, str] = field(default_factory=dict)
    inline: dict[str, str] = field(default_factory=dict)


def changed_tests(fix: Fix) -> list[str]:
    """The files whose tests, or tests' data, the fix adds to or changes."""
    return [change.path for change in _test_changes(fix)]


def tests_on_parent(fix: Fix) -> NewTests:
    return _new_tests({change.path: change.after.content for change in _required_changes(fix)})


def tests_carried_to(repository: Repository, commit: str, fixes: Iterable[Fix]) -> NewTests:
    """The fixes' changes to tests, made to the files of a commit before them."""
    modes = repository.modes(commit)
    before: dict[str, Code] = {}
    edits: dict[str, set[Edit]] = defaultdict(set)
    for change in (change for fix in fixes for change in _required_changes(fix)):
        path, exists = change.path, modes.get(change.path) in REGULAR
        code = before.setdefault(path, Code(path, repository.read(commit, path) if exists else b""))
        if exists != change.is_edit or not (carried := carry(change, [], code)):
            raise NoChecks("a fix's tests build on later ones")
        edits[path].update(carried.edits)
    if any(map(collide, edits.values())):
        raise NoChecks("two fixes change the same test")
    return _new_tests({path: edited(code.content, edits[path]) for path, code in before.items()})


def files_to_run(tests: NewTests, paths: Collection[str], language: str) -> list[str]:
    """The changed test files and the nearest others, which show damage and may read changed data."""
    changed = [*tests.files, *tests.inline]
    chosen = [*filter(_is_runnable, tests.files), *tests.inline]
    near = (chosen or changed)[0]
    language = language_of(near) if chosen else language
    languages = _SCRIPTS if language in _SCRIPTS else {language}
    others = [path for path in paths if path not in changed and language_of(path) in languages]

    def distance(path: str) -> tuple[int, int, str]:
        return -len(commonpath([path, near])), path.count("/"), path

    ranked = sorted(filter(_is_runnable, others), key=distance)
    # If the fix changed only a helper or data, any test may read that, so all are run.
    return sorted(chosen + ranked[:_NEIGHBOURS] if chosen else ranked[:_MOST_FILES])


def _is_runnable(path: str) -> bool:
    language = language_of(path)
    if language == "text" or kind_of(path) != "test":
        return False
    return bool(_RUNNABLE[language].search(path)) if language in _RUNNABLE else not _HELPERS.search(path)


def _test_changes(fix: Fix) -> list[FileChange]:
    def has_tests(change: FileChange) -> bool:
        if change.kind == "test":
            return True
        inline = change.path.endswith(".rs") and _inline_tests(change.after.content)
        return bool(inline) and inline != _inline_tests(change.before.content)

    texts = (change for change in fix.changes if change.lines and change.mode in REGULAR)
    return [change for change in texts if can_be_named(change.path) and has_tests(change)]


def _required_changes(fix: Fix) -> list[FileChange]:
    if not (changes := _test_changes(fix)):
        raise NoChecks("the fix came with no test")
    return changes


def _inline_tests(content: bytes) -> bytes:
    return content[found.start() :] if (found := INLINE_TESTS.search(content)) else b""


def _new_tests(contents: dict[str, bytes]) -> NewTests:
    tests = NewTests()
    for path, content in contents.items():
        if len(content) > _FILE_BYTES:
            raise NoChecks("one of its test files is larger than 1 MB")
        try:
            if kind_of(path) == "test":
                tests.files[path] = content.decode()
            else:
                tests.inline[path] = _inline_tests(content).decode()
        except UnicodeDecodeError:
            raise NoChecks("its tests are not UTF-8") from None
    return tests
