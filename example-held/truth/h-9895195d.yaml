bugs:
- id: b1
  description: '`BATCH_SIZE` is never converted to an integer, so when the variable is set `batch_size`
    is a string and `batches` raises TypeError.'
  locations:
  - file: pipeline/settings.py
    line: 17
  category: null-or-type
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/settings.py b/pipeline/settings.py
    --- a/pipeline/settings.py
    +++ b/pipeline/settings.py
    @@ -14,7 +14,7 @@
     def from_environment(environment: Mapping[str, str]) -> Settings:
         return Settings(
             queue=environment.get("QUEUE", "default"),
    -        batch_size=environment.get("BATCH_SIZE", 500),
    +        batch_size=int(environment.get("BATCH_SIZE", "500")),
             timeout_seconds=float(environment.get("TIMEOUT_SECONDS", "30")),
         )
     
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
salt: "0406665b03b456a7ee4ea429d834653b"
