"""Entries, as the public may see them."""

from collections import Counter

from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import fold
from needleboard.public.model import Entry
from needleboard.scoring.tally import Tally
from needleboard.store.project import Project


def entry_views(project: Project, tallies: list[Tally]) -> dict[str, Entry]:
    variants = Counter(map(_entrant, project.bundles.values()))
    entries = {}
    for tally in tallies:
        names = _names(tally.entries)
        for bundle, settled in zip(tally.entries, tally.settled.tolist(), strict=True):
            record = project.record(bundle.id)
            count = 1 if record.run_by == "source" else variants[_entrant(bundle)]
            entries[bundle.id] = Entry(
                id=bundle.id,
                name=names[bundle.id],
                board=tally.board.id,
                submission=bundle.submission,
                record=record,
                settled=settled,
                variants=count,
            )
    return dict(sorted(entries.items()))


def _entrant(bundle: Bundle) -> tuple[str, str]:
    return fold(bundle.submission.organization), bundle.submission.track


def _names(bundles: list[Bundle]) -> dict[str, str]:
    """The shortest of each entry's possible names that no other entry of the board shares."""
    options = {}
    for bundle in bundles:
        submission = bundle.submission
        details = (
            submission.version,
            submission.model,
            submission.version and submission.model and f"{submission.version}, {submission.model}",
        )
        options[bundle.id] = [
            submission.tool,
            *(f"{submission.tool} ({detail})" for detail in (*details, bundle.id) if detail),
        ]
    uses = Counter(name for names in options.values() for name in {fold(name) for name in names})
    return {
        entry: next((name for name in names if uses[fold(name)] == 1), names[-1])
        for entry, names in options.items()
    }
