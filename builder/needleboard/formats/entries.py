"""`benchmark/entries.yaml`: what the maintainers, not the vendor, say about an entry."""

from typing import Literal

from pydantic import Field

from .fields import Id, Model, Name, Ordinal, Share, Text


class EntryRecord(Model):
    """The maintainers' record of one entry."""

    run_by: Literal["vendor", "maintainers", "source"] = Field(
        "vendor", description="Who ran the tool. `source` means the authors of an imported benchmark."
    )
    outcomes_only: bool = Field(
        False,
        description="The source published outcomes but no findings, so precision and coverage are unknown.",
    )
    was_public: bool = Field(
        False, description="Its results on held cases were published, as in a pull request."
    )
    source_rates: dict[Name, Share] = Field(
        {},
        description="Rates that an imported benchmark published only as totals. They are shown, but "
        "decide no rank.",
    )
    note: Text | None = Field(None, description="A remark for the entry's page.")


class ClosedEdition(Model):
    """An edition of a track that ranks no further entries, since some of its held truth is public."""

    track: Id = Field(description="The track's id.")
    edition: Ordinal = Field(description="The edition.")
    entries: list[Id] = Field(description="The entries that were in when it closed.")
    cases: list[Id] = Field(
        [],
        description="The cases that were held when it closed. They decide its ranks even after all are "
        "retired.",
    )


class Entries(Model):
    """The maintainers' records. An entry without one was run by its vendor."""

    entries: dict[Id, EntryRecord] = Field({}, description="By submission id.")
    organizations: dict[Name, list[Name]] = Field(
        {}, description="For each organization, further GitHub accounts that may enter for it."
    )
    closed: list[ClosedEdition] = Field([], description="The closed editions, as `retire` records them.")
