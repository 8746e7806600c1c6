"""List a bug, with `counts: false`, in the other cases whose code has it. A finding of it is not false."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from needleboard.formats.fields import to_id
from needleboard.formats.limits import BUGS_PER_CASE
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.truth import Bug
from needleboard.store.project import Project
from needleboard.store.writing.editing import save_truth
from needleboard.store.writing.transaction import Transaction

from .case_files import CaseFiles, open_case_files
from .following import follow, on_same_lines, share_file_name

# The name of a case, and a bug that counts in it.
Counted = tuple[str, Bug]
_ORIGIN = "It counts in another case, and stands in this code too."


@dataclass
class Listings:
    """The cases whose truth changes, with the bugs that they gain, and warnings."""

    by_case: dict[str, list[Bug]] = field(default_factory=lambda: defaultdict(list))
    problems: list[Problem] = field(default_factory=list)

    def write(self, change: Transaction, project: Project) -> None:
        for name, listed in self.by_case.items():
            project.truth[name].bugs += listed
            save_truth(change, project, name)


def find_listings(project: Project, wanted: Iterable[tuple[Counted, str]]) -> Listings:
    """Look for each bug in the case that it is paired with. A held bug goes only into held cases."""
    listings, unreadable = Listings(), set[str | None]()
    with open_case_files(project) as files_of:
        for (name, bug), target in wanted:
            clones = {project.cases[case].clone for case in (name, target)}
            known = [*project.truth[target].bugs, *listings.by_case.get(target, ())]
            if clones & unreadable or not _may_list(project, name, target) or _is_among(name, bug, known):
                continue
            try:
                listing = _listing(project, name, bug, target, files_of)
            except DataError as error:
                unreadable |= clones - {None}
                cause = f"bugs cannot be followed between it and other cases: {error.problems[0].cause}"
                listings.problems.append(_warning(project, target, cause, "check `clone` and `commit`"))
                continue
            if listing and len(known) < BUGS_PER_CASE:
                listings.by_case[target].append(listing)
            elif listing:
                cause = f"its code has more known bugs than the {BUGS_PER_CASE} that it can list"
                listings.problems.append(_warning(project, target, cause, "give it a smaller `scope`"))
    return replace(listings, problems=list(dict.fromkeys(listings.problems)))


def reword_listings(project: Project, listings: Listings) -> None:
    """Give each listing the words that its bug has now."""
    cases = scored_cases(project)
    by_id: dict[str, list[Counted]] = defaultdict(list)
    for name in cases:
        for bug in project.truth[name].counting_bugs:
            by_id[listing_id(name, bug)].append((name, bug))
    unmined = [(name, bug) for bugs in by_id.values() for name, bug in bugs if not bug.mined]
    with open_case_files(project) as files_of:

        def renamed(target: str, listed: Bug) -> Iterator[Counted]:
            """The bugs that a listing may stand for, after `hold` has renamed the case in its id."""
            for name, bug in unmined:
                if listed.id.endswith(to_id(f"x-{bug.id}")[1:]) and _may_list(project, name, target):
                    with suppress(DataError):
                        if follow(bug, files_of(name), files_of(target)) == listed.locations:
                            yield name, bug

        for target in cases:
            bugs = project.truth[target].bugs
            for listed in (bug for bug in bugs if not bug.counts and bug.origin == _ORIGIN):
                words = _best_words(project, target, by_id.get(listed.id) or renamed(target, listed))
                if words and all(
                    (bug.description, bug.locations) != (words, listed.locations) for bug in bugs
                ):
                    listed.description = words
                    listings.by_case.setdefault(target, [])


def _best_words(project: Project, target: str, copies: Iterable[Counted]) -> str | None:
    """A mined bug has a copy on each track. Edited words come first, then those of the same track."""
    ranked = [
        (
            bool(bug.mined and bug.description == bug.mined.message),
            not shared_tracks(project, name, target),
            name,
            bug.description,
        )
        for name, bug in copies
        if bug.description and _may_list(project, name, target)
    ]
    return min(ranked)[-1] if ranked else None


def shared_tracks(project: Project, one: str, other: str) -> set[str]:
    tracks = project.benchmark.tracks
    return set(project.cases[one].tracks or tracks).intersection(project.cases[other].tracks or tracks)


def is_one_bug(project: Project, one: Counted, other: Counted, files_of: Callable[[str], CaseFiles]) -> bool:
    """Whether one bug is mined from a fix of the other's lines, as when a project fixes a promoted one."""
    (name, bug), (mined_name, mined) = sorted((one, other), key=lambda counted: bool(counted[1].mined))
    return (
        bool(mined.mined and not bug.mined)
        and share_file_name(bug, mined)
        # A bug that was promoted beside the mined one's listing was judged to be another.
        and not _is_among(mined_name, mined, project.truth[name].bugs)
        and on_same_lines(bug, files_of(name), mined, files_of(mined_name))
    )


def scored_cases(project: Project) -> list[str]:
    """The cases whose truth is loaded, without drafts and excluded ones."""
    return [
        name for name, truth in project.truth.items() if not (truth.excluded or project.cases[name].draft)
    ]


def _may_list(project: Project, name: str, target: str) -> bool:
    source, case = project.cases[name], project.cases[target]
    is_related = name != target and source.repo.casefold() == case.repo.casefold()
    return is_related and (case.held or not source.held)


def listing_id(name: str, bug: Bug) -> str:
    """The id of a bug where it is listed. The copies of a mined bug on different tracks share it."""
    return f"fix-{bug.mined.fix_commit[:12]}" if bug.mined else to_id(f"{name[:80]}-{bug.id}")


def _is_among(name: str, bug: Bug, known: list[Bug]) -> bool:
    return any(
        other.id.casefold() == listing_id(name, bug)
        or (bug.mined.fingerprint == other.mined.fingerprint if bug.mined and other.mined else False)
        or (not bug.mined and bug.description and bug.description == other.description)
        for other in known
    )


def _listing(
    project: Project, name: str, bug: Bug, target: str, files_of: Callable[[str], CaseFiles]
) -> Bug | None:
    scope = tuple(f"{part.removeprefix('./').rstrip('/')}/" for part in project.cases[target].scope)
    places = follow(bug, files_of(name), files_of(target))
    if not any(not scope or "./" in scope or f"{at.file}/".startswith(scope) for at in places):
        return None
    own = (other for other in project.truth[target].bugs if other.counts or other.mined)
    if any(is_one_bug(project, (name, bug), (target, other), files_of) for other in own):
        return None
    listing = Bug(
        id=listing_id(name, bug),
        description=bug.description,
        locations=places,
        counts=False,
        origin=_ORIGIN,
    )
    # The same words at the same lines are one bug to a judge, and would make the truth invalid.
    twins = (other for other in project.truth[target].bugs if other.description == bug.description)
    return None if any(other.locations == places for other in twins) else listing


def _warning(project: Project, name: str, cause: str, remedy: str) -> Problem:
    return Problem(
        project.case_file(name), cause, remedy, severity="warning", private=project.cases[name].held
    )
