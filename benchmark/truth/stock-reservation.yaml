bugs:
- id: b1
  description: '`reserve` reads and checks the stock before it takes the lock, so two overlapping orders both see
    the same count and the last unit is sold twice.'
  locations:
  - file: shop/stock.py
    line: 18
    end_line: 22
  category: concurrency
  severity: high
  fix: "diff --git a/shop/stock.py b/shop/stock.py\n--- a/shop/stock.py\n+++ b/shop/stock.py\n@@ -15,10 +15,10 @@\n
    \    async def reserve(self, sku: str, quantity: int) -> int:\n         if quantity <= 0:\n             raise
    ValueError(\"quantity must be positive\")\n-        left = await self._store.get(sku)\n-        if left < quantity:\n-
    \           raise OutOfStock(sku)\n         async with self._lock:\n+            left = await self._store.get(sku)\n+
    \           if left < quantity:\n+                raise OutOfStock(sku)\n             await self._store.set(sku,
    left - quantity)\n         return left - quantity\n \n"
  origin: Written and model-labelled for this demonstration.
  difficulty: medium
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_last_unit_is_sold_once
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_reserve_and_release
  files:
    checks/test_target.py: |
      import asyncio
      import unittest

      from shop.stock import OutOfStock, Reservations


      class Store:
          def __init__(self, left):
              self.left = left

          async def get(self, sku):
              left = self.left
              await asyncio.sleep(0)
              return left

          async def set(self, sku, left):
              self.left = left


      class Target(unittest.IsolatedAsyncioTestCase):
          async def test_last_unit_is_sold_once(self):
              stock = Reservations(Store(1))
              results = await asyncio.gather(stock.reserve("a", 1), stock.reserve("a", 1), return_exceptions=True)
              self.assertEqual(sum(isinstance(result, OutOfStock) for result in results), 1)
    checks/test_preservation.py: |
      import asyncio
      import unittest

      from shop.stock import OutOfStock, Reservations


      class Store:
          def __init__(self, left):
              self.left = left

          async def get(self, sku):
              left = self.left
              await asyncio.sleep(0)
              return left

          async def set(self, sku, left):
              self.left = left


      class Preservation(unittest.IsolatedAsyncioTestCase):
          async def test_reserve_and_release(self):
              store = Store(5)
              self.assertEqual(await Reservations(store).reserve("a", 2), 3)
              await Reservations(store).release("a", 1)
              self.assertEqual(store.left, 4)
  seconds: 30.0
