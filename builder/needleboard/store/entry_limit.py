"""How many entries an organization may have on a board. Each one's totals tell it more of the held truth."""

from collections import defaultdict
from math import inf
from pathlib import Path

from needleboard.formats.bundle import Submission
from needleboard.formats.fields import fold
from needleboard.formats.problems import Problem

from .arrivals import arrival_order
from .parse import load_yaml
from .project import Project, yaml_path


def over_the_limit(project: Project, chosen: dict[str, Path], others: dict[str, Path]) -> list[Problem]:
    """An error for each chosen entry that came after its organization had used up the limit."""
    problems = []
    limit = project.benchmark.entries_per_organization
    remedy = "wait for the next edition, or ask the maintainers to raise `entries_per_organization`"
    too_many = [names for names in _by_organization_and_board(project, others) if len(names) > limit]
    arrivals = arrival_order(project, [name for names in too_many for name in names]) if too_many else {}
    for names in too_many:
        cause = f"{len(names)} entries on this board ({', '.join(sorted(names))}), and the limit is {limit}"
        problems += [
            Problem(yaml_path(chosen[name], "submission"), cause, remedy, field="organization")
            for name in sorted(names, key=lambda name: (arrivals[name], name in chosen, name))[limit:]
            # One that is in a revision was within the limit of its day.
            if name in chosen and arrivals[name][0] == inf
        ]
    return problems


def _by_organization_and_board(project: Project, others: dict[str, Path]) -> list[list[str]]:
    cases = [project.cases[name] for name in project.held_cases()]
    tracks = {fold(track) for track in project.benchmark.tracks if any(case.is_in(track) for case in cases)}
    submissions = {name: bundle.submission for name, bundle in project.bundles.items()}
    for name, folder in others.items() if tracks else ():
        path = yaml_path(folder, "submission")
        if not (folder.is_symlink() or path.is_symlink()) and (other := load_yaml(Submission, path, [])[0]):
            submissions[name] = other
    groups = defaultdict(list)
    for name, entry in submissions.items():
        # The maintainers know the truth already, so their runs cannot probe it.
        if fold(entry.track) in tracks and project.record(name).run_by == "vendor":
            conditions = frozenset((fold(key), fold(value)) for key, value in entry.conditions.items())
            groups[fold(entry.organization), fold(entry.track), entry.edition, conditions].append(name)
    return list(groups.values())
