"""When entries came in, according to arrivals.yaml and the revisions. Git has no say here."""

import datetime
from collections.abc import Iterable
from math import inf

from needleboard.formats.arrivals import Arrival
from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import fold
from needleboard.formats.keys import key_of_all, work_key
from needleboard.store.project import Project
from needleboard.store.revisions import outlines


def results_key(project: Project, bundle: Bundle) -> str:
    """The digest of an entry's results on held cases. A new key or a retirement does not change it."""
    encrypted = bundle.manifest.digests if bundle.manifest else {}
    rows = bundle.rows_on(project.ever_held() - encrypted.keys())
    readable = (
        # A row's patch is missing where the bundle is invalid.
        f"{row.numbered(row.case)} {row.status} {work_key(bundle, row)}"
        for row in rows
        if not row.patch or row.patch in bundle.patches
    )
    return key_of_all([*map(" ".join, encrypted.items()), *readable])


def arrival_of(project: Project, bundle: Bundle) -> Arrival | None:
    """The record of the results that the entry has now."""
    own = [arrival for arrival in project.arrivals if arrival.submission == bundle.id]
    results = own and results_key(project, bundle)
    return next((arrival for arrival in own if arrival.results == results), None)


def is_late(project: Project, bundle: Bundle) -> bool:
    """Whether the entry, or the results that it has now, came after its edition closed."""
    if (closed := project.closing(bundle.submission.track, bundle.submission.edition)) is None:
        return False
    arrival = arrival_of(project, bundle)
    return bundle.id not in closed.entries or (arrival.late if arrival else has_arrived(project, bundle.id))


def has_arrived(project: Project, name: str) -> bool:
    return any(arrival.submission == name for arrival in project.arrivals)


def unrecorded_arrivals(project: Project, bundles: Iterable[Bundle], today: datetime.date) -> list[Arrival]:
    """The records that these bundles lack, in the given order."""
    return [
        Arrival(
            submission=bundle.id,
            results=results_key(project, bundle),
            date=today,
            late=has_arrived(project, bundle.id) and is_late(project, bundle),
            **bundle.submission.model_dump(include={"organization", "track", "edition", "conditions"}),
        )
        for bundle in bundles
        if not arrival_of(project, bundle)
    ]


def arrival_order(project: Project, names: Iterable[str]) -> dict[str, tuple[float, ...]]:
    """By entry, a place that sorts by its first arrival, or else its first revision. Unknown comes last."""
    arrived = {arrival.submission: place for place, arrival in reversed(list(enumerate(project.arrivals)))}
    revised = {name: revision.number for revision in outlines(project) for name in revision.organizations}
    return {name: (arrived.get(name, inf), revised.get(name, inf)) for name in names}


def was_entered_by(project: Project, name: str, organization: str) -> bool:
    """Whether an arrival or a revision has an entry under an organization's name."""
    earlier = [arrival.organization for arrival in project.arrivals if arrival.submission == name]
    earlier += filter(None, (revision.organizations.get(name) for revision in outlines(project)))
    return fold(organization) in map(fold, earlier)
