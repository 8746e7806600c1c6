"""pytest, with the Python and the libraries of the commit's year."""

import ast
import configparser
import posixpath
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from .project_files import NO_RELEASE, ProjectFiles, Setup, table_at, texts_at, value_at

# Older code gets the oldest Python that uv installs for, and libraries that run on it.
_OLDEST_MINOR, _NEWEST_MINOR, _FIRST_YEAR = 8, 14, 2020
_TESTING, _DEVELOPING = ("tests", "test", "testing"), ("dev", "develop", "development")
_LISTS = (
    *("requirements/{}.txt", "requirements-{}.txt", "requirements_{}.txt"),
    *("{}-requirements.txt", "{}_requirements.txt", "{}/requirements.txt"),
)
_NOT_FOR_TESTS = re.compile(
    r"(sphinx|mkdocs|flake8|pre-commit|tox|types)(-.*)?|black|isort|mypy|pyright|pylint|ruff|nox|twine|codecov"
    r"|coveralls|pip|pip-tools|pip-compile-multi"
)
_GENERATES_FILES = re.compile(
    r"scm|vcs|cython|ext_modules|entry_points|\[project\.(scripts|entry-points)", re.I
)
_READS_OWN_VERSION = r"^ {0,4}(__version__|VERSION)[^=]*= *[a-z_.]*(version|get_distribution)\("
_INSTALL = "python -m pip install --quiet --user --no-index --no-deps --no-build-isolation --editable .; "
# Every run starts on fresh files, so pytest would rewrite their assertions each time.
_PYTEST = (
    "python -m pytest --assert=plain --tb=short --maxfail=0 --continue-on-collection-errors "
    '--junitxml="$NEEDLEBOARD_JUNIT" {files}'
)


