"""Publish held cases: their truth and verdicts, private code, and every entry's rows."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from needleboard.formats.entries import ClosedEdition, Entries
from needleboard.formats.fields import fold
from needleboard.formats.limits import MIN_HELD
from needleboard.formats.problems import Problem, quoted, raise_errors, suggest
from needleboard.matching.cases import TrackJudge
from needleboard.store.held.exposure import as_problems, exposures
from needleboard.store.parsing.parse import load_yaml
from needleboard.store.project import Project, yaml_path
from needleboard.store.truth import changed_since_sealed
from needleboard.store.writing.editing import with_fields
from needleboard.store.writing.saving import yaml_text
from needleboard.store.writing.transaction import Transaction

from .encrypting import update_encrypted


def retire(change: Transaction, project: Project, names: list[str]) -> list[ClosedEdition]:
    """Returns the editions that this closes. The seals stay, so that anyone can check the truth."""
    held = project.held_cases()
    raise_errors(
        Problem("retire", f"{quoted(name)} is not a held case", suggest(name, held, "check its id"))
        for name in names
        if name not in held
    )
    raise_errors(changed_since_sealed(project) + _shared_code(project, names))
    known = {exposure.case for exposure in exposures(project)}
    too_few = _too_few_left(project, names)
    if closed := [_closing(project, *edition) for edition in editions_closed_by(project, names)]:
        record_closed_editions(change, project, closed)
    change.include(project.held_folder)
    for name in names:
        _publish(change, project, name)
    # The truth of one case can hold the fix of another.
    exposed = [found for found in exposures(project) if found.case not in known]
    raise_errors(too_few + as_problems(project, exposed))
    update_encrypted(change, project)
    return closed


def editions_closed_by(project: Project, retired: Collection[str]) -> dict[tuple[str, int], set[str]]:
    """The open editions that retiring these cases closes, by track and edition, with the cases that do so.

    An edition with held cases of its own stays open until one of them is retired. Any other closes with the
    first case that ranks it.
    """
    ever_held = {*project.held_cases(), *project.retired_cases()}
    closed_by = {}
    for track in sorted(project.benchmark.tracks):
        for edition in project.editions(track):
            ranking = ever_held & project.cases_of(track, edition).keys()
            own = {name for name in ranking if project.cases[name].edition == edition}
            if (closers := (own or ranking).intersection(retired)) and not project.closing(track, edition):
                closed_by[track, edition] = closers
    return closed_by


def record_closed_editions(change: Transaction, project: Project, closed: list[ClosedEdition]) -> None:
    """Add these to `closed` in benchmark/entries.yaml."""
    project.closed += closed
    if not (path := yaml_path(project.folder, "entries")).exists():
        change.write(path, yaml_text(Entries(closed=project.closed)))
    else:
        change.write(
            path, with_fields(path, load_yaml(Entries, path, [])[0] or Entries(), closed=project.closed)
        )


def _closing(project: Project, track: str, edition: int) -> ClosedEdition:
    entries = [
        name
        for name, bundle in project.bundles.items()
        if (bundle.submission.track, bundle.submission.edition) == (track, edition)
    ]
    held = [name for name, case in project.cases_of(track, edition).items() if case.held]
    return ClosedEdition(track=track, edition=edition, entries=entries, cases=held)


def _too_few_left(project: Project, names: list[str]) -> list[Problem]:
    """Errors if few cases would stay held. Subtracting retired cases from an old total gives theirs."""
    problems: dict[tuple[str, ...], Problem] = {}
    for track in project.benchmark.tracks:
        with_bugs = _held_with_bugs(project, track)
        for edition in project.editions(track):
            held = {name for name, case in project.cases_of(track, edition).items() if case.held}
            # Subtracting one edition's total from the next gives the total of the added cases.
            added = {name for name in held if project.cases[name].edition == edition}
            cells = _by_language(project, held, with_bugs) + _by_language(project, added, with_bugs)
            for group in (held, added, *cells):
                left = group.difference(names)
                if left and left != group and len(left & with_bugs) < MIN_HELD:
                    cause = (
                        f"it would leave fewer than {MIN_HELD} held cases with bugs for edition {edition} of "
                        f"{track}, or in one of its languages, so earlier totals would give them away"
                    )
                    remedy = f"retire fewer cases, or these too: {' '.join(sorted(left))}"
                    problems.setdefault(tuple(sorted(left)), Problem("retire", cause, remedy))
    return list(problems.values())


def _held_with_bugs(project: Project, track: str) -> set[str]:
    """The held cases that count in a track's totals. A fix track leaves out those that it cannot test."""
    judge = TrackJudge(project, track)
    cases = (judge.judge(name) for name, case in project.cases_of(track).items() if case.held)
    return {case.id for case in cases if not case.set_aside and judge.track.task.scored(case.bugs.values())}


def _by_language(project: Project, held: set[str], with_bugs: set[str]) -> list[set[str]]:
    """The groups that a breakdown by language may have shown. Anyone can see each case's language."""
    by_language = defaultdict(set)
    for name in sorted(held):
        by_language[fold(project.cases[name].language)].add(name)
    large = [names for names in by_language.values() if len(names & with_bugs) >= MIN_HELD]
    rest = held.difference(*large)
    return large + ([rest] if len(rest & with_bugs) >= MIN_HELD else [rest | names for names in large])


def _shared_code(project: Project, names: list[str]) -> list[Problem]:
    published = {project.source(name): name for name in names if project.cases[name].private_code}
    return [
        Problem(
            project.case_file(name),
            f"its private code is that of {quoted(twin)} too",
            "retire both, or neither",
        )
        for name in project.held_cases()
        if name not in names and (twin := published.get(project.source(name)))
    ]


def _publish(change: Transaction, project: Project, name: str) -> None:
    case, home = project.cases[name], project.home(name)
    private = [project.truth_file(name), project.verdict_file(name)]
    private += filter(None, (project.source(name), project.diff(name)) if case.private_code else ())
    for path in private:
        for file in filter(Path.is_file, (path, *path.rglob("*"))):
            change.write(project.folder / file.relative_to(home), file.read_bytes())
    fields = {"held": False} | ({"private_code": False} if case.private_code else {})
    change.write(project.case_file(name), with_fields(project.case_file(name), case, **fields))
    for path in private:
        change.remove(path)
