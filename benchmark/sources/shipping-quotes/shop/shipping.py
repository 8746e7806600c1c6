"""Shipping quotes. One `Quoter` is made for each request."""

import functools
import math


class Quoter:
    def __init__(self, request: dict, rates: dict[str, int]) -> None:
        self._request = request
        self._rates = rates

    def kilograms(self) -> int:
        return math.ceil(sum(item["grams"] for item in self._request["items"]) / 1000)

    @functools.cache
    def quote_cents(self, carrier: str) -> int:
        return self._rates[carrier] * self.kilograms()

    def cheapest(self) -> tuple[str, int]:
        carrier = min(self._rates, key=self.quote_cents)
        return carrier, self.quote_cents(carrier)
