bugs:
- id: b1
  description: '`close` calls the coroutine `flush` without awaiting it, so it never runs and the events
    still in the buffer are lost at shutdown.'
  locations:
  - file: pipeline/buffer.py
    line: 21
  category: concurrency
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/pipeline/buffer.py b/pipeline/buffer.py
    --- a/pipeline/buffer.py
    +++ b/pipeline/buffer.py
    @@ -18,5 +18,5 @@
                 await self._sink.write(batch)
     
         async def close(self) -> None:
    -        self.flush()
    +        await self.flush()
             await self._sink.close()
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_close_writes_the_rest
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_full_batch_is_written
  files:
    checks/test_target.py: |
      import unittest
      import warnings
      from unittest.mock import AsyncMock

      from pipeline.buffer import EventBuffer


      class Target(unittest.IsolatedAsyncioTestCase):
          async def test_close_writes_the_rest(self):
              sink = AsyncMock()
              buffer = EventBuffer(sink)
              await buffer.add({"id": 1})
              with warnings.catch_warnings():
                  warnings.simplefilter("ignore")
                  await buffer.close()
              sink.write.assert_awaited_once_with([{"id": 1}])
    checks/test_preservation.py: |
      import unittest
      import warnings
      from unittest.mock import AsyncMock

      from pipeline.buffer import EventBuffer


      class Preservation(unittest.IsolatedAsyncioTestCase):
          async def test_full_batch_is_written(self):
              sink = AsyncMock()
              buffer = EventBuffer(sink, size=1)
              await buffer.add({"id": 1})
              sink.write.assert_awaited_once_with([{"id": 1}])
  seconds: 30.0
salt: "33d833338e9f31c94fb25f0e692b71c8"
