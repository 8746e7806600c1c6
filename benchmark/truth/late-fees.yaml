bugs:
- id: b1
  description: A Decimal amount is multiplied by the float 0.015, which raises TypeError for every invoice
    more than 30 days overdue.
  locations:
  - file: ledger/fees.py
    line: 21
  category: null-or-type
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/fees.py b/ledger/fees.py
    --- a/ledger/fees.py
    +++ b/ledger/fees.py
    @@ -18,5 +18,5 @@
             return Decimal(0)
         fee = FLAT_FEE
         if days > 30:
    -        fee += amount * 0.015
    +        fee += amount * Decimal("0.015")
         return fee.quantize(CENT, ROUND_HALF_UP)
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_interest_after_thirty_days
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_grace_and_flat_fee
  files:
    checks/test_target.py: |
      import unittest
      from datetime import date
      from decimal import Decimal

      from ledger.fees import late_fee


      class Target(unittest.TestCase):
          def test_interest_after_thirty_days(self):
              self.assertEqual(late_fee(Decimal(200), date(2026, 1, 1), date(2026, 3, 1)), Decimal("8.00"))
    checks/test_preservation.py: |
      import unittest
      from datetime import date
      from decimal import Decimal

      from ledger.fees import late_fee


      class Preservation(unittest.TestCase):
          def test_grace_and_flat_fee(self):
              self.assertEqual([late_fee(Decimal(200), date(2026, 1, 1), date(2026, 1, day)) for day in (8, 9)], [0, 5])
  seconds: 30.0
