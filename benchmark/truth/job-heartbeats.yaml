bugs:
- id: b1
  description: '`asyncio.sleep` is not awaited, so the lease is renewed in a tight loop instead of every
    ten seconds.'
  locations:
  - file: pipeline/heartbeats.py
    line: 10
  category: concurrency
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/pipeline/heartbeats.py b/pipeline/heartbeats.py\n--- a/pipeline/heartbeats.py\n+++\
    \ b/pipeline/heartbeats.py\n@@ -7,7 +7,7 @@\n \n async def keep_alive(lease) -> None:\n     while\
    \ True:\n-        asyncio.sleep(RENEW_SECONDS)\n+        await asyncio.sleep(RENEW_SECONDS)\n    \
    \     await lease.renew()\n \n \n"
