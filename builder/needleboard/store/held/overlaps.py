"""Tracks whose held cases are nearly the same, so that one's totals less the other's tell of a few cases."""

from collections.abc import Collection
from itertools import combinations

from needleboard.formats.limits import MIN_HELD
from needleboard.formats.problems import Problem, quoted
from needleboard.store.project import Project


def too_close(ours: set[str], theirs: set[str], with_bugs: set[str]) -> bool:
    return bool(ours & theirs) and ours != theirs and len((ours ^ theirs) & with_bugs) < MIN_HELD


def overlapping_tracks(project: Project, to_hold: Collection[str] = ()) -> list[Problem]:
    """An error for each two tracks whose held cases differ too little.

    A case whose truth is not loaded is taken to have bugs.
    """
    held, problems = {*project.held_cases(), *to_hold}, []
    for tracks in combinations(project.benchmark.tracks, 2) if held else ():
        for edition in sorted({edition for track in tracks for edition in project.editions(track)}):
            sets = [held & project.cases_of(track, edition).keys() for track in tracks]
            with_bugs = [_with_bugs(project, *of_track) for of_track in zip(tracks, sets, strict=True)]
            # A board with fewer than `MIN_HELD` such cases publishes no totals anyway.
            if min(map(len, with_bugs)) >= MIN_HELD and too_close(sets[0], sets[1], set().union(*with_bugs)):
                cause = (
                    f"in edition {edition}, the held cases of {quoted(tracks[0])} and {quoted(tracks[1])} "
                    f"differ by fewer than {MIN_HELD} with bugs, so only the first can be ranked"
                )
                remedy = f"give both tracks the same held cases, or let at least {MIN_HELD} with bugs differ"
                problems.append(Problem(project.folder / "benchmark.yaml", cause, remedy, field="tracks"))
                break
    return problems


def _with_bugs(project: Project, track: str, names: set[str]) -> set[str]:
    scored = project.benchmark.tracks[track].task.scored
    return {
        name
        for name in names
        if (truth := project.truth.get(name)) is None or (scored(truth.bugs) and not truth.excluded)
    }
