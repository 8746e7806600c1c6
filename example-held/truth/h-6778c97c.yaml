bugs:
- id: b1
  description: '`last` is the month''s final day but is compared with `<`, so postings on that day are
    left out of the statement and the closing balance.'
  locations:
  - file: ledger/statements.py
    line: 21
  category: off-by-one
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/statements.py b/ledger/statements.py
    --- a/ledger/statements.py
    +++ b/ledger/statements.py
    @@ -18,5 +18,5 @@
     def statement(postings: list[Posting], year: int, month: int) -> dict[str, int]:
         first, last = month_bounds(year, month)
         opening = sum(posting.cents for posting in postings if posting.day < first)
    -    change = sum(posting.cents for posting in postings if first <= posting.day < last)
    +    change = sum(posting.cents for posting in postings if first <= posting.day <= last)
         return {"opening": opening, "change": change, "closing": opening + change}
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_last_day_is_included
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_other_months_stay_apart
  files:
    checks/test_target.py: |
      import unittest
      from datetime import date

      from ledger.statements import Posting, statement


      class Target(unittest.TestCase):
          def test_last_day_is_included(self):
              self.assertEqual(statement([Posting(date(2026, 4, 30), 500)], 2026, 4)["closing"], 500)
    checks/test_preservation.py: |
      import unittest
      from datetime import date

      from ledger.statements import Posting, statement


      class Preservation(unittest.TestCase):
          def test_other_months_stay_apart(self):
              postings = [Posting(date(2026, 3, 31), 1), Posting(date(2026, 4, 1), 2), Posting(date(2026, 5, 1), 4)]
              self.assertEqual(statement(postings, 2026, 4), {"opening": 1, "change": 2, "closing": 3})
  seconds: 30.0
salt: "e2cf6758afe36ad19cf6c8111d7fa4d2"
