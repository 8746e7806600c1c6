bugs:
- id: b1
  description: When the day changes, the previous day's file is replaced without being closed, so its
    descriptor and unwritten data are left to the garbage collector.
  locations:
  - file: pipeline/partitions.py
    line: 16
  category: resource-leak
  severity: low
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/partitions.py b/pipeline/partitions.py
    --- a/pipeline/partitions.py
    +++ b/pipeline/partitions.py
    @@ -13,6 +13,7 @@
         def write(self, record):
             day = record["at"][:10]
             if day != self._day:
    +            self.close()
                 self._file = open(self._folder / f"{day}.jsonl", "a", encoding="utf-8")
                 self._day = day
             self._file.write(json.dumps(record) + "\n")
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_every_file_is_closed
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_records_reach_their_file
  files:
    checks/test_target.py: |
      import io
      import tempfile
      import unittest
      from pathlib import Path
      from unittest.mock import patch

      from pipeline.partitions import PartitionWriter


      class Target(unittest.TestCase):
          def test_every_file_is_closed(self):
              files = [io.StringIO(), io.StringIO()]
              with patch("builtins.open", side_effect=files), patch("io.open", side_effect=files):
                  writer = PartitionWriter(Path("out"))
                  writer.write({"at": "2026-01-01T10:00"})
                  writer.write({"at": "2026-01-02T10:00"})
                  writer.close()
              self.assertEqual([file.closed for file in files], [True, True])
    checks/test_preservation.py: |
      import io
      import tempfile
      import unittest
      from pathlib import Path
      from unittest.mock import patch

      from pipeline.partitions import PartitionWriter


      class Preservation(unittest.TestCase):
          def test_records_reach_their_file(self):
              folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
              writer = PartitionWriter(folder)
              writer.write({"at": "2026-01-01"})
              writer.write({"at": "2026-01-01"})
              writer.close()
              self.assertEqual((folder / "2026-01-01.jsonl").read_text(), '{"at": "2026-01-01"}\n' * 2)
  seconds: 30.0