def propose(files: ProjectFiles) -> Setup | None:
    project = _Project(files)
    wanted = [
        "pytest",
        *project.runtime(),
        *(project.extras(_TESTING) or project.tox() or project.extras(_DEVELOPING)),
    ]
    settings = "".join(map(files.text, ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")))
    wanted += ["pytest-cov"] if re.search(r"addopts.*--cov", settings) else []
    # Installing costs seconds on every run, and PYTHONPATH is enough for most projects.
    installs = bool(_GENERATES_FILES.search(settings)) or files.has_line(_READS_OWN_VERSION)
    if installs:
        wanted += texts_at(project.pyproject, "build-system", "requires") or ["setuptools", "wheel"]
        wanted += ["editables"]
    year = max(files.year, _FIRST_YEAR)
    install = f"uv pip install --system --no-cache --compile-bytecode --exclude-newer {year + 1}-01-01"
    dockerfile = [
        f"FROM docker.io/library/python:3.{project.minor_version()}",
        "RUN pip install --no-cache-dir uv",
        "COPY requirements.txt /",
        f"RUN {install} \\",
        " --reinstall-package setuptools setuptools --requirement /requirements.txt",
    ]
    if re.fullmatch(r"[a-z0-9][a-z0-9-]*", project.name):
        dockerfile += [NO_RELEASE]
        dockerfile += [f"RUN uv pip uninstall --system {project.name}"]
    dockerfile += ["ENV PYTHONPATH=/code/src:/code PATH=/tmp/.local/bin:$PATH"]
    dockerfile += ["ENV SETUPTOOLS_SCM_PRETEND_VERSION=999"] if installs else []
    listed = "".join(f"{line}\n" for line in sorted(set(project.requirements(wanted))))
    return Setup(dockerfile, {"requirements.txt": listed}, (_INSTALL if installs else "") + _PYTEST)


class _Project:
    """What pyproject.toml, setup.cfg, setup.py, tox.ini and lists of requirements say. Nothing is run."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        self.pyproject = files.table("pyproject.toml")
        self._poetry = table_at(self.pyproject, "tool", "poetry")
        settings = _ini(files.text("setup.cfg"))
        self._setup = table_at(settings, "metadata") | table_at(settings, "options")
        self._setup |= {"extras_require": table_at(settings, "options.extras_require")}
        self._setup |= _setup_arguments(files.text("setup.py"))
        name = (
            value_at(self.pyproject, "project", "name") or self._poetry.get("name") or self._setup.get("name")
        )
        self.name = canonicalize_name(str(name or ""))

    def minor_version(self) -> int:
        """The version that had been out for a year or more, or the nearest that the project allows."""
        usual = self._files.year - 2013
        asked = value_at(self.pyproject, "project", "requires-python") or self._setup.get("python_requires")
        asked = asked or str(value_at(self._poetry, "dependencies", "python") or "").replace("^", ">=")
        allowed = SpecifierSet()
        with suppress(InvalidSpecifier):
            allowed = SpecifierSet(str(asked))
        minors = range(_OLDEST_MINOR, _NEWEST_MINOR + 1)
        return min(minors, key=lambda minor: (f"3.{minor}.99" not in allowed, abs(minor - usual)))

    def runtime(self) -> list[str]:
        declared = texts_at(self.pyproject, "project", "dependencies") + texts_at(
            self._setup, "install_requires"
        )
        declared += _poetry_names(table_at(self._poetry, "dependencies"))
        return declared or list(self._listed("requirements.txt"))

    def extras(self, names: Iterable[str]) -> list[str]:
        """The requirements of a group such as `test`, from one file only, since two may contradict."""
        for name in names:
            places = (
                list(self._group(name)),
                *(list(self._listed(pattern.format(name))) for pattern in _LISTS),
                texts_at(self.pyproject, "project", "optional-dependencies", name),
                texts_at(self._setup, "extras_require", name) or texts_at(self._setup, f"{name}_require"),
                _poetry_names(table_at(self._poetry, "group", name, "dependencies")),
                _poetry_names(table_at(self._poetry, f"{name}-dependencies")),
                texts_at(self.pyproject, "tool", "uv", f"{name}-dependencies"),
            )
            if found := next(filter(None, places), None):
                return found
        return []

    def tox(self) -> list[str]:
        return list(self._expanded(texts_at(_ini(self._files.text("tox.ini")), "testenv", "deps"), "", 0))

    def requirements(self, lines: Iterable[str], depth: int = 0) -> Iterator[str]:
        """The lines that name a package on the index, each pinned as in the lock file, if there is one."""
        locked = self._locked()
        for line in lines:
            try:
                wanted = Requirement(re.split(r"\s+#|\s+--|\s*\\$", line.strip())[0])
            except InvalidRequirement:
                continue
            name = canonicalize_name(wanted.name)
            if name == self.name and depth < 3:
                extras = (
                    texts_at(self.pyproject, "project", "optional-dependencies", extra)
                    for extra in wanted.extras
                )
                yield from self.requirements((line for extra in extras for line in extra), depth + 1)
            elif name != self.name and not wanted.url and not self._is_tooling(name):
                with suppress(InvalidSpecifier, KeyError):
                    wanted.specifier = SpecifierSet(f"=={locked[name]}")
                yield str(wanted)

    def _is_tooling(self, name: str) -> bool:
        return bool(_NOT_FOR_TESTS.fullmatch(name)) and name not in " ".join(self.runtime()).lower()

    def _locked(self) -> dict[str, str]:
        """A package that is locked at several versions is left to the resolver."""
        packages = (self._files.table("uv.lock") or self._files.table("poetry.lock")).get("package")
        versions: dict[str, list[object]] = {}
        for package in packages if isinstance(packages, list) else ():
            name = canonicalize_name(str(value_at(package, "name")))
            versions.setdefault(name, []).append(value_at(package, "version"))
        return {name: str(found[0]) for name, found in versions.items() if len(found) == 1}

    def _group(self, name: str, depth: int = 0) -> Iterator[str]:
        group = value_at(self.pyproject, "dependency-groups", name)
        for item in group if isinstance(group, list) and depth < 3 else ():
            yield from (
                [item]
                if isinstance(item, str)
                else self._group(str(value_at(item, "include-group")), depth + 1)
            )

    def _listed(self, path: str, depth: int = 0) -> Iterator[str]:
        return self._expanded(self._files.text(path).splitlines(), posixpath.dirname(path), depth)

    def _expanded(self, lines: Iterable[str], folder: str, depth: int) -> Iterator[str]:
        for line in map(str.strip, lines):
            if included := re.match(r"(?:-r|--requirement)[ =]*(?:\{toxinidir\}/)?(\S+)", line):
                path = posixpath.normpath(posixpath.join(folder, included[1]))
                yield from self._listed(path, depth + 1) if depth < 3 else ()
            elif extras := re.fullmatch(r"(?:-e +)?\.(\[.+\])", line):
                yield self.name + extras[1]
            elif line and not line.startswith("#"):
                yield line


def _poetry_names(table: dict[str, Any]) -> list[str]:
    """Only the names of Poetry's dependencies, since the lock file gives their versions."""
    return [name for name in table if name != "python"]


def _ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


def _setup_arguments(text: str) -> dict[str, Any]:
    """Those arguments of `setup()` that are literals, or names given to literals."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError):
        return {}
    named = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    calls = (
        node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup")
    )
    # Where the extras are computed, a list under a name with "test" in it is the best guess.
    entries = (
        pair
        for node in nodes
        if isinstance(node, ast.Dict)
        for pair in zip(node.keys, node.values, strict=True)
    )
    lists = [*named.items(), *((ast.unparse(key), value) for key, value in entries if key)]
    items = (
        item
        for name, value in lists
        if "test" in name.lower() and isinstance(value, ast.List)
        for item in value.elts
    )
    arguments: dict[str, Any] = {
        "testing_require": [item.value for item in items if isinstance(item, ast.Constant)]
    }
    for keyword in (keyword for call in calls for keyword in call.keywords):
        with suppress(ValueError, TypeError):
            arguments[keyword.arg or ""] = ast.literal_eval(
                named.get(ast.unparse(keyword.value), keyword.value)
            )
    return arguments
