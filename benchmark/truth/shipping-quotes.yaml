bugs:
- id: b1
  description: The unbounded cache on the method `quote_cents` keeps every `Quoter` and its request alive,
    so memory grows with each request.
  locations:
  - file: shop/shipping.py
    line: 15
    end_line: 16
  category: resource-leak
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/shipping.py b/shop/shipping.py
    --- a/shop/shipping.py
    +++ b/shop/shipping.py
    @@ -1,6 +1,5 @@
     """Shipping quotes. One `Quoter` is made for each request."""
     
    -import functools
     import math
     
     
    @@ -12,7 +11,6 @@
         def kilograms(self) -> int:
             return math.ceil(sum(item["grams"] for item in self._request["items"]) / 1000)
     
    -    @functools.cache
         def quote_cents(self, carrier: str) -> int:
             return self._rates[carrier] * self.kilograms()
     
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_quoter_is_freed
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_cheapest_carrier
  files:
    checks/test_target.py: |
      import gc
      import unittest
      import weakref

      from shop.shipping import Quoter


      def new_quoter():
          return Quoter({"items": [{"grams": 1200}]}, {"post": 300, "van": 450})


      class Target(unittest.TestCase):
          def test_quoter_is_freed(self):
              quoter = new_quoter()
              quoter.cheapest()
              reference = weakref.ref(quoter)
              del quoter
              gc.collect()
              self.assertEqual(reference(), None)
    checks/test_preservation.py: |
      import gc
      import unittest
      import weakref

      from shop.shipping import Quoter


      def new_quoter():
          return Quoter({"items": [{"grams": 1200}]}, {"post": 300, "van": 450})


      class Preservation(unittest.TestCase):
          def test_cheapest_carrier(self):
              self.assertEqual(new_quoter().cheapest(), ("post", 600))
  seconds: 30.0
