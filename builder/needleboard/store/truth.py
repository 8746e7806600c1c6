"""Read truth and verdicts, keeping the open and the held apart."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.keys import bug_key
from needleboard.formats.problems import DataError, Problem, as_private, quoted, raise_errors, suggest
from needleboard.formats.seals import seal
from needleboard.formats.truth import Bug, Truth
from needleboard.formats.verdict import Verdict

from .cases import YAML, declared_name
from .code.environments import shared_command
from .parsing.document import Document, FieldPath
from .parsing.files import files_by_id, spelled_as
from .parsing.json_file import read_json_lines
from .parsing.parse import load_yaml, parse
from .project import Project

_VERDICT: Any = Verdict


def load_truth(project: Project, problems: list[Problem]) -> None:
    """Load the open truth and verdicts and, if the project has its held folder, the held ones."""
    load_bugs(project, problems)
    load_verdicts(project, problems)


def load_verdicts(project: Project, problems: list[Problem]) -> None:
    for name, path in project.unread_verdicts.items():
        found: list[Problem] = []
        project.verdicts[name] = read_verdicts(path, found)
        problems += as_private(found) if project.cases[name].held else found
    project.unread_verdicts = {}


def verdicts_on(project: Project, case: str) -> list[Verdict]:
    """A case's verdicts, read from its file if they are not loaded.

    If that file has an error, the errors of all verdict files are raised together.
    """
    if case not in project.unread_verdicts:
        return project.verdicts.get(case, [])
    problems: list[Problem] = []
    verdicts = read_verdicts(project.unread_verdicts[case], problems)
    if problems:
        load_verdicts(replace(project, verdicts={}), problems := [])
        raise_errors(problems)
    return verdicts


def load_bugs(project: Project, problems: list[Problem]) -> None:
    """As `load_truth`, but the verdicts are left unread."""
    _load(project, project.folder, held=False, problems=problems)
    if project.held_folder:
        found: list[Problem] = []
        _load(project, project.held_folder, held=True, problems=found)
        for name in project.held_cases():
            paths = (project.source(name), project.diff(name)) if project.cases[name].private_code else ()
            remedy = f"restore it, or correct {project.case_file(name).name}"
            found += [Problem(path, "it is missing", remedy) for path in paths if path and not path.exists()]
        problems += as_private(found) + missing_truth(project, held=True)


def misplaced_truth(project: Project) -> list[Problem]:
    """Held cases' truth and verdicts that lie in the public tree."""
    held = {name.casefold() for name, case in project.cases.items() if case.held}
    remedy = "move it to the held folder; if it was ever pushed, retire the case instead"
    return [
        Problem(path, f"case {quoted(path.stem)} is held, but this file is in the public tree", remedy)
        for kind in ("truth", "verdicts")
        for path in (sorted((project.folder / kind).rglob("*")) if held else ())
        if path.stem.casefold() in held
    ]


def missing_truth(project: Project, *, held: bool) -> list[Problem]:
    return [
        Problem(path, "the case has no truth", "add the file, with `bugs: []` for a clean case", private=held)
        for name, case in project.cases.items()
        if case.held == held and not case.draft and name not in project.truth
        if not (path := project.truth_file(name)).exists()
    ]


def broken_seals(project: Project) -> list[str]:
    """The loaded cases whose truth is not what was sealed."""
    return [
        name
        for name, stored in project.seals.items()
        if name in project.truth and seal(project.truth[name], stored.round) != stored
    ]


def changed_since_sealed(project: Project) -> list[Problem]:
    """One problem, which names no case, if any held truth is not what was sealed."""
    if not any(project.cases[name].held for name in broken_seals(project)):
        return []
    remedy = "run `needleboard settle --accept REASON` or, before the first revision, `needleboard seal`"
    return [Problem(project.folder / "seals.yaml", "held truth has changed since it was sealed", remedy)]


def read_verdicts(path: Path, problems: list[Problem]) -> list[Verdict]:
    verdicts = []
    try:
        for document in read_json_lines(path, problems):
            if verdict := parse(_VERDICT, document, problems):
                verdicts.append(verdict)
    except DataError as error:
        problems.extend(error.problems)
    return verdicts


def _load(project: Project, home: Path, *, held: bool, problems: list[Problem]) -> None:
    for name, path in _files_of_cases(project, home / "truth", YAML, held, problems).items():
        truth, document = load_yaml(Truth, path, problems)
        if truth:
            project.truth[name] = truth
            problems += check_bugs(project.benchmark, truth, document)
            problems += _check_commands(project, name, truth, document)
    project.unread_verdicts |= _files_of_cases(project, home / "verdicts", (".jsonl",), held, problems)


def _files_of_cases(
    project: Project, folder: Path, suffixes: tuple[str, ...], held: bool, problems: list[Problem]
) -> dict[str, Path]:
    files = files_by_id(folder, suffixes, problems)
    for name in sorted(files.keys() - project.cases.keys() - project.unreadable):
        # The held folder may be ahead of the public repository while a new case awaits its merge.
        if not held:
            remedy = suggest(name, project.cases, "add the case, or remove this file")
            problems.append(Problem(files[name], f"there is no case {quoted(name)}", remedy))
    return {
        name: path
        for name, path in files.items()
        if name in project.cases and project.cases[name].held == held
    }


def _check_commands(project: Project, name: str, truth: Truth, document: Document) -> list[Problem]:
    shared = shared_command(project, name)
    remedy = "give it a `command`, or give the case an `environment` that has a `test_command`"
    return [
        document.problem(("checks", kind), "it has no command", remedy)
        for kind, check in (truth.checks.both if truth.checks else {}).items()
        if not (check.command or shared)
    ]


def check_bugs(benchmark: Benchmark, truth: Truth, document: Document) -> list[Problem]:
    problems = []
    seen: dict[object, int] = {}
    for index, bug in enumerate(truth.bugs):
        at = ("bugs", index)
        problems += _check_facets(benchmark, bug, document, at)
        for number, location in enumerate(bug.locations):
            if given := location.track:
                field = (*at, "locations", number, "track")
                location.track = declared_name("track", given, benchmark.tracks, document, field, problems)
        if len(truth.bugs) == 1:
            break
        if seen.setdefault(bug.id.casefold(), index) != index:
            problems.append(
                document.problem((*at, "id"), f"two bugs have the id {quoted(bug.id)}", "rename one")
            )
        elif any(seen.setdefault((track, bug_key(bug, track)), index) != index for track in benchmark.tracks):
            problems.append(
                document.problem(at, "another bug has the same text and location", "merge or reword them")
            )
    return problems


def _check_facets(benchmark: Benchmark, bug: Bug, document: Document, at: FieldPath) -> list[Problem]:
    problems = []
    for key in bug.model_extra or ():
        if key not in benchmark.facets:
            remedy = suggest(
                key, [*Bug.model_fields, *benchmark.facets], "declare it under `facets` in benchmark.yaml"
            )
            problems.append(document.problem((*at, key), "unknown field", remedy))
    for facet, values in benchmark.facets.items():
        if values and (value := bug.facet(facet)) and not spelled_as(value, values):
            problems.append(
                document.problem((*at, facet), f"unknown value {quoted(value)}", suggest(value, values))
            )
    return problems
