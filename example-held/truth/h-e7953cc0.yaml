bugs:
- id: b1
  description: Only the `reports` subfolder is removed, and only on success, so each call leaves its temporary
    folder and the archive on disk.
  locations:
  - file: ledger/archive.py
    line: 13
    end_line: 20
  category: resource-leak
  severity: low
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/archive.py b/ledger/archive.py
    --- a/ledger/archive.py
    +++ b/ledger/archive.py
    @@ -10,12 +10,11 @@
     
     
     def send_archive(year: int, render, upload, scratch: Path | None = None) -> str:
    -    folder = Path(tempfile.mkdtemp(prefix="audit-", dir=scratch))
    -    reports = folder / "reports"
    -    reports.mkdir()
    -    for month in range(1, 13):
    -        (reports / report_name(year, month)).write_text(render(year, month), encoding="utf-8")
    -    archive = shutil.make_archive(str(folder / str(year)), "zip", reports)
    -    address = upload(Path(archive))
    -    shutil.rmtree(reports)
    +    with tempfile.TemporaryDirectory(prefix="audit-", dir=scratch) as folder:
    +        reports = Path(folder, "reports")
    +        reports.mkdir()
    +        for month in range(1, 13):
    +            (reports / report_name(year, month)).write_text(render(year, month), encoding="utf-8")
    +        archive = shutil.make_archive(str(Path(folder, str(year))), "zip", reports)
    +        address = upload(Path(archive))
         return address
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_nothing_is_left_behind
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_twelve_reports_are_sent
  files:
    checks/test_target.py: |
      import tempfile
      import unittest
      import zipfile
      from pathlib import Path

      from ledger.archive import send_archive


      def count_reports(archive):
          with zipfile.ZipFile(archive) as packed:
              return len(packed.namelist())


      class Target(unittest.TestCase):
          def test_nothing_is_left_behind(self):
              scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
              send_archive(2026, lambda year, month: "x", count_reports, scratch)
              self.assertEqual(list(scratch.iterdir()), [])
    checks/test_preservation.py: |
      import tempfile
      import unittest
      import zipfile
      from pathlib import Path

      from ledger.archive import send_archive


      def count_reports(archive):
          with zipfile.ZipFile(archive) as packed:
              return len(packed.namelist())


      class Preservation(unittest.TestCase):
          def test_twelve_reports_are_sent(self):
              scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
              self.assertEqual(send_archive(2026, lambda year, month: "x", count_reports, scratch), 12)
  seconds: 30.0
salt: "c05ef9ebaeba383b30ed7f013405bd8d"
