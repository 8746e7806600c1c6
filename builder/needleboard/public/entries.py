"""Entries, as the public may see them."""

from collections import Counter

from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import fold
from needleboard.public.model import Entry
from needleboard.scoring.tally import BoardTally
from needleboard.store.project import Project


def entry_views(project: Project, boards: list[BoardTally]) -> dict[str, Entry]:
    variants = Counter(map(_entrant, project.bundles.values()))
    entries = {}
    for board in boards:
        names = _names(board.open.entries)
        for bundle, settled in zip(board.open.entries, board.settled.tolist(), strict=True):
            record = project.record(bundle.id)
            count = 1 if record.run_by == "source" else variants[_entrant(bundle)]
            entries[bundle.id] = Entry(
                bundle.id, names[bundle.id], board.id, bundle.submission, record, settled, count
            )
    return dict(sorted(entries.items()))


def _entrant(bundle: Bundle) -> tuple[str, str]:
    return fold(bundle.submission.organization), bundle.submission.track


def _names(bundles: list[Bundle]) -> dict[str, str]:
    """The shortest of each entry's possible names that no other entry of the board shares."""
    options = {}
    for bundle in bundles:
        about = bundle.submission
        details = (
            about.version,
            about.model,
            about.version and about.model and f"{about.version}, {about.model}",
        )
        options[bundle.id] = [about.tool, *(f"{about.tool} ({one})" for one in (*details, bundle.id) if one)]
    uses = Counter(name for names in options.values() for name in {fold(name) for name in names})
    return {
        entry: next((name for name in names if uses[fold(name)] == 1), names[-1])
        for entry, names in options.items()
    }
