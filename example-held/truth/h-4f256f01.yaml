bugs:
- id: b1
  description: The `return` in the `finally` block discards the re-raised exception, so a batch that was
    rolled back is reported as loaded.
  locations:
  - file: pipeline/loader.py
    line: 20
  category: error-handling
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/loader.py b/pipeline/loader.py
    --- a/pipeline/loader.py
    +++ b/pipeline/loader.py
    @@ -17,7 +17,7 @@
             raise
         finally:
             metrics.timing("load_batch", time.monotonic() - started)
    -        return loaded
    +    return loaded
     
     
     def load_all(connection, table: str, batches: list[list[dict]], metrics) -> int:
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_failure_reaches_the_caller
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_rows_are_counted
  files:
    checks/test_target.py: |
      import unittest
      from unittest.mock import Mock

      from pipeline.loader import load_all


      class Target(unittest.TestCase):
          def test_failure_reaches_the_caller(self):
              with self.assertRaises(OSError):
                  load_all(Mock(insert=Mock(side_effect=[None, OSError])), "t", [[{}, {}]], Mock())
    checks/test_preservation.py: |
      import unittest
      from unittest.mock import Mock

      from pipeline.loader import load_all


      class Preservation(unittest.TestCase):
          def test_rows_are_counted(self):
              self.assertEqual(load_all(Mock(), "t", [[{}, {}], [{}]], Mock()), 3)
  seconds: 30.0
salt: "3f49eaf598c711b5004b6411c69af36f"
