"""The test runner that package.json names, with the Node and the packages of the commit's year."""

import json
import posixpath
import re
import shlex
from itertools import takewhile
from typing import Any

from .project_files import NO_RELEASE, ProjectFiles, Setup, first_number, table_at

_OLDEST_NODE, _NEWEST_NODE, _FIRST_YEAR = 12, 24, 2015
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
# Linters and the like are slow to install, and tests do not use them.
_NOT_FOR_TESTS = re.compile(r"(@[\w-]+/)?(eslint|prettier)(-.*)?|@(typescript-)?eslint/.*|nyc|istanbul|husky")
# The options of a project's own script that its tests may need. True where one takes a value.
_OPTIONS = {
    "mocha": dict.fromkeys(("--require", "-r", "--ui", "-u", "--compilers", "--loader", "--import"), True)
    | dict.fromkeys(("--config", "--file", "--opts", "--globals", "--timeout", "-t"), True)
    | {"--check-leaks": False},
    "jest": {"--config": True, "-c": True, "--env": True},
    "vitest": {"--config": True, "-c": True, "--environment": True, "--globals": False},
    "node": {"--require": True, "-r": True, "--import": True, "--loader": True},
    "ava": {},
    "tape": {"--require": True, "-r": True},
    "tap": {},
}
# Runners write caches into node_modules, and the image is read-only.
_LINK = "mkdir -p node_modules && ln -s /node_modules/* /node_modules/.bin node_modules/; "


def propose(files: ProjectFiles) -> Setup | None:
    if not (package := files.table("package.json")):
        return None
    needs = {kind: _from_the_registry(table_at(package, kind)) for kind in _DEPENDENCIES}
    manifest: dict[str, Any] = {kind: names for kind, names in needs.items() if names}
    manifest |= {"overrides": package["overrides"]} if "overrides" in package else {}
    command, runner = _command(
        table_at(package, "scripts"), needs["dependencies"] | needs["devDependencies"], files.year
    )
    copied = {"package.json": manifest}
    if lock := files.table("package-lock.json"):
        copied["package-lock.json"] = lock
    usual = min(2 * (files.year - 2014), _NEWEST_NODE)
    lowest = first_number(table_at(package, "engines").get("node"))
    major = max(first_number(files.text(".nvmrc")) or usual, lowest, 20 if runner == "node" else _OLDEST_NODE)
    install = "npm install --legacy-peer-deps --no-audit --no-fund"
    name = str(package.get("name", ""))
    before = f"{max(files.year, _FIRST_YEAR) + 1}-01-01"
    dockerfile = [
        f"FROM docker.io/library/node:{major}",
        f"COPY {' '.join(copied)} /dependencies/",
        f"RUN cd /dependencies && {install} --before {before} \\",
        " && mkdir -p node_modules/.bin && mv node_modules / && rm -rf ~/.npm",
    ]
    if runner == "jest":
        dockerfile += [f"RUN mkdir /reporter && cd /reporter && {install} --prefix . jest-junit@16"]
    if re.fullmatch(r"(@\w[\w.-]*/)?\w[\w.-]*", name, re.ASCII):
        stand_in = "/code"
        if _is_needed_built(files, name, package):
            stand_in = f"/release/node_modules/{name}"
            earlier = f"--prefix . --before {files.year}-01-01 '{name}@*'"
            dockerfile += [f"RUN mkdir /release && cd /release && {install} {earlier}"]
        dockerfile += [NO_RELEASE]
        place = f"/node_modules/{name}"
        dockerfile += [f"RUN find /node_modules -path '*{place}' -prune -exec rm -rf {{}} + \\"]
        dockerfile += [f" && mkdir -p {place.rpartition('/')[0]} && ln -s {stand_in} {place}"]
    dockerfile += ["ENV PATH=/node_modules/.bin:$PATH"]
    texts = {path: json.dumps(data, indent=2, sort_keys=True) + "\n" for path, data in copied.items()}
    return Setup(dockerfile, texts, _LINK + command)


