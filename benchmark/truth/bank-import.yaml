bugs:
- id: b1
  description: '`except KeyError or ValueError` catches only `KeyError`, so one malformed date or amount
    aborts the whole import.'
  locations:
  - file: ledger/bank_import.py
    line: 19
  category: error-handling
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/bank_import.py b/ledger/bank_import.py
    --- a/ledger/bank_import.py
    +++ b/ledger/bank_import.py
    @@ -16,7 +16,7 @@
                 continue
             try:
                 postings.append(parse_row(row))
    -        except KeyError or ValueError:
    +        except (KeyError, ValueError):
                 rejected.append(line)
         return postings, rejected
     
- id: b2
  description: Rows are numbered from 1 although the header is line 1, so each rejected row is reported
    one line too early.
  locations:
  - file: ledger/bank_import.py
    line: 14
  category: off-by-one
  severity: low
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/bank_import.py b/ledger/bank_import.py
    --- a/ledger/bank_import.py
    +++ b/ledger/bank_import.py
    @@ -11,7 +11,7 @@
     def read_rows(rows) -> tuple[list, list[int]]:
         """The postings, and the file's line numbers of the rejected rows. Line 1 is the header."""
         postings, rejected = [], []
    -    for line, row in enumerate(rows, start=1):
    +    for line, row in enumerate(rows, start=2):
             if not any(row.values()):
                 continue
             try:
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_bad_amount_is_set_aside
    - test_line_numbers_count_the_header
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_good_rows_are_read
  files:
    checks/test_target.py: |
      import unittest
      from datetime import date

      from ledger.bank_import import read_export


      class Target(unittest.TestCase):
          def test_bad_amount_is_set_aside(self):
              self.assertEqual(len(read_export("date,cents\n2026-01-02,abc")[1]), 1)

          def test_line_numbers_count_the_header(self):
              self.assertEqual(read_export("day,cents\n2026-01-02,5")[1], [2])
    checks/test_preservation.py: |
      import unittest
      from datetime import date

      from ledger.bank_import import read_export


      class Preservation(unittest.TestCase):
          def test_good_rows_are_read(self):
              self.assertEqual(read_export("date,cents\n2026-01-02,5"), ([(date(2026, 1, 2), 5)], []))
  seconds: 30.0
