bugs:
- id: b1
  description: '`REQUEST.search` returns None for a line that is not a request, and calling `.group` on
    it raises AttributeError instead of skipping the line.'
  locations:
  - file: pipeline/access_log.py
    line: 15
    end_line: 16
  category: null-or-type
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/access_log.py b/pipeline/access_log.py
    --- a/pipeline/access_log.py
    +++ b/pipeline/access_log.py
    @@ -13,7 +13,8 @@
             if not line.strip():
                 continue
             request = REQUEST.search(line)
    -        counts[int(request.group("status"))] += 1
    +        if request:
    +            counts[int(request.group("status"))] += 1
         return counts
     
     
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_other_lines_are_skipped
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_rate_of_errors
  files:
    checks/test_target.py: |
      import unittest

      from pipeline.access_log import error_rate

      LINES = ['"GET / HTTP/1.1" 200', '"GET /a HTTP/1.1" 503']


      class Target(unittest.TestCase):
          def test_other_lines_are_skipped(self):
              self.assertEqual(error_rate(["worker restarted", *LINES]), 0.5)
    checks/test_preservation.py: |
      import unittest

      from pipeline.access_log import error_rate

      LINES = ['"GET / HTTP/1.1" 200', '"GET /a HTTP/1.1" 503']


      class Preservation(unittest.TestCase):
          def test_rate_of_errors(self):
              self.assertEqual(error_rate(LINES), 0.5)
              self.assertEqual(error_rate([]), 0.0)
  seconds: 30.0