def _is_needed_built(files: ProjectFiles, name: str, package: dict[str, Any]) -> bool:
    """Whether the project's own tools import the package, and it has no entry file until it is built."""
    main = posixpath.normpath(str(package.get("main", "index.js")))
    if files.paths & {main, f"{main}.js", f"{main}/index.js"}:
        return False
    listed = re.compile(rf"""(?m)^ *['"]?(/|node_modules/)?{re.escape(name)}(@|/\d|": \{{)""")
    return any(
        listed.search(files.text(lock)) for lock in ("package-lock.json", "pnpm-lock.yaml", "yarn.lock")
    )


def _from_the_registry(versions: dict[str, Any]) -> dict[str, Any]:
    return {
        name: version
        for name, version in versions.items()
        if not (
            _NOT_FOR_TESTS.fullmatch(name) or str(version).startswith(("file:", "link:", "workspace:", "."))
        )
    }


def _command(scripts: dict[str, Any], versions: dict[str, Any], year: int) -> tuple[str, str | None]:
    """The test command, and the runner that it starts."""
    names = sorted(
        scripts, key=lambda name: (name != "test", not re.search("test|unit|spec", name), len(name))
    )
    calls = (call for name in names for call in re.split(r"&&|\|\||[;|]", str(scripts[name])))
    fallbacks = (runner for runner in _OPTIONS if runner in versions)
    for call in (*calls, *fallbacks):
        try:
            words = shlex.split(call)
        except ValueError:
            continue
        programs = [word.rpartition("/")[2].removeprefix("_").removesuffix(".js") for word in words]
        runners = [name for name in programs if name in _OPTIONS and (name != "node" or "--test" in words)]
        if runners:
            runner = runners[0]
            start = programs.index(runner)
            settings = [word.partition("=") for word in words[:start] if re.match(r"[A-Z_]+=", word)]
            before = [f"{name}={shlex.quote(value)}" for name, _, value in settings]
            options = _kept_options(words[start + 1 :], _OPTIONS[runner])
            return " ".join([*before, *_reporting(runner, options, versions, year), "{files}"]), runner
    return "npm test", None


def _kept_options(words: list[str], wanted: dict[str, bool]) -> list[str]:
    words = list(takewhile(lambda word: word != "--", words))
    kept = []
    for index, word in enumerate(words):
        if (name := word.partition("=")[0]) in wanted:
            kept += words[index : index + (2 if wanted[name] and name == word else 1)]
    return list(map(shlex.quote, kept))


def _reporting(runner: str, options: list[str], versions: dict[str, Any], year: int) -> list[str]:
    """The runner's command line, with the options that make it report every test."""
    report = '"$NEEDLEBOARD_JUNIT"'
    if runner == "mocha":
        major = first_number(versions.get("mocha")) or (6 if year > 2018 else 2)
        # Mocha's default of two seconds fails sound tests on a busy machine.
        options += (
            [] if {"-t", "--timeout"} & {word.partition("=")[0] for word in options} else ["--timeout 10000"]
        )
        if major >= 4:
            options.append("--exit")
        if major >= 6:
            options.append("--no-bail")
        # The launcher of Mocha 1 loses all output on a later Node.
        runner = "_mocha" if major == 1 else runner
        return [
            runner,
            *options,
            f"--reporter xunit --reporter-options output={report}" if major >= 3 else "--reporter tap",
        ]
    if runner == "jest":
        settings = f"JEST_JUNIT_OUTPUT_FILE={report} JEST_JUNIT_CLASSNAME={{filepath}}"
        reporters = "--reporters=default --reporters=/reporter/node_modules/jest-junit"
        return [settings, runner, *options, reporters, "--runInBand --bail=0 --coverage=false"]
    endings = {
        "vitest": f"--run --reporter=default --reporter=junit --outputFile.junit={report}",
        "node": f"--test --test-reporter=junit --test-reporter-destination={report}",
        "ava": "--tap",
        "tap": "--reporter=tap",
    }
    return [runner, *options, *filter(None, [endings.get(runner)])]
