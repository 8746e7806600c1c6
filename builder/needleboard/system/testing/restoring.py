"""Put a case's tests and their configuration back over a patched copy, following no link."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping
from fnmatch import translate
from pathlib import Path, PurePosixPath

from needleboard.system.sandbox import python_modules, python_path

TEST_FILES = (
    *("conftest.py", "test_*.py", "*_test.py", "*_test.go", "*.test.*", "*.spec.*"),
    *("sitecustomize*", "usercustomize*", "*.pth", "*.pyc", "*.dist-info", "*.egg-info"),
)
# A bug can be in one of these, such as setup.py, so any that the human fix changes stays patched.
TEST_SETTINGS = (
    *("test", "tests", "__tests__", "__mocks__", "__snapshots__", "spec", "testdata", "test.py", "tests.py"),
    "setup.py",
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
# The start of a Rust file's own tests.
INLINE_TESTS = re.compile(rb"^#\[cfg\(test\)\](?=\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod \w+ \{)", re.MULTILINE)


class PathTooLongError(Exception):
    """A patch made a path that no real project has."""


def restore_tests(
    original: Path, patched: Path, protect: Iterable[str], commands: Iterable[str], fixes: Iterable[str]
) -> None:
    """Undo the patch wherever it touched a protected path."""
    before, after = _files_under(original), _files_under(patched)
    scripts = re.findall(r"[\w./-]+\.sh\b", " ".join(commands))
    always, settings = _matcher([*TEST_FILES, *protect]), _matcher([*TEST_SETTINGS, *scripts])
    fix = "\n".join(fixes)
    old, new = (set(re.findall(rf"(?m)^{side}{{3}} (?:[ab]/)?([^\t\r\n]+)", fix)) for side in ("-", r"\+"))
    in_fix = old | new
    roots = {".", *python_path(original)}
    shadows = _shadows(before, roots)
    # If a patch deletes a top-level module, Python imports an installed copy, which may have the fix.
    modules = {path for root in roots for path in python_modules(original / root).values()}
    gone = {path.relative_to(original).as_posix() for path in modules}.difference(after, old - new)

    def is_protected(name: str) -> bool:
        return always(name) or name in gone or (name not in in_fix and (shadows(name) or settings(name)))

    for name in filter(is_protected, after):
        (patched / name).unlink()
    for name in filter(is_protected, before):
        shutil.copy2(original / name, _cleared(patched, name), follow_symlinks=False)


def add_tests(code: Path, files: Mapping[str, str], inline: Mapping[str, str]) -> None:
    """Write the truth's own tests."""
    for name, text in files.items():
        path = _cleared(code, name.replace("\\", "/"))
        path.write_bytes(text.encode())
        path.chmod(0o755 if text.startswith("#!") else 0o644)
    for name, text in inline.items():
        path = code / name
        source = path.read_bytes() if path.is_file() and path.resolve() == code.resolve() / name else b""
        # Switching the old module off is surer than finding its end.
        source = INLINE_TESTS.sub(b"#[cfg(any())]", source)
        _cleared(code, name).write_bytes(b"%b\n%b" % (source, text.encode()))


def _shadows(before: list[str], roots: Iterable[str]) -> Callable[[str], bool]:
    """Whether a file is a new one that Python would import in place of the test runner."""
    starts = ["" if root == "." else f"{root}/" for root in roots]
    existing = {
        start + name[len(start) :].split("/")[0]
        for start in starts
        for name in before
        if name.startswith(start)
    }

    def shadows(start: str, name: str) -> bool:
        top = name.split("/")[0]
        # A name with no ending may be a link to a package.
        importable = name.endswith((".py", ".so")) or name in _RUNNER_MODULES
        return importable and start + top not in existing and top.split(".")[0] in _RUNNER_MODULES

    return lambda name: any(shadows(start, name[len(start) :]) for start in starts if name.startswith(start))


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
