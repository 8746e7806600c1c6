"""Whether a pull request's author may speak for the organizations of the entries that it touches."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import fold
from needleboard.formats.problems import Problem, quoted
from needleboard.store.entries.admission import accounts_of, admissions, stranger
from needleboard.store.project import Project

from .edits import stored


def ownership(
    base: Project, names: list[str], proposed: dict[str, Bundle], author: str | None
) -> Iterator[Problem]:
    owners = _owners(base)
    for name in names:
        problem = partial(Problem, f"submissions/{name}/submission.yaml", field="organization")
        old, new = (
            bundle and bundle.submission.organization for bundle in (stored(base, name), proposed.get(name))
        )
        # Whoever sent an entry may take it back, even one that was refused.
        senders = {fold(one.account or "") for one in base.arrivals if one.submission == name}
        if author and not new and fold(author) in senders:
            continue
        if senders and name not in base.bundles and name not in base.not_scored:
            yield problem("an entry that was deleted had this id", "give the folder a new name", field=None)
        if new and fold(new) not in owners and (twin := _look_alike(new, owners)):
            remedy = "spell it the same, or ask the maintainers to list it under `organizations`"
            yield problem(f"{quoted(new)} looks like {quoted(twin)}, which is taken", remedy)
        taken = [organization for organization in {old, new} if organization and fold(organization) in owners]
        if author:
            # An organization with no known account is closed until the maintainers list one.
            others = (
                organization for organization in taken if fold(author) not in owners[fold(organization)]
            )
            yield from (problem(*stranger(author, organization)) for organization in sorted(others))
        elif taken and not old:
            cause = f"{quoted(new)} has entries, and nothing shows that the author speaks for it"
            yield problem(cause, "maintainers, check that", severity="warning")
        if (
            author
            and not (old or taken)
            and (own := [other for other in owners if fold(author) in owners[other]])
        ):
            cause = f"{quoted(author)} has also entered as {quoted(own[0])}"
            yield problem(cause, "maintainers, check that this is another organization", severity="warning")


def _owners(base: Project) -> dict[str, set[str]]:
    """The accounts of each organization, under every name that it has or had."""
    entered = {name: fold(bundle.submission.organization) for name, bundle in base.bundles.items()}
    arrivals = defaultdict(list)
    for arrival in admissions(base, []).admitted:
        for name in (fold(arrival.organization), entered.get(arrival.submission)):
            arrivals[name].append(arrival)
    names = {*entered.values(), *map(fold, base.organizations), *filter(None, arrivals)}
    return {name: accounts_of(base, name, arrivals[name]) for name in sorted(names)}


def _look_alike(name: str, taken: dict[str, set[str]]) -> str | None:
    return next((other for other in taken if _skeleton(other) == _skeleton(name)), None)


def _skeleton(name: str) -> str:
    """A key that is equal for names that a reader could confuse, by Unicode's table of look-alikes."""
    plain = "".join(map(_prototype, unicodedata.normalize("NFKD", name))).casefold()
    # Hangul's fillers are letters that show nothing.
    shown = (char for char in plain if char.isalnum() and not unicodedata.name(char, "").endswith("FILLER"))
    # A capital I passes for l, and letter case does not count.
    return "".join(map(_prototype, shown)).replace("i", "l")


def _prototype(char: str) -> str:
    """The character that stands for this one and its look-alikes.

    The table lists all the look-alikes under that character, and only that character under each of them.
    """
    from confusable_homoglyphs.confusables import confusables_data as table

    if len(alike := table.get(char, ())) != 1:
        return char
    other: str = alike[0]["c"]
    return other if len(table[other]) > 1 else min(char, other)
