"""Reserve stock while an order is being paid for."""

import asyncio


class OutOfStock(Exception):
    """Fewer units are left than were asked for."""


class Reservations:
    def __init__(self, store) -> None:
        self._store = store
        self._lock = asyncio.Lock()

    async def reserve(self, sku: str, quantity: int) -> int:
        if quantity <= 0:
            raise ValueError("quantity must be positive")
        left = await self._store.get(sku)
        if left < quantity:
            raise OutOfStock(sku)
        async with self._lock:
            await self._store.set(sku, left - quantity)
        return left - quantity

    async def release(self, sku: str, quantity: int) -> None:
        async with self._lock:
            left = await self._store.get(sku)
            await self._store.set(sku, left + quantity)
