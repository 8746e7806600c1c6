"""List a bug, with `counts: false`, in the other cases whose code has it. A finding of it is not false."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from needleboard.formats.fields import to_id
from needleboard.formats.limits import BUGS_PER_CASE
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.truth import Bug

from .case_files import CaseFiles, open_case_files
from .editing import with_changes
from .following import follow
from .project import Project
from .transaction import Transaction

# A bug, after the name of the case in which it counts.
Counted = tuple[str, Bug]


@dataclass
class Listings:
    """The bugs that cases are to gain, and warnings of what could not be followed."""

    by_case: dict[str, list[Bug]] = field(default_factory=lambda: defaultdict(list))
    problems: list[Problem] = field(default_factory=list)

    def write(self, change: Transaction, project: Project) -> None:
        for name, listed in self.by_case.items():
            path, truth = project.truth_file(name), project.truth[name]
            change.include(project.home(name))
            truth.bugs += listed
            change.write(path, with_changes(path, truth).text)


def find_listings(project: Project, wanted: Iterable[tuple[Counted, str]]) -> Listings:
    """Follow each bug into the case beside it. A held bug is only ever followed into held cases."""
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


def scored_cases(project: Project) -> list[str]:
    """Those whose truth is at hand and in use."""
    return [
        name for name, truth in project.truth.items() if not (truth.excluded or project.cases[name].draft)
    ]


def _may_list(project: Project, name: str, target: str) -> bool:
    source, case = project.cases[name], project.cases[target]
    is_related = name != target and source.repo.casefold() == case.repo.casefold()
    return is_related and (case.held or not source.held)


def listing_id(name: str, bug: Bug) -> str:
    """The same for a mined bug on every track."""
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
    listing = Bug(
        id=listing_id(name, bug),
        description=bug.description,
        locations=places,
        counts=False,
        origin="It counts in another case, and stands in this code too.",
    )
    # The same words at the same lines are one bug to a judge, and would make the truth invalid.
    twins = (other for other in project.truth[target].bugs if other.description == bug.description)
    return None if any(other.locations == places for other in twins) else listing


def _warning(project: Project, name: str, cause: str, remedy: str) -> Problem:
    return Problem(
        project.case_file(name), cause, remedy, severity="warning", private=project.cases[name].held
    )
