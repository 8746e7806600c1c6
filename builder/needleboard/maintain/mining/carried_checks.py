"""The checks of a patch for bugs that share a case in a commit before their fixes."""

from collections import defaultdict

from needleboard.formats.truth import Checks

from .added_tests import NoChecks, Tests, checked_files, checks_from, nearest_tests, tests_in, tests_of
from .alive import AliveBug
from .carrying import BUG_MARGIN, Edit, carry, collide, edited
from .code import Code
from .kinds import REGULAR
from .repository import Repository


def carried_checks(repository: Repository, commit: str, bugs: list[AliveBug], command: str) -> Checks:
    """A patch must fix all of a case's bugs, so each needs tests that fit the commit's own test files."""
    _require_joint_fix(bugs)
    modes = repository.modes(commit)
    before: dict[str, Code] = {}
    edits: dict[str, set[Edit]] = defaultdict(set)
    targets = []
    for bug in bugs:
        added = tests_of(bug.fix)
        targets += added.new
        paths = checked_files(bug.fix, added)
        for change in (change for change in bug.fix.changes if change.path in paths and change.lines):
            path, exists = change.path, modes.get(change.path) in REGULAR
            code = before.setdefault(path, Code(path, repository.read(commit, path) if exists else b""))
            if exists != change.is_edit or not (carried := carry(change, [], code)):
                raise NoChecks("a fix's tests build on later ones")
            edits[path].update(carried.edits)
    if any(map(collide, edits.values())):
        raise NoChecks("two fixes change the same test")
    after = {path: Code(path, edited(code.content, edits[path])) for path, code in before.items()}
    old, new = ([test for code in side.values() for test in tests_in(code)] for side in (before, after))
    if any(test not in new for test in targets):
        raise NoChecks("a fix's tests build on later ones")
    try:
        files = {path: code.content.decode() for path, code in after.items()}
        for bug in bugs:
            for file in bug.files:
                file.patch.decode()
    except UnicodeDecodeError:
        raise NoChecks("the code or its tests are not UTF-8") from None
    tests = Tests(targets, [test for test in old if test in new], [])
    return checks_from(tests, nearest_tests(repository, commit, targets[0].file, files), files, command)


def _require_joint_fix(bugs: list[AliveBug]) -> None:
    """`verify` applies the human fixes one after another, each with its lines of context."""
    if not all(bug.is_whole for bug in bugs):
        raise NoChecks("a part of a fix does not apply to this commit")
    spans: dict[str, list[Edit]] = defaultdict(list)
    for file in (file for bug in bugs for file in bug.files):
        others = spans[file.code.path]
        if any(collide((edit, other), BUG_MARGIN) for edit in file.edits for other in others):
            raise NoChecks("two fixes change neighbouring lines")
        others += file.edits
