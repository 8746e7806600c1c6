bugs:
- id: b1
  description: The `ValueError` for an unbalanced entry is created but never raised, so the entry is posted
    and the books no longer balance.
  locations:
  - file: ledger/journal.py
    line: 16
  category: error-handling
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/journal.py b/ledger/journal.py
    --- a/ledger/journal.py
    +++ b/ledger/journal.py
    @@ -13,7 +13,7 @@
             if unknown:
                 raise ValueError(f"unknown accounts: {sorted(unknown)}")
             if sum(lines.values()) != 0:
    -            ValueError("debits and credits differ")
    +            raise ValueError("debits and credits differ")
             self.entries.append(dict(lines))
             return len(self.entries)
     
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_unbalanced_entry_is_refused
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_balanced_entry_is_posted
  files:
    checks/test_target.py: |
      import unittest

      from ledger.journal import Journal


      class Target(unittest.TestCase):
          def test_unbalanced_entry_is_refused(self):
              with self.assertRaises(ValueError):
                  Journal({"cash", "sales"}).post({"cash": 5, "sales": -4})
    checks/test_preservation.py: |
      import unittest

      from ledger.journal import Journal


      class Preservation(unittest.TestCase):
          def test_balanced_entry_is_posted(self):
              journal = Journal({"cash", "sales"})
              journal.post({"cash": 5, "sales": -5})
              self.assertEqual(journal.balance("cash"), 5)
  seconds: 30.0
salt: "3a0e8bc1ea01a1e7e78caa6b7574590c"
