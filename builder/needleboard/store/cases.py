"""The public half of a benchmark: settings, cases, entry records, arrivals and seals."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from needleboard.formats.arrivals import Arrival, Arrivals
from needleboard.formats.benchmark import Benchmark, Track
from needleboard.formats.case import HISTORY_FIELDS, Case
from needleboard.formats.entries import ClosedEdition, Entries
from needleboard.formats.problems import DataError, Problem, quoted, raise_errors, refusal, suggest
from needleboard.formats.seals import Seals

from .code.environments import dockerfile_fault
from .code.sources import history_in
from .editions import kept_rules
from .parsing.document import Document, FieldPath
from .parsing.files import files_by_id, spelled_as, visible
from .parsing.parse import load_yaml
from .project import Project, yaml_path
from .writing.transaction import refuse_half_changed

YAML = (".yaml", ".yml")
_OPTIONAL = re.compile(r"(?:(entries|repositories|arrivals|seals)\.ya?ml|(rejected)\.txt)(?:\.txt)?")


def load_cases(root: Path, problems: list[Problem]) -> Project:
    """A project without bundles or truth. Raises DataError only when the settings are unusable."""
    refuse_half_changed(root)
    project = Project(root, _load_settings(yaml_path(root / "benchmark", "benchmark"), problems))
    for name, path in files_by_id(project.folder / "cases", YAML, problems).items():
        case, document = load_yaml(Case, path, problems)
        if case is None:
            project.unreadable.add(name)
        else:
            project.cases[name] = case
            problems += _check_case(project, case, document)
    problems += _misnamed_files(project)
    if (path := yaml_path(project.folder, "entries")).exists():
        said = load_yaml(Entries, path, problems)[0] or Entries()
        project.records, project.organizations, project.closed = said.entries, said.organizations, said.closed
        spelling = {name.casefold(): name for name in project.cases}
        for closed in said.closed:
            closed.cases = [spelling.get(name.casefold(), name) for name in closed.cases]
    if project.arrivals_file.exists():
        project.arrivals = (load_yaml(Arrivals, project.arrivals_file, problems)[0] or Arrivals()).arrivals
    records: list[ClosedEdition | Arrival] = [*project.closed, *project.arrivals]
    for record in records:
        record.track = spelled_as(record.track, project.benchmark.tracks) or record.track
    if (path := project.folder / "seals.yaml").exists():
        seals, _ = load_yaml(Seals, path, problems)
        project.seals = seals.seals if seals else {}
    project.kept_rules = kept_rules(project)
    return project


def _misnamed_files(project: Project) -> Iterator[Problem]:
    """An optional file under a near name, such as `Entries.yaml` or Notepad's `entries.yaml.txt`."""
    read = {name: yaml_path(project.folder, name).name for name in ("entries", "repositories")}
    read |= {"arrivals": "arrivals.yaml", "seals": "seals.yaml", "rejected": "rejected.txt"}
    for path in visible(project.folder):
        if (near := _OPTIONAL.fullmatch(path.name.lower())) and (
            name := read[near[1] or near[2]]
        ) != path.name:
            yield Problem(path, "this file would not be read", f"name it {name}, or move it")


def _load_settings(path: Path, problems: list[Problem]) -> Benchmark:
    if not path.exists():
        remedy = "name a benchmark's repository with --root, or make one with `needleboard init DIR`"
        raise refusal(path, "there is no benchmark here", remedy)
    benchmark, document = load_yaml(Benchmark, path, problems)
    if benchmark is None:
        raise DataError(*problems)
    for name, track in benchmark.tracks.items():
        if (first := spelled_as(name, benchmark.tracks)) != name:
            cause = f"differs from {quoted(first)} only in letter case"
            problems.append(document.problem(("tracks", name), cause, "rename one of them"))
        problems += [
            document.problem(("tracks", name, "conditions", condition), "it has no values", "list them")
            for condition, values in track.conditions.items()
            if not values
        ]
        problems += _check_prompts(track, ("tracks", name, "condition_prompts"), document)
    for name, environment in benchmark.environments.items():
        if (first := spelled_as(name, benchmark.environments)) != name:
            cause = f"differs from {quoted(first)} only in letter case"
            problems.append(document.problem(("environments", name), cause, "rename one of them"))
        if environment.dockerfile and (fault := dockerfile_fault(path.parent, environment.dockerfile)):
            problems.append(document.problem(("environments", name, "dockerfile"), *fault))
    return benchmark


def _check_prompts(track: Track, at: FieldPath, document: Document) -> Iterator[Problem]:
    """Errors for unknown conditions and values. A misspelt one would add no text, and nobody would notice."""
    for given, by_value in track.condition_prompts.items():
        if (name := spelled_as(given, track.conditions)) is None:
            remedy = suggest(given, track.conditions, "declare it under `conditions`")
            yield document.problem((*at, given), "unknown condition", remedy)
            continue
        for value in by_value:
            if not spelled_as(value, track.conditions[name]):
                yield document.problem(
                    (*at, given, value), "unknown value", suggest(value, track.conditions[name])
                )


def declared_name(
    kind: str, given: str, known: Collection[str], document: Document, at: FieldPath, problems: list[Problem]
) -> str:
    """A track or an environment as benchmark.yaml spells it. An unknown one is added to `problems`."""
    if (name := spelled_as(given, known)) is None:
        remedy = suggest(given, known, None if known else f"add it to `{kind}s` in benchmark.yaml")
        problems.append(document.problem(at, f"unknown {kind} {quoted(given)}", remedy))
    return name or given


def _check_case(project: Project, case: Case, document: Document) -> list[Problem]:
    problems: list[Problem] = []

    def track(given: str, *at: str | int) -> str:
        return declared_name("track", given, project.benchmark.tracks, document, at, problems)

    if case.tracks:
        case.tracks[:] = [track(given, "tracks", index) for index, given in enumerate(case.tracks)]
    if case.commits:
        case.commits = {track(given, "commits", given): commit for given, commit in case.commits.items()}
    for index, stretch in enumerate(case.lines):
        if stretch.track:
            stretch.track = track(stretch.track, "lines", index, "track")
    if case.environment:
        known, at = project.benchmark.environments, ("environment",)
        case.environment = declared_name("environment", case.environment, known, document, at, problems)
    for field, relative in (("source", case.source), ("diff", case.diff)):
        if relative and not case.private_code and not (project.folder / relative).exists():
            remedy = "give its path from the benchmark/ folder"
            problems.append(document.problem((field,), f"{quoted(relative)} does not exist", remedy))
    if case.private_code and not case.held:
        problems.append(document.problem(("private_code",), "only a held case has private code", "remove it"))
    return problems + (_check_held(project, case, document) if case.held else [])


def _check_held(project: Project, case: Case, document: Document) -> list[Problem]:
    cause = "a held case must not point at its history, where the fix follows"
    remedy = "remove it and give a snapshot as `source`, as `needleboard hold` does"
    named = [field for field in HISTORY_FIELDS if getattr(case, field)]
    problems = [document.problem((field,), cause, remedy) for field in named]
    if case.source and (history := history_in(project.folder / case.source)):
        problems.append(document.problem(("source",), cause, f"remove {quoted(history)} from the snapshot"))
    return problems


def load_valid_cases(root: Path) -> Project:
    """The project with only its cases, for a command that needs no truth. Raises DataError on any error."""
    problems: list[Problem] = []
    project = load_cases(root, problems)
    raise_errors(problems)
    return project
