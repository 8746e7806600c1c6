bugs:
- id: b1
  description: '`bisect_left` puts an order of exactly a tier''s minimum quantity in the tier below, so
    it is charged the higher price.'
  locations:
  - file: shop/pricing.py
    line: 19
  category: off-by-one
  severity: low
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/pricing.py b/shop/pricing.py
    --- a/shop/pricing.py
    +++ b/shop/pricing.py
    @@ -16,7 +16,7 @@
             self._tiers = sorted(tiers, key=lambda tier: tier.minimum)
     
         def unit_cents(self, quantity: int) -> int:
    -        reached = bisect.bisect_left([tier.minimum for tier in self._tiers], quantity)
    +        reached = bisect.bisect_right([tier.minimum for tier in self._tiers], quantity)
             return self._tiers[reached - 1].unit_cents if reached else self._base_cents
     
         def total_cents(self, quantity: int) -> int:
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_minimum_reaches_the_tier
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_inside_the_tiers
  files:
    checks/test_target.py: |
      import unittest

      from shop.pricing import PriceList, Tier

      PRICES = PriceList(100, [Tier(50, 80), Tier(10, 90)])


      class Target(unittest.TestCase):
          def test_minimum_reaches_the_tier(self):
              self.assertEqual(PRICES.unit_cents(10), 90)
    checks/test_preservation.py: |
      import unittest

      from shop.pricing import PriceList, Tier

      PRICES = PriceList(100, [Tier(50, 80), Tier(10, 90)])


      class Preservation(unittest.TestCase):
          def test_inside_the_tiers(self):
              self.assertEqual([PRICES.unit_cents(quantity) for quantity in (9, 11, 49, 70)], [100, 90, 90, 80])
  seconds: 30.0
salt: "8206dddf99f9caf79a702ba56e2e5155"
