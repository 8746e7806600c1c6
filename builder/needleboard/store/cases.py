"""The public half of a benchmark: settings, cases, entry records, arrivals and seals."""

from collections.abc import Iterator
from pathlib import Path

from needleboard.formats.arrivals import Arrivals
from needleboard.formats.benchmark import Benchmark, Track
from needleboard.formats.case import HISTORY_FIELDS, Case
from needleboard.formats.entries import Entries
from needleboard.formats.problems import DataError, Problem, quoted, raise_errors, refusal, suggest
from needleboard.formats.seals import Seals

from .code.environments import dockerfile_fault
from .code.sources import history_in
from .editions import kept_rules
from .parsing.document import Document, FieldPath
from .parsing.files import files_by_id, spelled_as
from .parsing.parse import load_yaml
from .project import Project, yaml_path
from .writing.transaction import refuse_half_changed

YAML = (".yaml", ".yml")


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
    if (path := yaml_path(project.folder, "entries")).exists():
        said = load_yaml(Entries, path, problems)[0] or Entries()
        project.records, project.organizations, project.closed = said.entries, said.organizations, said.closed
    if project.arrivals_file.exists():
        project.arrivals = (load_yaml(Arrivals, project.arrivals_file, problems)[0] or Arrivals()).arrivals
    if (path := project.folder / "seals.yaml").exists():
        seals, _ = load_yaml(Seals, path, problems)
        project.seals = seals.seals if seals else {}
    project.kept_rules = kept_rules(project)
    return project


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


def _check_case(project: Project, case: Case, document: Document) -> list[Problem]:
    problems = []
    tracks = project.benchmark.tracks
    for index, given in enumerate(case.tracks or []):
        if case.tracks and (track := spelled_as(given, tracks)):
            case.tracks[index] = track
        else:
            problems.append(
                document.problem(("tracks", index), f"unknown track {quoted(given)}", suggest(given, tracks))
            )
    if case.environment:
        environments = project.benchmark.environments
        if environment := spelled_as(case.environment, environments):
            case.environment = environment
        else:
            remedy = suggest(case.environment, environments, "add it to `environments` in benchmark.yaml")
            cause = f"unknown environment {quoted(case.environment)}"
            problems.append(document.problem(("environment",), cause, remedy))
    problems += [
        document.problem(("commits", track), f"unknown track {quoted(track)}", suggest(track, tracks))
        for track in case.commits
        if track not in tracks
    ]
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
