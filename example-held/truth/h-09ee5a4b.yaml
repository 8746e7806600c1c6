bugs:
- id: b1
  description: '`or` treats a tax rate of zero like None, so zero-rated lines are charged the standard
    rate.'
  locations:
  - file: ledger/tax.py
    line: 15
  category: null-or-type
  severity: high
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/tax.py b/ledger/tax.py
    --- a/ledger/tax.py
    +++ b/ledger/tax.py
    @@ -12,7 +12,7 @@
     
     
     def tax_cents(line: Line, standard_percent: Decimal) -> int:
    -    percent = line.tax_percent or standard_percent
    +    percent = standard_percent if line.tax_percent is None else line.tax_percent
         return int((line.net_cents * percent / 100).to_integral_value(ROUND_HALF_UP))
     
     
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_zero_rate_is_kept
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_standard_and_reduced_rates
  files:
    checks/test_target.py: |
      import unittest
      from decimal import Decimal

      from ledger.tax import Line, gross_cents


      class Target(unittest.TestCase):
          def test_zero_rate_is_kept(self):
              self.assertEqual(gross_cents([Line(1000, Decimal(0))], Decimal(20)), 1000)
    checks/test_preservation.py: |
      import unittest
      from decimal import Decimal

      from ledger.tax import Line, gross_cents


      class Preservation(unittest.TestCase):
          def test_standard_and_reduced_rates(self):
              self.assertEqual(gross_cents([Line(1000), Line(1000, Decimal(5))], Decimal(20)), 2250)
  seconds: 30.0
salt: "74d85075ea74247b0e823e60e79331fe"
