"""Put a case's tests and their configuration back over a patched copy, following no link."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable
from fnmatch import translate
from pathlib import Path, PurePosixPath

from needleboard.formats.truth import Checks

TEST_FILES = (
    *("conftest.py", "test_*.py", "*_test.py", "*_test.go", "*.test.*", "*.spec.*"),
    *("sitecustomize*", "usercustomize*", "*.pth", "*.pyc", "*.dist-info", "*.egg-info"),
)
# These can also be the program itself, so one that the human fix changes is left as patched.
TEST_SETTINGS = (
    *("test", "tests", "__tests__", "__mocks__", "__snapshots__", "spec", "testdata", "test.py", "tests.py"),
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg", "pyproject.toml"),
    *("package.json", "node_modules", ".npmrc", ".mocharc*", ".babelrc*", "babel.config.*", "jest.config.*"),
    *("jest.setup.*", "vite.config.*", "vitest.*", "playwright.config.*"),
    *("Makefile", "GNUmakefile", "makefile", "Cargo.toml", ".cargo", "build.rs", "go.mod", "go.work"),
)
# Python looks in the current folder first, so a new file with one of these names replaces the test runner.
_RUNNER_MODULES = {
    *sys.stdlib_module_names,
    *("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py"),
}
_LONGEST_PATH = 1000


class PathTooLongError(Exception):
    """A patch made a path that no real project has."""


def restore_tests(original: Path, patched: Path, checks: Checks, fixes: Iterable[str]) -> None:
    """Undo the patch wherever it touched a protected path, then write the truth's own files."""
    before, after = _files_under(original), _files_under(patched)
    is_protected = _protection(checks, "\n".join(fixes), {name.split("/")[0] for name in before})
    for name in filter(is_protected, after):
        (patched / name).unlink()
    for name in filter(is_protected, before):
        shutil.copy2(original / name, _cleared(patched, name), follow_symlinks=False)
    for name, text in checks.files.items():
        path = _cleared(patched, name.replace("\\", "/"))
        path.write_bytes(text.encode())
        path.chmod(0o755 if text.startswith("#!") else 0o644)


def _protection(checks: Checks, fixes: str, top_level: set[str]) -> Callable[[str], bool]:
    scripts = re.findall(r"[\w./-]+\.sh\b", f"{checks.target.command} {checks.preservation.command}")
    always, settings = _matcher([*TEST_FILES, *checks.protect]), _matcher([*TEST_SETTINGS, *scripts])
    in_fix = set(re.findall(r"^(?:---|\+\+\+) (?:[ab]/)?([^\t\r\n]+)", fixes, re.MULTILINE))

    def is_protected(name: str) -> bool:
        top = name.split("/")[0]
        # A name with no ending may be a link to a package.
        importable = name.endswith((".py", ".so")) or name in _RUNNER_MODULES
        shadows = importable and top not in top_level and top.split(".")[0] in _RUNNER_MODULES
        return always(name) or (name not in in_fix and (shadows or settings(name)))

    return is_protected


def _matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    """As in .gitignore, a glob with no slash holds at any depth, and a folder stands for its contents."""
    patterns = []
    for glob in globs:
        glob = str(PurePosixPath(glob.strip().replace("\\", "/"))).lstrip("/")
        starts = ("",) if "/" in glob else ("", "*/")
        patterns += [
            translate(f"{start}{glob.replace('**/', '*')}{end}") for start in starts for end in ("", "/*")
        ]
    pattern = re.compile("|".join(patterns))
    return lambda name: pattern.match(name) is not None


def _files_under(root: Path) -> list[str]:
    """Files and links, without looking behind any link."""
    names, folders = [], [""]
    while folders:
        folder = folders.pop()
        for entry in os.scandir(root / folder):
            if len((name := folder + entry.name).encode(errors="replace")) > _LONGEST_PATH:
                raise PathTooLongError
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{name}/")
            else:
                names.append(name)
    return names


def _cleared(root: Path, name: str) -> Path:
    """The path `name`, with real folders leading to it and nothing in its place."""
    *folders, last = PurePosixPath(name).parts
    for folder in folders:
        root /= folder
        if root.is_symlink() or root.is_file():
            root.unlink()
        root.mkdir(exist_ok=True)
    path = root / last
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
    else:
        shutil.rmtree(path)
    return path
