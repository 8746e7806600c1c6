"""Which unmatched findings a judge is asked to class."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from needleboard.matching.model import JudgedCase
from needleboard.matching.sample import (
    Unmatched,
    classed_sample,
    in_sample_order,
    seeds_used,
    unmatched_by_entry,
)


class Drawn(NamedTuple):
    case: str
    # The finding's position in its entry's sample.
    place: int
    seed: str


class TriageSample:
    """Draws each entry's sample. Its findings are shuffled once, so that drawing again is cheap."""

    def __init__(
        self,
        cases: Iterable[JudgedCase],
        asked_cases: Container[str],
        asks_entry: Callable[[str], bool],
        size: int | None,
        seed: str | None,
        fresh_seed: str,
    ) -> None:
        by_entry = unmatched_by_entry(cases)
        senders = Counter(item.name for unmatched in by_entry.values() for item in unmatched)
        self._size = size
        self._seeds: dict[str, str] = {}
        self._shuffled: dict[str, list[Unmatched]] = {}
        for entry in filter(asks_entry, by_entry):
            self._seeds[entry] = seed or _seed_begun(by_entry[entry], senders) or fresh_seed
            # A sample is of all the cases, whichever of them are asked about.
            wanted = (item for item in by_entry[entry] if size or item.case in asked_cases)
            self._shuffled[entry] = in_sample_order(wanted, self._seeds[entry])
        # By entry and case, the names of the findings that are unmatched now.
        self._unmatched: dict[tuple[str, str], set[str]] = defaultdict(set)
        for entry, shuffled in self._shuffled.items():
            for item in shuffled:
                self._unmatched[entry, item.case].add(item.name)
        # The findings that have become unmatched since the shuffle, by entry and name.
        self._late: dict[str, dict[str, Unmatched]] = defaultdict(dict)

    def update(self, case: str, on_tracks: list[JudgedCase]) -> None:
        by_entry = unmatched_by_entry(on_tracks)
        for entry in self._shuffled:
            now = {item.name: item for item in by_entry.get(entry, ())}
            self._late[entry] |= {name: now[name] for name in now.keys() - self._unmatched[entry, case]}
            self._unmatched[entry, case] = set(now)

    def draw(self) -> dict[str, Drawn]:
        """The findings that are in some entry's sample now, by name."""
        drawn: dict[str, Drawn] = {}
        for entry, seed in self._seeds.items():
            first = [*islice(self._still_unmatched(entry, self._shuffled[entry]), self._size)]
            if late := [*self._still_unmatched(entry, self._late[entry].values())]:
                first = in_sample_order({item.name: item for item in first + late}.values(), seed)
            for place, item in enumerate(first[: self._size]):
                drawn.setdefault(item.name, Drawn(item.case, place, seed))
        return drawn

    def _still_unmatched(self, entry: str, items: Iterable[Unmatched]) -> Iterator[Unmatched]:
        return (item for item in items if item.name in self._unmatched[entry, item.case])


def _seed_begun(unmatched: list[Unmatched], senders: Counter[str]) -> str | None:
    # A finding copied from another entry must not bring that entry's public seed with it.
    unshared = [item for item in unmatched if senders[item.name] == 1] or unmatched
    return max(seeds_used(unshared), key=lambda seed: len(classed_sample(unmatched, seed)), default=None)
