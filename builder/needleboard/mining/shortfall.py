"""What gap a benchmark's cases can detect, and how many more cases a smaller gap needs."""

from collections.abc import Iterator

from needleboard.formats.limits import MIN_HELD
from needleboard.formats.text import counted
from needleboard.public.log import Log
from needleboard.scoring.stats.comparison import MIN_CASES
from needleboard.scoring.stats.planning import cases_needed, detectable_gap
from needleboard.store.project import Project

# `mine` makes at most a fifth of its held cases controls.
_SHARE_WITH_BUGS = 0.8


def shortfall(project: Project, points: int) -> Iterator[str]:
    """A few sentences on each track, with its drafts. `points` is the gap that the maintainer wants."""
    log, is_estimate = Log(project), False
    for name, track in project.benchmark.tracks.items():
        cases = [
            case
            for case, truth in project.truth.items()
            if name in (project.cases[case].tracks or [name]) and not truth.excluded
        ]
        # Where a track has held cases, they alone decide its ranks.
        held = [case for case in cases if project.cases[case].held]
        if held and not log.is_complete:
            is_estimate = True
            public = [one for one in project.cases.values() if one.held and name in (one.tracks or [name])]
            targets = [1] * round(len(public) * _SHARE_WITH_BUGS)
        else:
            bugs = (len(project.truth[case].counting_bugs) for case in held or cases)
            targets = [1 if track.task.takes_patches else number for number in bugs if number]
        if targets:
            number = counted(len(targets), "held case" if held else "case")
            about = "about " if held and not log.is_complete else ""
            yield f"{name} has {about}{number} with bugs, drafts included. {_reach(targets, points)}"
            if held and len(targets) < MIN_HELD:
                yield f"A site shows no totals of fewer than {MIN_HELD} held cases with bugs."
    if is_estimate:
        yield "That takes four held cases in five to have one bug. Your own terminal shows the real figures."


def _reach(targets: list[int], points: int) -> str:
    gap = round(100 * detectable_gap(targets))
    if len(targets) < MIN_CASES:
        now = f"A ranking needs {MIN_CASES - len(targets)} more"
    else:
        now = f"They can detect a gap of about {gap} points" if gap < 100 else "They can detect no gap"
    if gap <= points and len(targets) >= MIN_CASES:
        return f"{now}."
    more = max(cases_needed(targets, points / 100), MIN_CASES) - len(targets)
    return f"{now}; a gap of {counted(points, 'point')} needs about {more:,} more."
