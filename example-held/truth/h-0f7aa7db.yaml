bugs:
- id: b1
  description: '`range(1, attempts)` makes one attempt fewer than asked, and none at all when `attempts`
    is 1.'
  locations:
  - file: pipeline/retry.py
    line: 17
  category: off-by-one
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/retry.py b/pipeline/retry.py
    --- a/pipeline/retry.py
    +++ b/pipeline/retry.py
    @@ -14,7 +14,7 @@
     def with_retries(call: Callable, attempts: int = 3, pause: Callable = time.sleep):
         """Make the call up to `attempts` times, pausing longer after each failure."""
         failure = None
    -    for attempt in range(1, attempts):
    +    for attempt in range(1, attempts + 1):
             try:
                 return call()
             except ConnectionError as error:
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_last_attempt_is_made
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_gives_up_in_time
  files:
    checks/test_target.py: |
      import unittest
      from unittest.mock import Mock

      from pipeline.retry import GaveUp, with_retries


      class Target(unittest.TestCase):
          def test_last_attempt_is_made(self):
              self.assertEqual(with_retries(Mock(side_effect=[ConnectionError, ConnectionError, "sent"]), 3, Mock()), "sent")
    checks/test_preservation.py: |
      import unittest
      from unittest.mock import Mock

      from pipeline.retry import GaveUp, with_retries


      class Preservation(unittest.TestCase):
          def test_gives_up_in_time(self):
              with self.assertRaises(GaveUp):
                  with_retries(Mock(side_effect=[ConnectionError] * 3 + ["sent"]), 3, Mock())
  seconds: 30.0
salt: "4851dc5ef6a66c51071085f545d1410f"
