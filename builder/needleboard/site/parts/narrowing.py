"""The ways in which a reader can narrow a board's table."""

import datetime
from typing import NamedTuple

from needleboard.formats.fields import fold
from needleboard.public.model import Entry

RUN_BY = {
    "vendor": "its vendor",
    "maintainers": "this benchmark’s maintainers",
    "source": "an outside source",
}


class Filter(NamedTuple):
    """A list to choose from. Its name and the chosen value go into the page's address."""

    name: str
    # The words for no choice, and for each value.
    everything: str
    choices: dict[str, str]
    # By submission id; None fits no choice.
    values: dict[str, str | None]


def filters(entered: list[Entry]) -> list[Filter]:
    """Those that tell some of these entries apart."""
    models = {entry.id: entry.submission.model for entry in entered}
    weights = {True: "open", False: "closed", None: None}
    offered = [
        Filter(
            "run-by",
            "Run by anyone",
            {value: f"Run by {words}" for value, words in RUN_BY.items()},
            {entry.id: entry.record.run_by for entry in entered},
        ),
        Filter("model", "Any model", {name: name for name in sorted(filter(None, models.values()))}, models),
        Filter(
            "weights",
            "Open or closed models",
            {"open": "Open weights: anyone can run it", "closed": "Closed weights"},
            {entry.id: weights[entry.submission.open_weights] for entry in entered},
        ),
        Filter("versions", "All versions", {"newest": "Newest of each tool"}, _newest(entered)),
    ]
    return [one for one in offered if len(set(one.values.values())) > 1]


def _newest(entered: list[Entry]) -> dict[str, str | None]:
    """By the date of the run. A withdrawn entry replaces no other."""

    def age(entry: Entry) -> tuple[bool, datetime.date]:
        return not entry.submission.withdrawn, entry.submission.date or datetime.date.min

    latest = {fold(entry.submission.tool): age(entry) for entry in sorted(entered, key=age)}
    return {
        entry.id: "newest" if age(entry) == latest[fold(entry.submission.tool)] else None for entry in entered
    }
