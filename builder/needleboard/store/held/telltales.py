"""Find public fields by which the clean held cases can be told from those with bugs."""

from collections.abc import Callable, Collection, Iterator
from math import comb

from needleboard.formats.case import Case
from needleboard.formats.problems import Problem, quoted
from needleboard.store.project import Project

# How a case is set up. A value that only one kind of case has tells of every case that has it.
_SETUP: dict[str, Callable[[Case], object]] = {
    "diff": lambda case: bool(case.diff),
    "public_test": lambda case: bool(case.public_test),
    "prompt": lambda case: bool(case.prompt),
    "title": lambda case: bool(case.title and case.held),
    "scope": lambda case: bool(case.scope),
    "environment": lambda case: bool(case.environment),
    "private_code": lambda case: case.private_code,
}
# These differ from case to case anyway, so they tell only where they split the cases exactly.
_CONTENT = ("repo", "language", "prompt", "public_test", "environment", "draft")
_FEWEST_ALIKE = 3
# Sizes of scope tell if they do not overlap, and either lie this far apart or would seldom do so by chance.
_FAR_APART, _SELDOM = 1.5, 0.02
# Controls are at most a fifth of the held cases, and each is within this factor of the size of one with bugs.
BUGGY_PER_CONTROL, SIZE_RATIO = 4, 2


def fields_that_tell(project: Project, held: Collection[str]) -> Iterator[tuple[str, Problem]]:
    """Each field that tells on some track, with one of the clean cases there."""
    tracks = project.benchmark.tracks
    reported: set[str] = set()
    for track in tracks:
        names = [name for name in held if track in (project.cases[name].tracks or tracks)]
        clean = [name for name in names if not project.truth[name].counting_bugs]
        buggy = [name for name in names if project.truth[name].counting_bugs]
        if not (clean and buggy):
            continue
        kinds = [[project.cases[name] for name in kind] for kind in (clean, buggy)]
        for field in sorted(_telling(kinds[0], kinds[1], tracks) - reported):
            reported.add(field)
            cause = f"on track {quoted(track)}, this field sets clean held cases apart from those with bugs"
            remedy = "make clean cases like the others, or leave them out"
            yield clean[0], Problem(project.case_file(clean[0]), cause, remedy, field=field, private=True)


def _telling(clean: list[Case], buggy: list[Case], tracks: Collection[str]) -> set[str]:
    setup = _SETUP | {"tracks": lambda case: frozenset(case.tracks or tracks)}
    fields = {field for field, read in setup.items() if set(map(read, clean)) != set(map(read, buggy))}
    for field in _CONTENT:
        values = [[getattr(case, field) for case in kind] for kind in (clean, buggy)]
        alike = any(len(kind) >= _FEWEST_ALIKE and len(set(kind)) == 1 for kind in values)
        if alike and set(values[0]).isdisjoint(values[1]):
            fields.add(field)
    smaller, larger = sorted([len(case.scope) for case in kind] for kind in (clean, buggy))
    if max(smaller) < min(larger):
        by_chance = 2 / comb(len(clean) + len(buggy), len(clean))
        uniform = any(len(sizes) >= _FEWEST_ALIKE and len(set(sizes)) == 1 for sizes in (smaller, larger))
        if uniform or min(larger) >= _FAR_APART * max(smaller) or by_chance <= _SELDOM:
            fields.add("scope")
    return fields
