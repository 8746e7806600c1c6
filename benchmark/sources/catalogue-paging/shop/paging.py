"""Split a product listing into numbered pages."""

from dataclasses import dataclass


@dataclass
class Page:
    items: list
    number: int
    pages: int

    @property
    def has_next(self) -> bool:
        return self.number < self.pages


def paginate(items: list, number: int, size: int = 20) -> Page:
    if size < 1:
        raise ValueError("size must be at least 1")
    pages = len(items) // size + 1
    number = min(max(number, 1), pages)
    start = (number - 1) * size
    return Page(items[start : start + size], number, pages)
