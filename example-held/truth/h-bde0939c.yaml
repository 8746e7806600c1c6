bugs:
- id: b1
  description: For an unknown code `get` returns None, and reading `coupon.minimum_cents` raises AttributeError,
    so a mistyped code breaks the cart.
  locations:
  - file: shop/coupons.py
    line: 19
    end_line: 20
  category: null-or-type
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/coupons.py b/shop/coupons.py
    --- a/shop/coupons.py
    +++ b/shop/coupons.py
    @@ -17,6 +17,6 @@
             if not code:
                 return 0
             coupon = self._coupons.get(code.strip().upper())
    -        if subtotal_cents < coupon.minimum_cents:
    +        if coupon is None or subtotal_cents < coupon.minimum_cents:
                 return 0
             return subtotal_cents * coupon.percent // 100
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_unknown_code_gives_nothing
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_known_code
  files:
    checks/test_target.py: |
      import unittest

      from shop.coupons import Coupon, Coupons

      COUPONS = Coupons({"ten": Coupon(10, 1000)})


      class Target(unittest.TestCase):
          def test_unknown_code_gives_nothing(self):
              self.assertEqual(COUPONS.discount_cents("nope", 2000), 0)
    checks/test_preservation.py: |
      import unittest

      from shop.coupons import Coupon, Coupons

      COUPONS = Coupons({"ten": Coupon(10, 1000)})


      class Preservation(unittest.TestCase):
          def test_known_code(self):
              self.assertEqual([COUPONS.discount_cents(" Ten", cents) for cents in (999, 2000)], [0, 200])
  seconds: 30.0
salt: "cc69b44d7ba8489e2ed4dcb3c6bd0ff2"
