bugs:
- id: b1
  description: '`moving_average` stops one window early, so the newest sample is never counted and the
    alert always lags by one.'
  locations:
  - file: pipeline/latency.py
    line: 11
  category: off-by-one
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/latency.py b/pipeline/latency.py
    --- a/pipeline/latency.py
    +++ b/pipeline/latency.py
    @@ -8,7 +8,7 @@
         if window < 1:
             raise ValueError("window must be at least 1")
         averages = []
    -    for start in range(len(samples) - window):
    +    for start in range(len(samples) - window + 1):
             averages.append(fmean(samples[start : start + window]))
         return averages
     
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_newest_sample_counts
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_steady_latency
  files:
    checks/test_target.py: |
      import unittest

      from pipeline.latency import alert, moving_average


      class Target(unittest.TestCase):
          def test_newest_sample_counts(self):
              self.assertEqual(moving_average([1, 3, 5], 2), [2, 4])
    checks/test_preservation.py: |
      import unittest

      from pipeline.latency import alert, moving_average


      class Preservation(unittest.TestCase):
          def test_steady_latency(self):
              self.assertEqual(alert([10] * 9, 50), None)
              self.assertEqual(alert([90] * 9, 50), "latency is 90 ms over the last 5 samples")
  seconds: 30.0
