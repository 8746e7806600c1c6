"""The tabs in the header."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple


class Tab(NamedTuple):
    """A link, or a menu of further tabs."""

    title: str
    address: str = ""
    children: Sequence["Tab"] = ()

    @property
    def addresses(self) -> Iterator[str]:
        if self.address:
            yield self.address
        for child in self.children:
            yield from child.addresses

    def retitled(self, change: Callable[[str], str]) -> "Tab":
        return Tab(change(self.title), self.address, [child.retitled(change) for child in self.children])


HOME = Tab("Leaderboard", "/")
_BUILT_IN = [Tab(name, f"/{name.lower()}/") for name in ("Cases", "Tools", "Method", "Errata", "Submit")]
# By the `section` that a template sets.
SECTIONS = {tab.title: tab.address for tab in (HOME, *_BUILT_IN)}


def all_tabs(own: Sequence[Tab]) -> list[Tab]:
    """The maintainers' tabs follow the built-in ones, unless they place one of those themselves."""
    placed = {address for tab in own for address in tab.addresses}
    if placed & {tab.address for tab in _BUILT_IN}:
        return list(own)
    home = next((tab for tab in own if tab.address == HOME.address), HOME)
    return [home, *_BUILT_IN, *(tab for tab in own if tab is not home)]
