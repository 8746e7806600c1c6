"""Update the catalogue from suppliers' price feeds."""

from collections.abc import Callable

Feed = Callable[[], dict[str, int]]


def update(catalogue, feeds: dict[int, Feed]) -> str:
    """Takes the feeds by supplier number, and gives a line for the buyers' channel."""
    down: list[int] = []
    for supplier, feed in feeds.items():
        try:
            prices = feed()
        except ConnectionError:
            down.append(supplier)
        for sku, cents in prices.items():
            catalogue.set_price(supplier, sku, cents)
    if down:
        return "No prices from suppliers " + ", ".join(down)
    return "All prices are up to date"
