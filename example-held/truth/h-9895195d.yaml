bugs:
- id: b1
  description: '`BATCH_SIZE` is never converted to an integer, so when the variable is set `batch_size` is a string
    and `batches` raises TypeError.'
  locations:
  - file: pipeline/settings.py
    line: 17
  category: null-or-type
  severity: medium
  fix: "diff --git a/pipeline/settings.py b/pipeline/settings.py\n--- a/pipeline/settings.py\n+++ b/pipeline/settings.py\n@@
    -14,7 +14,7 @@\n def from_environment(environment: Mapping[str, str]) -> Settings:\n     return Settings(\n
    \        queue=environment.get(\"QUEUE\", \"default\"),\n-        batch_size=environment.get(\"BATCH_SIZE\",
    500),\n+        batch_size=int(environment.get(\"BATCH_SIZE\", \"500\")),\n         timeout_seconds=float(environment.get(\"TIMEOUT_SECONDS\",
    \"30\")),\n     )\n \n"
  origin: Written and model-labelled for this demonstration.
  difficulty: medium
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_batch_size_from_the_environment
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_defaults
  files:
    checks/test_target.py: |
      import unittest

      from pipeline.settings import Settings, batches, from_environment


      class Target(unittest.TestCase):
          def test_batch_size_from_the_environment(self):
              self.assertEqual(batches([1, 2, 3], from_environment({"BATCH_SIZE": "2"})), [[1, 2], [3]])
    checks/test_preservation.py: |
      import unittest

      from pipeline.settings import Settings, batches, from_environment


      class Preservation(unittest.TestCase):
          def test_defaults(self):
              self.assertEqual(from_environment({}), Settings("default", 500, 30.0))
  seconds: 30.0
