bugs:
- id: b1
  description: '`reserve` reads and checks the stock before it takes the lock, so two overlapping orders
    both see the same count and the last unit is sold twice.'
  locations:
  - file: shop/stock.py
    line: 18
    end_line: 22
  category: concurrency
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/stock.py b/shop/stock.py
    --- a/shop/stock.py
    +++ b/shop/stock.py
    @@ -15,10 +15,10 @@
         async def reserve(self, sku: str, quantity: int) -> int:
             if quantity <= 0:
                 raise ValueError("quantity must be positive")
    -        left = await self._store.get(sku)
    -        if left < quantity:
    -            raise OutOfStock(sku)
             async with self._lock:
    +            left = await self._store.get(sku)
    +            if left < quantity:
    +                raise OutOfStock(sku)
                 await self._store.set(sku, left - quantity)
             return left - quantity
     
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
