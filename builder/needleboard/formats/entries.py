"""`benchmark/entries.yaml`: what the maintainers, not the vendor, say about an entry."""

from typing import Literal

from pydantic import Field

from .fields import Id, Model, Name, Share, Text


class EntryRecord(Model):
    """The maintainers' record of one entry."""

    run_by: Literal["vendor", "maintainers", "source"] = Field(
        "vendor", description="Who ran the tool. `source` means the authors of an imported benchmark."
    )
    outcomes_only: bool = Field(
        False,
        description="The source published outcomes but no findings, so precision and coverage are unknown.",
    )
    source_rates: dict[Name, Share] = Field(
        {}, description="Rates that the source published only as totals. Shown as its own, never ranked."
    )
    note: Text | None = Field(None, description="A remark for the entry's page.")


class Entries(Model):
    """The maintainers' records. An entry without one was run by its vendor."""

    entries: dict[Id, EntryRecord] = Field({}, description="By submission id.")
