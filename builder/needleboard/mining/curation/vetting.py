"""Refuse drafts that are given away, or that would give a held case away."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from needleboard.formats.problems import DataError, Problem, raise_errors
from needleboard.mining.destination import NAME_HELD_FOLDER
from needleboard.mining.giveaways import Giveaways
from needleboard.mining.history.repository import open_repository
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.code.sources import read_sources
from needleboard.store.held.exposure import SET_APART, HeldAnswers, as_problems, exposures
from needleboard.store.held.telltales import fields_that_tell
from needleboard.store.project import Project


def refuse_giveaways(project: Project, names: list[str]) -> None:
    """Stop if accepting these drafts would expose a held case that is not exposed already."""
    held = {name for name, case in project.cases.items() if case.held}
    if project.open_only:
        cause = (
            "it shares its repository with held cases, and the held folder must show that it gives none away"
        )
        raise_errors(
            Problem(project.case_file(name), cause, NAME_HELD_FOLDER)
            for name in names
            if _shares_name(project, name, held)
        )
    elif held and names:
        raise_errors([*_exposed_by_files(project, names, held), *_exposed_by_commits(project, names, held)])


def _exposed_by_files(project: Project, names: list[str], held: set[str]) -> list[Problem]:
    files = {
        path
        for name in names
        for path in (
            project.case_file(name),
            project.truth_file(name),
            project.source(name),
            project.diff(name),
        )
    }
    earlier = [name for name in project.held_cases() if name not in names]
    told_before = {problem.field for _, problem in fields_that_tell(project, earlier)}
    found = [
        exposure
        for exposure in exposures(project)
        if (
            not held.isdisjoint(names) and exposure.problem.field not in told_before
            if exposure.kind == SET_APART
            else exposure.case in names or exposure.problem.file in files
        )
    ]
    return as_problems(project, found)


def _exposed_by_commits(project: Project, names: list[str], held: set[str]) -> Iterator[Problem]:
    """Open drafts are checked against all held cases, and held drafts against all open cases."""
    new = held.intersection(names)
    by_clone: dict[str, list[str]] = defaultdict(list)
    for name, case in project.cases.items():
        if case.clone and case.commit and not case.source and (new or name in names):
            by_clone[case.clone].append(name)
    for clone, cases in by_clone.items():
        folder = project.root / Path(clone).expanduser()
        told = _by_clone(project, folder, cases) if folder.is_dir() else _by_address(project, cases, held)
        for name, given_away in told:
            if given_away if name in names else given_away & new:
                cause = "its commit, compared with the held code, would give a held case away"
                yield Problem(project.case_file(name), cause, "reject the open draft, or the held ones")


def _by_clone(project: Project, folder: Path, names: list[str]) -> Iterator[tuple[str, set[str]]]:
    """Code that cannot be had gives nothing away, and `run` reports it."""
    with suppress(DataError), open_repository(folder) as repository:
        giveaways = Giveaways(repository, project)
        for name in names:
            with suppress(DataError):
                yield name, giveaways.by_commit(repository.resolve(str(project.cases[name].commit)))


def _by_address(project: Project, names: list[str], held: set[str]) -> Iterator[tuple[str, set[str]]]:
    """Code is fetched only from a repository that has held cases."""
    answers = HeldAnswers(project)
    with scratch_folder() as scratch:
        checkouts = Checkouts(project, scratch)
        for name in names:
            if _shares_name(project, name, held):
                checkouts.export(name, scratch / name)
                yield name, answers.given_away_by_code(read_sources(scratch / name))


def _shares_name(project: Project, name: str, held: set[str]) -> bool:
    return project.cases[name].repo.casefold() in {project.cases[other].repo.casefold() for other in held}
