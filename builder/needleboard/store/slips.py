"""Warn of what is valid but probably a slip, and would change scores or breakdowns."""

from collections import defaultdict
from difflib import get_close_matches

from needleboard.formats.fields import fold
from needleboard.formats.problems import Problem, quoted
from needleboard.formats.truth import SEVERITIES

from .held.telltales import unlike_controls
from .project import Project, yaml_path


def likely_slips(project: Project) -> list[Problem]:
    checks = (unstated_diffs, _misspelt_labels, _repeated_fixes, unlike_controls)
    return [problem for check in checks for problem in check(project)]


def unstated_diffs(project: Project) -> list[Problem]:
    cause = "its cases have diffs, and it does not say whether tools get them, so they do not"
    remedy = "add `shows_diff: true` if a change is to be reviewed, and otherwise `shows_diff: false`"
    return [
        Problem(yaml_path(project.folder, "benchmark"), cause, remedy, None, f"tracks.{name}", "warning")
        for name, track in project.benchmark.tracks.items()
        if track.shows_diff is None and not track.task.takes_patches
        if any(case.diff and (case.source or case.clone) for case in project.cases_of(name).values())
    ]


def _misspelt_labels(project: Project) -> list[Problem]:
    """Warn of labels that nearly match a usual one. Others pass, as an undeclared label may be anything."""
    usual = {"severity": SEVERITIES, "category": list(map(fold, project.benchmark.categories))}
    problems = []
    for facet in usual.keys() - {name for name, values in project.benchmark.facets.items() if values}:
        for name, truth in project.truth.items():
            for label in {fold(bug.facet(facet) or "") for bug in truth.bugs} - {"", *usual[facet]}:
                if meant := get_close_matches(label, usual[facet], n=1, cutoff=0.7):
                    remedy = f"did you mean {quoted(meant[0])}? If not, declare it under `facets`"
                    problems.append(_warning(project, [name], f"unusual {facet} {quoted(label)}", remedy))
    return problems


def _repeated_fixes(project: Project) -> list[Problem]:
    cases_with: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for name, truth in project.truth.items():
        case = project.cases[name]
        for fix in {_changed_lines(bug.fix or "") for bug in truth.counting_bugs if not truth.excluded} - {
            ""
        }:
            for track in filter(case.is_in, project.benchmark.tracks):
                cases_with[track, case.repo, fix].append(name)
    remedy = "if it is one bug, give it `counts: false` in all but one case"
    return [
        _warning(
            project, names, f"a bug has the same fix as one of {quoted(names[0])}, so it counts twice", remedy
        )
        for names in cases_with.values()
        if len(names) > 1
    ]


def _changed_lines(fix: str) -> str:
    """A fix's changed lines and file names, without numbers or context, which differ between versions."""
    return "\n".join(line.rstrip() for line in fix.splitlines() if line.startswith(("+", "-")))


def _warning(project: Project, cases: list[str], cause: str, remedy: str) -> Problem:
    private = any(project.cases[name].held for name in cases)
    return Problem(project.truth_file(cases[-1]), cause, remedy, severity="warning", private=private)
