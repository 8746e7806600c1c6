"""Who may enter for an organization, and how often, since each entry's totals tell it of the held truth."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from needleboard.formats.arrivals import LIMIT_DAYS, Arrival
from needleboard.formats.bundle import Bundle, Submission
from needleboard.formats.fields import fold, is_id
from needleboard.formats.problems import Problem, quoted
from needleboard.store.parsing.parse import load_yaml
from needleboard.store.project import Project, yaml_path
from needleboard.store.revisions import outlines

from .arrivals import has_arrived, results_key, unrecorded_arrivals

_WHICH_CAME_FIRST = (
    "send fewer or, as a maintainer, record which came first with `needleboard rescore --update`"
)


class Admissions(NamedTuple):
    """The vendors' arrivals that count, and a cause and remedy for each refused one, by entry and results."""

    admitted: list[Arrival]
    refused: dict[tuple[str, str], tuple[str, str]]


def admissions(project: Project, unrecorded: list[Arrival]) -> Admissions:
    """Admit or refuse each arrival by those before it, so that no later one can take its place."""
    # An entry that is in a revision met the rules of its day, so its first arrival is always admitted.
    excused = {name for revision in outlines(project) for name in revision.organizations}
    undated: dict[str, list[Arrival]] = defaultdict(list)
    for arrival in unrecorded:
        if _is_vendors(project, arrival) and arrival.submission not in excused:
            undated[fold(arrival.organization)].append(arrival)
    admitted: dict[str, list[Arrival]] = defaultdict(list)
    refused = {}
    for arrival in (one for one in (*project.arrivals, *unrecorded) if _is_vendors(project, one)):
        earlier, unordered = admitted[fold(arrival.organization)], undated[fold(arrival.organization)]
        fault = _from_a_stranger(project, arrival, earlier) or _over_the_limit(project, arrival, earlier)
        # Nothing tells which of the undated came first, so each has to fit beside all of the others.
        if not fault and arrival in unordered:
            fault = _over_the_limit(project, arrival, earlier + unordered)
            fault = fault and (fault[0], _WHICH_CAME_FIRST)
        if fault and arrival.submission not in excused:
            refused[arrival.submission, arrival.results] = fault
        else:
            earlier.append(arrival)
        excused.discard(arrival.submission)
    return Admissions([arrival for own in admitted.values() for arrival in own], refused)


def _is_vendors(project: Project, arrival: Arrival) -> bool:
    """Whether a vendor ran the entry. Only those are limited, as the maintainers know the truth already."""
    return project.record(arrival.submission).run_by == "vendor"


def accounts_of(project: Project, organization: str, admitted: Iterable[Arrival]) -> set[str]:
    """An organization's accounts: the senders of its `admitted` arrivals, and any that maintainers added."""
    added = (logins for name, logins in project.organizations.items() if fold(name) == fold(organization))
    accounts = [*(arrival.account for arrival in admitted), *(login for logins in added for login in logins)]
    return {fold(account) for account in accounts if account}


def _from_a_stranger(project: Project, arrival: Arrival, earlier: list[Arrival]) -> tuple[str, str] | None:
    owners = accounts_of(project, arrival.organization, earlier)
    if not (arrival.account and owners) or fold(arrival.account) in owners:
        return None
    return stranger(arrival.account, arrival.organization)


def stranger(account: str, organization: str) -> tuple[str, str]:
    """The cause and the remedy for an account that does not belong to the organization."""
    remedy = "ask the maintainers to add it under `organizations` in benchmark/entries.yaml"
    return f"{quoted(account)} is not an account of {quoted(organization)}", remedy


def _over_the_limit(project: Project, arrival: Arrival, others: list[Arrival]) -> tuple[str, str] | None:
    limit, period = project.benchmark.entries_per_organization, datetime.timedelta(LIMIT_DAYS)
    if len(others) < limit or not _has_held_cases(project, arrival.track):
        return None
    recent = {
        (other.submission, other.results): other.date
        for other in others
        if other is not arrival
        and _limit_key(other) == _limit_key(arrival)
        and arrival.date - other.date < period
    }
    if len(recent) < limit:
        return None
    names = ", ".join(sorted([arrival.submission, *(name for name, _ in recent)]))
    cause = (
        f"{len(recent) + 1} entries on this board in {LIMIT_DAYS} days ({names}), and the limit is {limit}"
    )
    free = sorted(recent.values())[-limit] + period
    return cause, f"enter it under a new id from {free}, or ask to have `entries_per_organization` raised"


def _limit_key(arrival: Arrival) -> object:
    """A key that is equal for the arrivals that share one limit."""
    conditions = {fold(name): fold(value) for name, value in arrival.conditions.items()}
    return fold(arrival.organization), fold(arrival.track), arrival.edition, conditions


def _has_held_cases(project: Project, track: str) -> bool:
    """Whether a track has held or retired cases.

    Retiring must not let in entries that were over the limit.
    """
    return not project.ever_held().isdisjoint(project.cases_of(track))


def not_admitted(project: Project, chosen: dict[str, Path], unrecorded: list[Arrival]) -> list[Problem]:
    """An error for each chosen entry that is refused."""
    refused = admissions(project, unrecorded).refused
    return [
        Problem(yaml_path(chosen[name], "submission"), *fault, field="organization")
        for name in sorted({name for name, _ in refused} & chosen.keys() & project.bundles.keys())
        if (fault := refused.get((name, results_key(project, project.bundles[name]))))
    ]


def set_aside_unrecorded(project: Project) -> None:
    """Set aside the entries with no recorded arrival that may be over the limit.

    Scoring reads no clock, so they are taken to have arrived on the last day on record.
    """
    days = [*(one.date for one in project.arrivals), *(one.date for one in outlines(project))]
    unrecorded = unrecorded_arrivals(project, project.bundles.values(), max(days, default=datetime.date.min))
    folders = {one.submission: project.root / "submissions" / one.submission for one in unrecorded}
    for problem in not_admitted(project, folders, unrecorded):
        project.set_aside(Path(problem.file).parent.name, [problem])


def yet_to_arrive(project: Project, folders: dict[str, Path]) -> Iterable[Bundle]:
    """The entries in these folders that have no arrival, without their rows."""
    for name, folder in folders.items():
        path = yaml_path(folder, "submission")
        is_new = is_id(name) and not (has_arrived(project, name) or folder.is_symlink() or path.is_symlink())
        if is_new and (submission := load_yaml(Submission, path, [])[0]):
            yield Bundle(name, submission, [])
