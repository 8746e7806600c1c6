bugs:
- id: b1
  description: The polling loop waits with the blocking `time.sleep` inside a coroutine, which stalls
    the event loop and every other task for each interval.
  locations:
  - file: pipeline/exports.py
    line: 19
  category: concurrency
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/exports.py b/pipeline/exports.py
    --- a/pipeline/exports.py
    +++ b/pipeline/exports.py
    @@ -16,7 +16,7 @@
                 return job["url"]
             if job["state"] == "failed":
                 raise ExportFailed(job_id)
    -        time.sleep(interval)
    +        await asyncio.sleep(interval)
         raise TimeoutError(job_id)
     
     
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_other_jobs_run_during_the_wait
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_addresses_come_in_order
  files:
    checks/test_target.py: |
      import unittest

      from pipeline.exports import wait_for_all


      class Client:
          def __init__(self):
              self.asked = []

          async def status(self, job):
              self.asked.append(job)
              return {"state": "done" if self.asked.count(job) > 1 else "running", "url": f"/{job}"}


      class Target(unittest.IsolatedAsyncioTestCase):
          async def test_other_jobs_run_during_the_wait(self):
              client = Client()
              await wait_for_all(client, ["a", "b"], 0.001)
              self.assertEqual(client.asked[:2], ["a", "b"])
    checks/test_preservation.py: |
      import unittest

      from pipeline.exports import wait_for_all


      class Client:
          def __init__(self):
              self.asked = []

          async def status(self, job):
              self.asked.append(job)
              return {"state": "done" if self.asked.count(job) > 1 else "running", "url": f"/{job}"}


      class Preservation(unittest.IsolatedAsyncioTestCase):
          async def test_addresses_come_in_order(self):
              self.assertEqual(await wait_for_all(Client(), ["a", "b"], 0.001), ["/a", "/b"])
  seconds: 30.0
