"""Customers' wishlists."""

LONGEST = 100


class Wishlist:
    def __init__(self, owner: str, skus: list[str] = []) -> None:
        self.owner = owner
        self.skus = skus

    def add(self, sku: str) -> None:
        if len(self.skus) >= LONGEST:
            raise ValueError("the wishlist is full")
        if sku not in self.skus:
            self.skus.append(sku)

    def remove(self, sku: str) -> None:
        if sku in self.skus:
            self.skus.remove(sku)


def from_cart(owner: str, cart: dict[str, int]) -> Wishlist:
    return Wishlist(owner, list(cart)[:LONGEST])
