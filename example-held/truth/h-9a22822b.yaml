bugs:
- id: b1
  description: 'The path check compares string prefixes, so tenant `acme` can read `../acme-labs/…`: any
    sibling folder whose name starts with its own.'
  locations:
  - file: ledger/receipts.py
    line: 16
  category: security
  severity: high
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/receipts.py b/ledger/receipts.py
    --- a/ledger/receipts.py
    +++ b/ledger/receipts.py
    @@ -13,7 +13,7 @@
     
         def download(self, name: str) -> tuple[str, bytes]:
             path = (self._folder / name).resolve()
    -        if not str(path).startswith(str(self._folder)):
    +        if not path.is_relative_to(self._folder):
                 raise PermissionError(name)
             if not path.is_file():
                 raise FileNotFoundError(name)
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_sibling_folder_is_refused
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_own_file_is_served
  files:
    checks/test_target.py: |
      import tempfile
      import unittest
      from pathlib import Path

      from ledger.receipts import Receipts


      def receipts(test):
          root = Path(test.enterContext(tempfile.TemporaryDirectory()))
          for tenant in ("acme", "acme-labs"):
              (root / tenant).mkdir()
              (root / tenant / "a.pdf").write_text(tenant)
          return Receipts(root, "acme")


      class Target(unittest.TestCase):
          def test_sibling_folder_is_refused(self):
              with self.assertRaises(PermissionError):
                  receipts(self).download("../acme-labs/a.pdf")
    checks/test_preservation.py: |
      import tempfile
      import unittest
      from pathlib import Path

      from ledger.receipts import Receipts


      def receipts(test):
          root = Path(test.enterContext(tempfile.TemporaryDirectory()))
          for tenant in ("acme", "acme-labs"):
              (root / tenant).mkdir()
              (root / tenant / "a.pdf").write_text(tenant)
          return Receipts(root, "acme")


      class Preservation(unittest.TestCase):
          def test_own_file_is_served(self):
              self.assertEqual(receipts(self).download("a.pdf"), ("application/pdf", b"acme"))
  seconds: 30.0
salt: "056361d495a329765ce4683232aada1c"
