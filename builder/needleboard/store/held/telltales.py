"""Find public fields by which the clean held cases can be told from those with bugs."""

from collections.abc import Callable, Collection, Iterator
from math import comb
from operator import attrgetter
from pathlib import PurePosixPath

from needleboard.formats.case import Case
from needleboard.formats.problems import Problem, quoted
from needleboard.store.code.sources import read_sources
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
_CONTENT: dict[str, Callable[[Case], object]] = {
    name: attrgetter(name) for name in ("repo", "language", "prompt", "public_test", "environment", "draft")
} | {"lines": lambda case: any(not at.track for at in case.lines)}
_FEWEST_ALIKE = 3
# Sizes of scope tell if they do not overlap, and either lie this far apart or would seldom do so by chance.
_FAR_APART, _SELDOM = 1.5, 0.02
# Controls are at most a fifth of the held cases, and each is within this factor of the size of one with bugs.
BUGGY_PER_CONTROL, SIZE_RATIO = 4, 2
_MUCH_SMALLER = 2 * SIZE_RATIO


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


def unlike_controls(project: Project) -> Iterator[Problem]:
    """A warning for each clean held case whose code is of a kind, or a size, that no case with bugs has."""
    held = [name for name in project.truth if project.cases[name].held and not project.truth[name].excluded]
    clean = [name for name in held if not project.truth[name].counting_bugs]
    sizes = _lines_in_scope(project, held) if clean else {}
    buggy = sizes.keys() - clean
    endings = {ending for name in buggy for ending in file_endings(project.cases[name].scope)}
    for name in sorted(sizes.keys() & clean) if buggy else ():
        if endings.isdisjoint(file_endings(project.cases[name].scope)):
            cause = "no held case with bugs has this kind of file"
        elif sizes[name] * _MUCH_SMALLER < min(sizes[other] for other in buggy):
            cause = "it has far fewer lines than any held case with bugs"
        else:
            continue
        yield Problem(
            project.case_file(name),
            f"anyone can guess that this case is clean, since {cause}",
            "give it code like that of the others, or leave it out",
            field="scope",
            severity="warning",
            private=True,
        )


def file_endings(paths: Collection[str]) -> set[str]:
    return {PurePosixPath(path).suffix for path in paths}


def _lines_in_scope(project: Project, names: list[str]) -> dict[str, int]:
    """The size of each of these cases whose scope is a list of files in its source."""
    sizes = {}
    for name in names:
        case, source = project.cases[name], project.source(name)
        files = dict(read_sources(source, case.scope)) if source and source.exists() else {}
        if case.scope and files.keys() >= set(case.scope):
            stretches = sum((at.end_line or at.line) - at.line + 1 for at in case.lines if at.line)
            sizes[name] = stretches or sum(len(content.splitlines()) for content in files.values())
    return sizes


def _telling(clean: list[Case], buggy: list[Case], tracks: Collection[str]) -> set[str]:
    setup = _SETUP | {"tracks": lambda case: frozenset(case.tracks or tracks)}
    fields = {field for field, read in setup.items() if set(map(read, clean)) != set(map(read, buggy))}
    for field, read in _CONTENT.items():
        values = [[*map(read, kind)] for kind in (clean, buggy)]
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
