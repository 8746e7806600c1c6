bugs:
- id: b1
  description: Values typed into the web form go to `eval`, so anyone who can start a job can run arbitrary
    Python on the server.
  locations:
  - file: pipeline/parameters.py
    line: 10
  category: security
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/parameters.py b/pipeline/parameters.py
    --- a/pipeline/parameters.py
    +++ b/pipeline/parameters.py
    @@ -7,7 +7,7 @@
         """A number, list or other literal; anything else is plain text."""
         try:
             ast.parse(text, mode="eval")
    -        return eval(text)
    +        return ast.literal_eval(text)
         except (SyntaxError, NameError, ValueError):
             return text
     
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_calls_are_not_run
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_literals_and_text
  files:
    checks/test_target.py: |
      import unittest

      from pipeline.parameters import parse_parameters


      class Target(unittest.TestCase):
          def test_calls_are_not_run(self):
              self.assertEqual(parse_parameters("n=len('abc')"), {"n": "len('abc')"})
    checks/test_preservation.py: |
      import unittest

      from pipeline.parameters import parse_parameters


      class Preservation(unittest.TestCase):
          def test_literals_and_text(self):
              self.assertEqual(parse_parameters("n=3\nids=[1, 2]\nname=daily"), {"n": 3, "ids": [1, 2], "name": "daily"})
  seconds: 30.0
salt: "b86d3a8c7a3c48849644200de2207d48"
